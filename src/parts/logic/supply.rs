//! Supplies and grounds.

use mokxi_circuit::{Context, Device, PinId, SwitchId, Time};

use crate::drawing::{Canvas, Colour, Side};
use crate::{Assembly, Attribute, PartType, Pin, Probe, Values};

const VOLTAGE: Attribute = Attribute::new(&["voltage"], Values::number(0.0..=1e3, "V"), "5", "above ground");
const INTERNAL_OHMS: f64 = 0.01;
const TERMINALS: &[Pin] = &[Pin::new(&["V+"]), Pin::new(&["V-"])];

pub static VCC: PartType = PartType {
    title: "Supply",
    description: "A fixed voltage.",
    type_names: &["wokwi-vcc", "vcc"],
    pins: &[Pin::new(&["VCC"])],
    attributes: &[VOLTAGE],
    build: |part| {
        let (pin, volts) = (part.pin("VCC"), part.number("voltage"));
        part.circuit.rail(pin, volts as f32);
        Ok(None)
    },
    draw: |canvas| {
        canvas.size(19.2, 28.8);
        canvas.leg("VCC", (9.6, 14.0), (9.6, 28.0));
        canvas.polygon(&[(9.6, 8.0), (16.0, 17.0), (3.2, 17.0)], Colour::RED);
        canvas.label((9.6, 3.0), 5.0, &format!("{}V", canvas.number("voltage")), Colour::INK);
    },
    ..PartType::BLANK
};

pub static GND: PartType = PartType {
    title: "Ground",
    description: "The same ground as the boards'.",
    type_names: &["wokwi-gnd", "gnd"],
    pins: &[Pin::new(&["GND"])],
    build: |part| {
        let pin = part.pin("GND");
        part.circuit.rail(pin, 0.0);
        Ok(None)
    },
    draw: |canvas| {
        canvas.size(20.4, 30.0);
        canvas.leg("GND", (10.2, 16.0), (10.2, 0.0));
        for (y, reach) in [(16.0, 9.0), (21.0, 5.5), (26.0, 2.0)] {
            canvas.line(&[(10.2 - reach, y), (10.2 + reach, y)], 2.0, Colour::INK);
        }
    },
    ..PartType::BLANK
};

pub static BATTERY: PartType = PartType {
    title: "Battery",
    description: "It never runs down. `V-` is always ground, so batteries in series do not add up.",
    type_names: &["battery"],
    pins: TERMINALS,
    attributes: &[Attribute::new(
        &["kind"],
        Values::Text,
        "9v",
        "a voltage, or a cell (`aa`, `aaa`, `18650`, `lipo`, `cr2032`) and a count, as in `aa4` or `18650x2`",
    )],
    ignored_attributes: &["charge", "capacity"],
    build: |mut part| {
        let kind = part.text("kind");
        let volts = battery_volts(kind).ok_or_else(|| format!("the voltage of a `{kind}` battery is not known"))?;
        add_source(&mut part, volts);
        Ok(None)
    },
    draw: |canvas| draw_source(canvas, battery_volts(canvas.text("kind")).unwrap_or_default(), Colour::BLACK_BOARD),
    ..PartType::BLANK
};

pub static BENCH_SUPPLY: PartType = PartType {
    title: "Bench supply",
    description: "`V-` is always ground, and `V+` floats while the output is off. It has no current limit.",
    type_names: &["psu"],
    pins: TERMINALS,
    attributes: &[VOLTAGE, Attribute::live(&["output"], Values::Flag, "1", "switches it on")],
    ignored_attributes: &["limit"],
    probes: &[Probe::new("output", Values::Flag, "whether it is on")],
    build: |mut part| {
        let (volts, is_on) = (part.number("voltage") as f32, part.flag("output"));
        let switch = add_switched_source(&mut part, ["V+", "V-"], volts);
        Ok(Some(part.circuit.device(OutputSwitch { switch, is_on, input: None }, &[])))
    },
    draw: |canvas| draw_source(canvas, (canvas.number("voltage") * canvas.probe("output")) as f32, Colour::BLUE_BOARD),
    ..PartType::BLANK
};

pub static JACK: PartType = PartType {
    title: "DC jack",
    description: "A mains adapter's plug. `V-` is always ground, and it has no current limit.",
    type_names: &["dcjack"],
    pins: TERMINALS,
    attributes: &[Attribute::new(&["adapter"], Values::Text, "12V 1A", "its rating, with the voltage first")],
    build: |mut part| {
        let rating = part.text("adapter");
        let volts = adapter_volts(rating).ok_or_else(|| format!("its adapter `{rating}` starts with no voltage"))?;
        add_source(&mut part, volts);
        Ok(None)
    },
    draw: |canvas| draw_source(canvas, adapter_volts(canvas.text("adapter")).unwrap_or_default(), Colour::PLASTIC),
    ..PartType::BLANK
};

pub static STEP_DOWN: PartType = PartType {
    title: "Step-down converter",
    description: "`OUT+` gives its voltage while `IN+` has at least as much, and else floats. `IN-` is always ground.",
    type_names: &["lm2596", "mp1584"],
    pins: &[Pin::supply(&["IN+"]), Pin::new(&["OUT+"]), Pin::new(&["IN-", "OUT-"])],
    attributes: &[Attribute { names: &["volts"], ..VOLTAGE }],
    probes: &[Probe::new("output", Values::Flag, "whether it is on")],
    build: |mut part| {
        let (input, volts) = (part.pin("IN+"), part.number("volts") as f32);
        let switch = add_switched_source(&mut part, ["OUT+", "OUT-"], volts);
        Ok(Some(part.circuit.device(OutputSwitch { switch, is_on: false, input: Some((input, volts)) }, &[input])))
    },
    draw: |canvas| {
        canvas.board(105.6, 48.0, Colour::BLUE_BOARD);
        canvas.header(Side::Left, (4.8, 9.6), &["IN+", "", "", "IN-"]);
        canvas.header(Side::Right, (100.8, 9.6), &["OUT+", "", "", "OUT-"]);
        canvas.chip([32.0, 12.0, 40.0, 24.0], &format!("{}V", canvas.number("volts")));
    },
    ..PartType::BLANK
};

fn add_source(part: &mut Assembly, volts: f32) {
    let [plus, minus] = part.pins(["V+", "V-"]);
    part.circuit.rail(minus, 0.0);
    feed(part, plus, volts);
}

fn add_switched_source(part: &mut Assembly, terminals: [&str; 2], volts: f32) -> SwitchId {
    let ([plus, minus], inside) = (part.pins(terminals), part.circuit.pin());
    part.circuit.rail(minus, 0.0);
    feed(part, inside, volts);
    part.circuit.switch(inside, plus)
}

/// Supplies `pin` through a small resistance, so that it can be wired to a board's own supply pins and not fight them.
pub fn feed(part: &mut Assembly, pin: PinId, volts: f32) {
    let source = part.circuit.pin();
    part.circuit.rail(source, volts);
    part.circuit.resistor(source, pin, INTERNAL_OHMS);
}

fn adapter_volts(rating: &str) -> Option<f32> {
    VOLTAGE.values.parse(rating.split(['V', 'v']).next()?).map(|volts| volts as f32)
}

fn battery_volts(kind: &str) -> Option<f32> {
    const CELLS: [(&str, f32); 5] = [("aaa", 1.5), ("aa", 1.5), ("18650", 3.7), ("lipo", 3.7), ("cr2032", 3.0)];
    let kind = kind.to_lowercase();
    let Some((count, volts)) = CELLS.iter().find_map(|&(cell, volts)| Some((kind.strip_prefix(cell)?, volts))) else {
        return VOLTAGE.values.parse(&kind).map(|volts| volts as f32);
    };
    let count = if count.is_empty() { 1 } else { count.trim_matches(['x', 's']).parse::<u8>().ok()? };
    Some(volts * f32::from(count))
}

fn draw_source(canvas: &mut Canvas, volts: f32, colour: Colour) {
    canvas.size(57.6, 67.2);
    canvas.panel([0.0, 0.0, 57.6, 56.0], colour);
    for (name, x) in [("V+", 19.2), ("V-", 38.4)] {
        canvas.leg(name, (x, 57.0), (x, 67.2));
        canvas.label((x, 47.0), 6.0, &name[1..], Colour::SILK);
    }
    canvas.label((28.8, 22.0), 9.0, &format!("{volts:.1}V"), Colour::AMBER);
}

#[derive(Clone)]
struct OutputSwitch {
    switch: SwitchId,
    is_on: bool,
    /// A pin that switches it on, from this voltage.
    input: Option<(PinId, f32)>,
}

impl Device for OutputSwitch {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.is_on = self.input.map_or(self.is_on, |(pin, volts)| circuit.signal(pin).volts >= volts);
        circuit.switch(self.switch, self.is_on);
    }

    fn set(&mut self, _control: &str, value: f64, circuit: &mut Context) {
        self.is_on = value != 0.0;
        self.nets_changed(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.is_on)
    }
}
