//! Bare sensors that are a resistance, and so divide with the resistors around them.

use mokxi_circuit::{Context, Device, DeviceId, ResistorId, Time};

use super::{looks, setting, temperature};
use crate::drawing::{Canvas, Colour};
use crate::{Assembly, Attribute, Attributes, PartType, Pin, Probe, Values};

pub(super) const LUX: Attribute =
    Attribute::live(&["lux"], Values::number(0.0..=200_000.0, "lx"), "500", "the light on it");
pub(super) const RL10: Attribute =
    Attribute::new(&["rl10"], Values::number(0.001..=1e6, ""), "50", "its resistance at 10 lx, in kΩ").saturating();
pub(super) const GAMMA: Attribute =
    Attribute::new(&["gamma"], Values::number(0.0..=10.0, ""), "0.7", "the slope of log(R) over log(lux)").saturating();
pub(super) const NTC_TEMPERATURE: Attribute = temperature(-55.0..=125.0, "24");
pub(super) const BETA: Attribute =
    Attribute::new(&["beta"], Values::number(0.0..=100_000.0, "K"), "3950", "the thermistor's B constant").saturating();

/// No sensor is a short or an open circuit, even in the dark.
const FEWEST_OHMS: f64 = 0.001;
const MOST_OHMS: f64 = 1e9;
const OHMS: Probe = Probe::new("resistance", Values::number(0.0..=f64::INFINITY, "Ω"), "at present");
const LEGS: &[Pin] = &[Pin::new(&["1"]), Pin::new(&["2"])];

pub static LDR: PartType = PartType {
    title: "Photoresistor, bare",
    description: "A resistor that falls with light, at once.",
    type_names: &["ldr"],
    pins: LEGS,
    attributes: &[LUX, RL10, GAMMA],
    probes: &[OHMS, setting(LUX)],
    build: |part| attach(Law::photoresistor(&part), part.number("lux"), part),
    draw: |canvas| {
        draw_legs(canvas, "lux", "lx");
        looks::light_cell(canvas, (15.0, 17.0));
    },
    ..PartType::BLANK
};

pub static THERMISTOR: PartType = PartType {
    title: "Thermistor, bare",
    description: "An NTC resistor that follows the B equation, and does not heat itself.",
    type_names: &["thermistor"],
    pins: LEGS,
    attributes: &[
        NTC_TEMPERATURE,
        BETA,
        Attribute::new(&["r25"], Values::number(1.0..=1e7, "Ω"), "10k", "its resistance at 25 °C"),
    ],
    probes: &[OHMS, setting(NTC_TEMPERATURE)],
    build: |part| {
        let law = Law::Thermistor { ohms_at_25: part.number("r25"), beta: part.number("beta") };
        attach(law, part.number("temperature"), part)
    },
    draw: |canvas| {
        draw_legs(canvas, "temperature", "°C");
        canvas.knob((15.0, 18.0), 8.0, Colour::PLASTIC);
    },
    ..PartType::BLANK
};

pub static PHOTOTRANSISTOR: PartType = PartType {
    title: "Phototransistor",
    description: "It stands in as the resistor that passes a TEMT6000's 0.5 µA a lux at 5 V: 10 MΩ over the lux. So it \
        conducts both ways, and its load's voltage is in proportion to the light only while that voltage is small.",
    type_names: &["phototransistor"],
    pins: &[Pin::new(&["C", "1"]), Pin::new(&["E", "2"])],
    attributes: &[LUX],
    probes: &[OHMS, setting(LUX)],
    build: |part| attach(Law::Light { ohms_at_10: 1e6, gamma: 1.0 }, part.number("lux"), part),
    draw: |canvas| {
        draw_legs(canvas, "lux", "lx");
        canvas.knob((15.0, 17.0), 10.0, Colour::hex(0xdfe9f2));
        canvas.rectangle([12.5, 14.5, 5.0, 5.0], Colour::INK);
    },
    ..PartType::BLANK
};

/// How a resistance follows the light or the temperature.
#[derive(Clone, Copy)]
pub(super) enum Law {
    Light { ohms_at_10: f64, gamma: f64 },
    Thermistor { ohms_at_25: f64, beta: f64 },
}

impl Law {
    pub fn photoresistor(part: &Attributes) -> Law {
        Law::Light { ohms_at_10: 1000.0 * part.number("rl10"), gamma: part.number("gamma") }
    }

    pub fn ohms(self, quantity: f64) -> f64 {
        let ohms = match self {
            Law::Light { ohms_at_10, gamma } => ohms_at_10 * (10.0 / quantity.abs()).powf(gamma),
            Law::Thermistor { ohms_at_25, beta } => ohms_at_25 * (beta / (quantity + 273.15) - beta / 298.15).exp(),
        };
        ohms.clamp(FEWEST_OHMS, MOST_OHMS)
    }
}

fn attach(law: Law, quantity: f64, part: Assembly) -> Result<Option<DeviceId>, String> {
    let [first, second] = part.pins(["1", "2"]);
    let resistor = part.circuit.variable_resistor(first, second, law.ohms(quantity) as f32);
    Ok(Some(part.circuit.device(Sensor { resistor, law, quantity }, &[])))
}

#[derive(Clone)]
struct Sensor {
    resistor: ResistorId,
    law: Law,
    quantity: f64,
}

impl Device for Sensor {
    fn set(&mut self, _control: &str, quantity: f64, circuit: &mut Context) {
        self.quantity = quantity;
        circuit.set_resistance(self.resistor, self.law.ohms(quantity) as f32);
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        if probe == OHMS.name { self.law.ohms(self.quantity) } else { self.quantity }
    }
}

fn draw_legs(canvas: &mut Canvas, probe: &str, unit: &str) {
    canvas.size(30.0, 50.0);
    canvas.leg("1", (11.0, 20.0), (10.2, 48.0));
    canvas.leg("2", (19.0, 20.0), (19.8, 48.0));
    looks::reading(canvas, (15.0, 2.0), probe, unit, Colour::INK);
}
