//! A resistor.

use crate::{Attribute, PartType, Pin, Values};

pub static PART: PartType = PartType {
    title: "Resistor",
    description: "Resistors divide voltages, with each other and with a chip's 35 kΩ pull-ups. A net is high from half \
        the supply.",
    type_names: &["wokwi-resistor", "resistor"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[Attribute::new(&["value"], Values::number(0.0..=1e12, "Ω"), "1000", "resistance")],
    build: |part| {
        let ([a, b], ohms) = (part.pins(["1", "2"]), part.number("value"));
        part.circuit.resistor(a, b, ohms);
        Ok(None)
    },
    ..PartType::BLANK
};
