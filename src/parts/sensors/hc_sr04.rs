//! The HC-SR04 ultrasonic rangefinder.

use mokxi_circuit::{Context, Device, Drive, Level, PinId, Time};

use super::{looks, setting};
use crate::drawing::{Canvas, Colour, Side};
use crate::{Attribute, PartType, Pin, Probe, Values};

const DISTANCE: Attribute = Attribute::live(&["distance"], Values::number(0.0..=650.0, "cm"), "400", "to the obstacle");
/// From the trigger to the start of the echo pulse, while the module sends its burst.
const BURST: Time = Time::from_micros(450);

pub static PART: PartType = PartType {
    title: "HC-SR04 ultrasonic sensor",
    description: "450 µs after a high pulse of any length on `TRIG`, `ECHO` is high for as long as sound takes there \
        and back at 340 m/s: 58.8 µs a centimetre. It ignores `TRIG` meanwhile. The hardware sees from 2 to 400 cm; \
        650 cm gives the 38 ms pulse with which it says that no echo came.",
    type_names: &["wokwi-hc-sr04", "hcsr04"],
    pins: &[Pin::supply(&["VCC"]), Pin::new(&["TRIG"]), Pin::new(&["ECHO"]), Pin::ground(&["GND"])],
    attributes: &[
        DISTANCE,
        Attribute::live(
            &["temperature"],
            Values::number(-40.0..=85.0, "°C"),
            "",
            "of the air; sets the speed of sound",
        ),
    ],
    probes: &[
        setting(DISTANCE),
        Probe::new("readings", Values::number(0.0..=f64::INFINITY, ""), "how often it has been triggered"),
    ],
    build: |part| {
        let [trigger, echo] = part.pins(["TRIG", "ECHO"]);
        let (centimetres, celsius) = (part.number("distance"), part.optional_number("temperature"));
        part.circuit.drive(echo, Drive::Low);
        let sensor = HcSr04 { trigger, echo, centimetres, celsius, phase: Phase::Idle, readings: 0 };
        Ok(Some(part.circuit.device(sensor, &[trigger])))
    },
    draw,
    ..PartType::BLANK
};

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    Triggering,
    Sending,
    Listening,
}

#[derive(Clone)]
struct HcSr04 {
    trigger: PinId,
    echo: PinId,
    centimetres: f64,
    celsius: Option<f64>,
    phase: Phase,
    readings: u64,
}

impl Device for HcSr04 {
    fn nets_changed(&mut self, circuit: &mut Context) {
        // Where one pin serves both, the trigger pulse contends with `ECHO`.
        let is_high = matches!(circuit.signal(self.trigger).level, Level::High | Level::Contended);
        match (self.phase, is_high) {
            (Phase::Idle, true) => self.phase = Phase::Triggering,
            (Phase::Triggering, false) => {
                self.phase = Phase::Sending;
                self.readings += 1;
                circuit.wake_after(BURST);
            }
            _ => {}
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        let has_sent = matches!(self.phase, Phase::Sending);
        circuit.drive(self.echo, has_sent.into());
        self.phase = if has_sent { Phase::Listening } else { Phase::Idle };
        if has_sent {
            let metres_a_second = self.celsius.map_or(340.0, |celsius| 331.3 + 0.606 * celsius);
            circuit.wake_after(Time::from_secs_f64(2.0 * self.centimetres / 100.0 / metres_a_second));
        }
    }

    fn set(&mut self, control: &str, value: f64, _circuit: &mut Context) {
        match control {
            "distance" => self.centimetres = value,
            "temperature" => self.celsius = Some(value),
            _ => unreachable!(),
        }
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "distance" => self.centimetres,
            "readings" => self.readings as f64,
            _ => unreachable!(),
        }
    }
}

fn draw(canvas: &mut Canvas) {
    canvas.size(170.1, 94.5);
    canvas.panel([0.0, 0.0, 170.1, 79.0], Colour::BLUE_BOARD);
    for (name, tip) in Side::Bottom.row((71.3, 94.5), 10.0, &["VCC", "TRIG", "ECHO", "GND"]) {
        canvas.leg(name, (tip.0, 75.0), tip);
        canvas.pin_label(Side::Bottom, (tip.0, 76.0), name);
    }
    for x in [35.0, 135.0] {
        canvas.knob((x, 39.0), 30.0, Colour::METAL);
        canvas.disc((x, 39.0), 23.0, Colour::INK);
        canvas.knob((x, 39.0), 12.0, Colour::METAL.darker(0.35));
    }
    canvas.label((85.0, 12.0), 5.0, "HC-SR04", Colour::SILK);
    looks::reading(canvas, (85.0, 36.0), "distance", "cm", Colour::SILK);
}
