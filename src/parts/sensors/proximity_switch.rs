//! An infrared proximity switch with an open collector.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::{looks, setting};
use crate::drawing::Colour;
use crate::{Attribute, PartType, Pin, Probe, Values};

const DISTANCE: Attribute =
    Attribute::live(&["distance"], Values::number(0.0..=1000.0, "cm"), "100", "to the obstacle");

pub static PART: PartType = PartType {
    title: "E18-D80NK proximity switch",
    description: "`OUT` is low while the obstacle is within `range`, whatever its colour, and else floats.",
    type_names: &["e18d80nk"],
    pins: &[Pin::supply(&["VCC"]), Pin::ground(&["GND"]), Pin::new(&["OUT"])],
    attributes: &[
        DISTANCE,
        Attribute::new(&["range"], Values::number(3.0..=80.0, "cm"), "40", "as trimmed").saturating(),
        Attribute::new(&["pullup"], Values::Flag, "0", "whether it pulls `OUT` up"),
    ],
    probes: &[Probe::new("detected", Values::Flag, "whether it holds `OUT` low"), setting(DISTANCE)],
    build: |part| {
        let released = if part.flag("pullup") { Drive::PullUp } else { Drive::Floating };
        let (output, distance, range) = (part.pin("OUT"), part.number("distance"), part.number("range"));
        Ok(Some(part.circuit.device(Switch { output, released, distance, range }, &[])))
    },
    draw: |canvas| looks::breakout(canvas, Colour::BLACK_BOARD, "E18", &["VCC", "GND", "OUT"], &[("distance", "cm")]),
    ..PartType::BLANK
};

#[derive(Clone)]
struct Switch {
    output: PinId,
    released: Drive,
    distance: f64,
    range: f64,
}

impl Switch {
    fn detects(&self) -> bool {
        self.distance <= self.range
    }
}

impl Device for Switch {
    fn nets_changed(&mut self, circuit: &mut Context) {
        circuit.drive(self.output, if self.detects() { Drive::Low } else { self.released });
    }

    fn set(&mut self, _control: &str, distance: f64, circuit: &mut Context) {
        self.distance = distance;
        self.nets_changed(circuit);
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        if probe == "detected" { f64::from(self.detects()) } else { self.distance }
    }
}
