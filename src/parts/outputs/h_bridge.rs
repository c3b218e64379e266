//! Motor drivers of four half bridges, which are enabled in pairs.

use mokxi_circuit::{Context, Device, DeviceId, Drive, Level, PinId, Strength};

use crate::drawing::{Canvas, Colour, Side};
use crate::logic::Outputs;
use crate::logic::supply::feed;
use crate::{Assembly, Attribute, PartType, Pin, Values};

const VOLTS: Values = Values::number(0.0..=10.0, "V");

pub static L293D: PartType = PartType {
    title: "L293D motor driver",
    description: "While its enable pin is high, each output follows its input, between ground and `VS` less `drop`. \
        Otherwise, or with no supply on `VS`, it floats. A floating input counts as high. Current is not modelled.",
    type_names: &["l293d"],
    pins: &[
        Pin::new(&["EN1", "EN12", "1,2EN", "1"]),
        Pin::new(&["IN1", "1A", "2"]),
        Pin::new(&["OUT1", "1Y", "3"]),
        Pin::ground(&["GND", "4", "5", "12", "13"]),
        Pin::new(&["OUT2", "2Y", "6"]),
        Pin::new(&["IN2", "2A", "7"]),
        Pin::supply(&["VS", "VCC2", "8"]),
        Pin::new(&["EN2", "EN34", "3,4EN", "9"]),
        Pin::new(&["IN3", "3A", "10"]),
        Pin::new(&["OUT3", "3Y", "11"]),
        Pin::new(&["OUT4", "4Y", "14"]),
        Pin::new(&["IN4", "4A", "15"]),
        Pin::supply(&["VSS", "VCC1", "16"]),
    ],
    attributes: &[Attribute::new(&["drop"], VOLTS, "1.2", "how far a high output is below `VS`")],
    ignored_attributes: &["resistance"],
    build: |part| Ok(Some(add(part, ["VS", "EN1", "EN2"], Family::L293))),
    draw: |canvas| {
        let numbers: Vec<_> = (1..=16).map(|pin| pin.to_string()).collect();
        canvas.size(76.8, 31.6);
        canvas.dip((4.8, 30.2), 28.8, "L293D", &numbers.iter().map(String::as_str).collect::<Vec<_>>());
    },
    ..PartType::BLANK
};

pub static L298N: PartType = PartType {
    title: "L298N motor driver",
    description: "While `ENA` is high, `OUT1` and `OUT2` follow `IN1` and `IN2`, between ground and `12V` less `drop`. \
        Otherwise, or with no supply on `12V`, they float. `ENB` does the same for the other two. A floating input \
        counts as low. Current is not modelled.",
    type_names: &["l298n"],
    pins: &[
        Pin::supply(&["12V"]),
        Pin::ground(&["GND"]),
        Pin::new(&["5V"]),
        Pin::new(&["ENA"]),
        Pin::new(&["IN1"]),
        Pin::new(&["IN2"]),
        Pin::new(&["IN3"]),
        Pin::new(&["IN4"]),
        Pin::new(&["ENB"]),
        Pin::new(&["OUT1"]),
        Pin::new(&["OUT2"]),
        Pin::new(&["OUT3"]),
        Pin::new(&["OUT4"]),
    ],
    attributes: &[
        Attribute::new(&["drop"], VOLTS, "2", "how far a high output is below `12V`"),
        Attribute::new(&["ena_jumper"], Values::Flag, "1", "pulls `ENA` up"),
        Attribute::new(&["enb_jumper"], Values::Flag, "1", "pulls `ENB` up"),
        Attribute::new(&["regulator"], Values::Flag, "1", "makes `5V` a supply, whatever is on `12V`"),
    ],
    build: |mut part| {
        for (jumper, pin) in [("ena_jumper", part.pin("ENA")), ("enb_jumper", part.pin("ENB"))] {
            if part.flag(jumper) {
                part.circuit.drive(pin, Drive::PullUp);
            }
        }
        if part.flag("regulator") {
            let output = part.pin("5V");
            feed(&mut part, output, 5.0);
        }
        Ok(Some(add(part, ["12V", "ENA", "ENB"], Family::L298)))
    },
    draw: draw_l298n,
    ..PartType::BLANK
};

pub static DRV8833: PartType = PartType {
    title: "DRV8833 motor driver",
    description: "While the two inputs of a bridge differ, its outputs follow them, between ground and `VM`. With both \
        low they float, and with both high they are low. A low `SLP` lets all float; it may be left unwired. Current \
        is not modelled.",
    type_names: &["drv8833"],
    pins: &[
        Pin::supply(&["VM"]),
        Pin::ground(&["GND"]),
        Pin::new(&["SLP", "nSLEEP"]),
        Pin::new(&["AIN1"]),
        Pin::new(&["AIN2"]),
        Pin::new(&["BIN1"]),
        Pin::new(&["BIN2"]),
        Pin::new(&["AOUT1"]),
        Pin::new(&["AOUT2"]),
        Pin::new(&["BOUT1"]),
        Pin::new(&["BOUT2"]),
    ],
    build: |part| {
        let heard @ [supply, awake, inputs @ ..] = part.pins(["VM", "SLP", "AIN1", "AIN2", "BIN1", "BIN2"]);
        let outputs = Outputs::new(part.pins(["AOUT1", "AOUT2", "BOUT1", "BOUT2"]));
        part.circuit.drive(awake, Drive::PullUp);
        let bridges = Bridges { supply, enables: [awake; 2], inputs, outputs, drop: 0.0, family: Family::Drv8833 };
        Ok(Some(part.circuit.device(bridges, &heard)))
    },
    draw: |canvas| {
        canvas.board(76.8, 67.2, Colour::BLUE_BOARD);
        canvas.header(Side::Left, (4.8, 9.6), &["VM", "SLP", "AIN1", "AIN2", "BIN1", "BIN2"]);
        canvas.header(Side::Right, (72.0, 9.6), &["GND", "", "AOUT1", "AOUT2", "BOUT1", "BOUT2"]);
        canvas.chip([29.0, 20.0, 16.0, 26.0], "");
    },
    ..PartType::BLANK
};

fn draw_l298n(canvas: &mut Canvas) {
    canvas.board(144.0, 125.0, Colour::RED_BOARD);
    canvas.panel([34.0, 4.0, 76.0, 34.0], Colour::BLACK_BOARD);
    canvas.chip([40.0, 40.0, 64.0, 22.0], "L298N");
    canvas.header(Side::Left, (6.0, 48.0), &["OUT1", "", "OUT2"]);
    canvas.header(Side::Right, (138.0, 48.0), &["OUT3", "", "OUT4"]);
    canvas.header(Side::Bottom, (19.2, 119.0), &["12V", "GND", "5V", "", "ENA", "IN1", "IN2", "IN3", "IN4", "ENB"]);
}

fn add(part: Assembly, supply_and_enables: [&str; 3], family: Family) -> DeviceId {
    let ([supply, enables @ ..], inputs) = (part.pins(supply_and_enables), part.pins(["IN1", "IN2", "IN3", "IN4"]));
    let outputs = Outputs::new(part.pins(["OUT1", "OUT2", "OUT3", "OUT4"]));
    let bridges = Bridges { supply, enables, inputs, outputs, drop: part.number("drop") as f32, family };
    part.circuit.device(bridges, &[&[supply][..], &enables, &inputs].concat())
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    L293,
    L298,
    Drv8833,
}

#[derive(Clone)]
struct Bridges {
    supply: PinId,
    enables: [PinId; 2],
    inputs: [PinId; 4],
    outputs: Outputs<4>,
    drop: f32,
    family: Family,
}

impl Device for Bridges {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let is_high =
            |pin| circuit.is_high(pin) || self.family == Family::L293 && circuit.signal(pin).level == Level::Floating;
        let supply = circuit.signal(self.supply);
        let is_powered = supply.strength == Strength::Driven && supply.volts > self.drop;
        let drives = std::array::from_fn(|index| match is_high(self.inputs[index]) {
            _ if !is_powered || !is_high(self.enables[index / 2]) => Drive::Floating,
            level if self.family == Family::Drv8833 && level == is_high(self.inputs[index ^ 1]) => {
                if level {
                    Drive::Low
                } else {
                    Drive::Floating
                }
            }
            true => Drive::Volts(supply.volts - self.drop),
            false => Drive::Low,
        });
        self.outputs.drive(drives, circuit);
    }
}
