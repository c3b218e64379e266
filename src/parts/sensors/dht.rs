//! The DHT22 and DHT11, which send humidity and temperature as 40 pulses on one wire.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::{HUMIDITY, is_held_low, looks, setting, temperature};
use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::{Attribute, PartType, Pin, Probe, Values};

const TEMPERATURE: Attribute = temperature(-40.0..=80.0, "24");

pub static PART: PartType = PartType {
    title: "DHT22 and DHT11",
    description: "It answers a low pulse of 0.5 ms or more (17 ms for a DHT11) with the present values, however often \
        it is asked. A DHT11 gives whole percent, and stops at 0 and 50 °C.",
    type_names: &["wokwi-dht22", "dht"],
    pins: &[Pin::supply(&["VCC"]), Pin::new(&["SDA", "DATA"]), Pin::new(&["NC"]), Pin::ground(&["GND"])],
    attributes: &[
        TEMPERATURE,
        HUMIDITY,
        Attribute::new(&["model"], Values::Choice(&["dht22", "dht11"]), "dht22", "which sensor it is"),
        Attribute::new(&["pullup"], Values::Flag, "1", "whether it pulls its data line up"),
    ],
    ignored_attributes: &["pullup_ohms"],
    probes: &[
        setting(TEMPERATURE),
        setting(HUMIDITY),
        Probe::new("readings", Values::number(0.0..=f64::INFINITY, ""), "how often it has answered"),
    ],
    build: |part| {
        let dht = Dht {
            data: part.pin("SDA"),
            released: if part.flag("pullup") { Drive::PullUp } else { Drive::Floating },
            is_dht11: part.text("model") == "dht11",
            celsius: part.number("temperature"),
            humidity: part.number("humidity"),
            low_since: None,
            frame: 0,
            next_edge: None,
            readings: 0,
        };
        let data = dht.data;
        part.circuit.drive(data, dht.released);
        Ok(Some(part.circuit.device(dht, &[data])))
    },
    draw,
    ..PartType::BLANK
};

const BITS: u8 = 40;
/// The response and each bit are a low and a high, and one more low ends the last bit.
const LAST_EDGE: u8 = 2 * (1 + BITS) + 1;

#[derive(Clone)]
struct Dht {
    data: PinId,
    released: Drive,
    is_dht11: bool,
    celsius: f64,
    humidity: f64,
    low_since: Option<Time>,
    frame: u64,
    /// While it answers. Even edges fall.
    next_edge: Option<u8>,
    readings: u64,
}

impl Dht {
    fn measure(&self) -> u64 {
        let ([a, b], [c, d]) = if self.is_dht11 {
            let tenths = (self.celsius.clamp(0.0, 50.0) * 10.0).round() as u16;
            ([self.humidity.round() as u8, 0], [(tenths / 10) as u8, (tenths % 10) as u8])
        } else {
            let tenths = (self.celsius * 10.0).round() as i16;
            let sign_and_magnitude = u16::from(tenths < 0) << 15 | tenths.unsigned_abs();
            (((self.humidity * 10.0).round() as u16).to_be_bytes(), sign_and_magnitude.to_be_bytes())
        };
        u64::from_be_bytes([0, 0, 0, a, b, c, d, [a, b, c, d].into_iter().fold(0, u8::wrapping_add)])
    }
}

impl Device for Dht {
    fn nets_changed(&mut self, circuit: &mut Context) {
        if is_held_low(circuit, self.data) {
            self.low_since.get_or_insert(circuit.now);
            return;
        }
        let shortest_start = Time::from_micros(if self.is_dht11 { 17_000 } else { 500 });
        let is_start = self.low_since.take().is_some_and(|since| circuit.now - since >= shortest_start);
        if is_start && self.next_edge.is_none() {
            (self.frame, self.next_edge) = (self.measure(), Some(0));
            self.readings += 1;
            circuit.wake_after(Time::from_micros(30));
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        let Some(edge) = self.next_edge.take() else { return };
        let falls = edge.is_multiple_of(2);
        circuit.drive(self.data, if falls { Drive::Low } else { self.released });
        let micros = match edge {
            LAST_EDGE => return,
            0 | 1 => 80,
            _ if falls => 50,
            _ if self.frame >> (BITS - edge / 2) & 1 == 1 => 70,
            _ => 26,
        };
        self.next_edge = Some(edge + 1);
        circuit.wake_after(Time::from_micros(micros));
    }

    fn set(&mut self, control: &str, value: f64, _circuit: &mut Context) {
        match control {
            "temperature" => self.celsius = value,
            "humidity" => self.humidity = value,
            _ => unreachable!(),
        }
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "temperature" => self.celsius,
            "humidity" => self.humidity,
            "readings" => self.readings as f64,
            _ => unreachable!(),
        }
    }
}

fn draw(canvas: &mut Canvas) {
    let model = canvas.text("model").to_uppercase();
    let colour = if model == "DHT11" { Colour::hex(0x7dbcf0) } else { Colour::hex(0xeceeee) };
    canvas.size(57.1, 116.7);
    for (name, tip) in Side::Bottom.row((15.0, 114.9), PITCH, &["VCC", "SDA", "NC", "GND"]) {
        canvas.leg(name, (tip.0, 85.0), tip);
    }
    canvas.panel([0.0, 0.0, 57.1, 90.0], colour);
    for slot in 0..20 {
        let (column, row) = (f64::from(slot % 4), f64::from(slot / 4));
        canvas.rounded([7.0 + 11.5 * column, 8.0 + 9.5 * row, 8.5, 5.0], 1.0, Colour::INK);
    }
    canvas.label((28.5, 61.0), 6.0, &model, Colour::INK);
    looks::reading(canvas, (28.5, 73.0), "temperature", "°C", Colour::INK);
    looks::reading(canvas, (28.5, 81.0), "humidity", "%", Colour::INK);
}
