//! The HX711 converter, with a load cell.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::{looks, setting};
use crate::drawing::{Canvas, Colour, Side};
use crate::{Attribute, PartType, Pin, Values};

/// As much as 24 bits hold.
const LOAD: Attribute =
    Attribute::live(&["load", "weight"], Values::number(-19_972.0..=19_972.0, "kg"), "0", "on the cell");
const COUNTS_A_KILOGRAM: f64 = 420.0;
const BITS: u8 = 24;
const CONVERSION: Time = Time::from_millis(100);
const POWER_DOWN: Time = Time::from_micros(60);
/// A conversion that ends during a readout waits until the clock has been still for this long.
const QUIET: Time = Time::from_millis(1);

pub static PART: PartType = PartType {
    title: "HX711 load cell",
    description: "It has a reading at power-on and then ten times a second: 420 counts a kilogram, with no noise. As \
        in Wokwi, the cell's `type`, the channel and the gain change nothing. `SCK` high for over 60 µs powers it down.",
    type_names: &["wokwi-hx711", "hx711"],
    pins: &[Pin::ground(&["GND"]), Pin::new(&["DT", "DOUT"]), Pin::new(&["SCK"]), Pin::supply(&["VCC"])],
    attributes: &[LOAD],
    ignored_attributes: &["type"],
    probes: &[setting(LOAD)],
    build: |part| {
        let [data, clock] = part.pins(["DT", "SCK"]);
        let scale = Hx711 {
            data,
            clock,
            kilograms: part.number("load"),
            clock_is_high: false,
            last_edge: Time::ZERO,
            pulses: Some(0),
            counts: 0,
            is_converting: false,
        };
        part.circuit.drive(data, Drive::Low);
        Ok(Some(part.circuit.device(scale, &[clock])))
    },
    draw,
    ..PartType::BLANK
};

#[derive(Clone)]
struct Hx711 {
    data: PinId,
    clock: PinId,
    kilograms: f64,
    clock_is_high: bool,
    last_edge: Time,
    /// How many bits of the reading have gone out, while there is one.
    pulses: Option<u8>,
    counts: i32,
    is_converting: bool,
}

impl Hx711 {
    fn convert(&mut self, circuit: &mut Context) {
        if !std::mem::replace(&mut self.is_converting, true) {
            circuit.wake_after(CONVERSION - Time(circuit.now.0 % CONVERSION.0));
        }
    }

    fn drop_reading(&mut self, circuit: &mut Context) {
        self.pulses = None;
        circuit.drive(self.data, Drive::High);
    }
}

impl Device for Hx711 {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let is_high = circuit.is_high(self.clock);
        if std::mem::replace(&mut self.clock_is_high, is_high) == is_high {
            return;
        }
        let level_lasted = circuit.now - std::mem::replace(&mut self.last_edge, circuit.now);
        self.convert(circuit);
        match (is_high, self.pulses) {
            (true, Some(pulses @ 0..BITS)) => {
                if pulses == 0 {
                    self.counts = (self.kilograms * COUNTS_A_KILOGRAM).round() as i32;
                }
                self.pulses = Some(pulses + 1);
                circuit.drive(self.data, Drive::from(self.counts >> (BITS - 1 - pulses) & 1 == 1));
            }
            (true, Some(_)) => self.drop_reading(circuit),
            (false, _) if level_lasted > POWER_DOWN => self.drop_reading(circuit),
            _ => {}
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        if circuit.now - self.last_edge < QUIET {
            return circuit.wake_after(QUIET);
        }
        self.is_converting = false;
        if self.clock_is_high {
            self.drop_reading(circuit);
        } else {
            self.pulses = Some(0);
            circuit.drive(self.data, Drive::Low);
        }
    }

    fn set(&mut self, _control: &str, kilograms: f64, _circuit: &mut Context) {
        self.kilograms = kilograms;
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.kilograms
    }
}

fn draw(canvas: &mut Canvas) {
    let (width, height) = match canvas.given("type") {
        "5kg" => (191.6, 101.7),
        "gauge" => (192.4, 75.6),
        _ => (219.2, 162.5),
    };
    canvas.size(width, height);
    for (y, colour) in [(30.0, Colour::RED), (37.0, Colour::PLASTIC), (44.0, Colour::METAL), (51.0, Colour::GREEN)] {
        canvas.line(&[(80.0, y), (125.0, y)], 1.5, colour);
    }
    canvas.panel([0.0, 12.0, 88.0, 58.0], Colour::GREEN_BOARD);
    canvas.header(Side::Left, (7.0, 26.5), &["GND", "DT", "SCK", "VCC"]);
    canvas.chip([36.0, 31.0, 42.0, 20.0], "HX711");
    canvas.panel([115.0, 0.0, width - 115.0, height], Colour::METAL);
    let middle = width.midpoint(115.0);
    for offset in [-8.0, 8.0] {
        canvas.disc((middle, height / 2.0 + offset), 12.0, Colour::SILK);
    }
    looks::reading(canvas, (middle, 9.0), "load", "kg", Colour::INK);
}
