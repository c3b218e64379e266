//! Transistors, as switches.

use mokxi_circuit::{Context, Device, DeviceId, Level, PinId, SwitchId, Time};

use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::{Assembly, Attribute, PartType, Pin, Probe, Values};

const PNP_MODELS: &[&str] =
    &["PNP", "2N3906", "2N2907", "2N4403", "BC327", "BC55", "S8550", "TIP32", "TIP42", "TIP127"];
const P_CHANNEL_MODELS: &[&str] =
    &["PMOS", "P-", "IRF9", "IRF4905", "IRF5305", "AO3401", "BS250", "FQP27P", "NDP6020P"];

pub static BIPOLAR: PartType = PartType {
    title: "Transistor",
    description: "A switch between `C` and `E`, with no gain, drop or base current. An NPN one is closed while `B` is \
        0.7 V or more above ground, and a PNP one while `B` is low.",
    type_names: &["transistor"],
    pins: &[Pin::new(&["C"]), Pin::new(&["B"]), Pin::new(&["E"])],
    attributes: &[Attribute::new(&["model"], Values::Text, "2N2222", "NPN, unless it is a common PNP type or `PNP`")],
    ignored_attributes: &["legs", "beta", "vbe", "vce_sat"],
    probes: &[Probe::new("on", Values::Flag, "whether it conducts")],
    build: |part| Ok(Some(add(part, ["C", "B", "E"], PNP_MODELS, 0.7))),
    draw: |canvas| draw(canvas, &["C", "B", "E"]),
    ..PartType::BLANK
};

pub static MOSFET: PartType = PartType {
    title: "MOSFET",
    description: "A switch between `D` and `S`. An N-channel one is closed while `G` is 2 V or more above ground, and a \
        P-channel one while `G` is low. A floating gate holds no charge.",
    type_names: &["mosfet"],
    pins: &[Pin::new(&["D"]), Pin::new(&["G"]), Pin::new(&["S"])],
    attributes: &[Attribute::new(
        &["model"],
        Values::Text,
        "IRLB8721",
        "N-channel, unless it is a common P type or `PMOS`",
    )],
    build: |part| Ok(Some(add(part, ["D", "G", "S"], P_CHANNEL_MODELS, 2.0))),
    draw: |canvas| draw(canvas, &["D", "G", "S"]),
    ..BIPOLAR
};

fn add(part: Assembly, pins: [&str; 3], p_models: &[&str], volts: f32) -> DeviceId {
    let ([top, control, bottom], model) = (part.pins(pins), part.text("model").to_uppercase());
    let threshold = (!p_models.iter().any(|prefix| model.starts_with(prefix))).then_some(volts);
    let transistor = Transistor { control, threshold, channel: part.circuit.switch(top, bottom), is_on: false };
    part.circuit.device(transistor, &[control])
}

fn draw(canvas: &mut Canvas, names: &[&str]) {
    canvas.size(38.4, 38.4);
    canvas.rounded([4.0, 0.0, 30.4, 22.0], 5.0, Colour::PLASTIC);
    for (name, (x, y)) in Side::Bottom.row((PITCH, 38.4), PITCH, names) {
        canvas.leg(name, (x, 23.0), (x, y));
        canvas.label((x, 16.0), 4.5, name, Colour::METAL);
    }
}

#[derive(Clone)]
struct Transistor {
    control: PinId,
    /// `None` for one that a low level switches on.
    threshold: Option<f32>,
    channel: SwitchId,
    is_on: bool,
}

impl Device for Transistor {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let control = circuit.signal(self.control);
        let is_on = self.threshold.map_or(control.level == Level::Low, |volts| control.volts >= volts);
        if std::mem::replace(&mut self.is_on, is_on) != is_on {
            circuit.switch(self.channel, is_on);
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.is_on)
    }
}
