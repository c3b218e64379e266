//! A hobby servo.

use mokxi_circuit::{Context, Device, PinId, Time};

use super::RPM;
use crate::drawing::{Canvas, Colour, towards};
use crate::{Attribute, PartType, Pin, Probe, Values};

const MICROSECONDS: Values = Values::number(0.0..=10_000.0, "µs");
const DEGREES: Values = Values::number(0.0..=360.0, "°");
/// Any other pulse is a glitch or a steady level.
const PULSE_MICROS: std::ops::RangeInclusive<f64> = 100.0..=10_000.0;
/// Three missed pulses stop a continuous servo.
const SIGNAL_LOST: Time = Time::from_millis(70);
/// How far from `neutral` a pulse gives full speed.
const FULL_SPEED_MICROS: f64 = 500.0;

pub static PART: PartType = PartType {
    title: "Servo",
    description: "It starts at 0°, and turns towards the angle that the last pulse asked for, at its `speed`: 90° take \
        150 ms. The defaults fit Arduino's Servo library. Pulses under 0.1 ms or over 10 ms are ignored. It has no \
        load, and runs without a supply.",
    type_names: &["wokwi-servo", "servo"],
    pins: &[Pin::ground(&["GND"]), Pin::supply(&["V+", "VCC"]), Pin::new(&["PWM"])],
    attributes: &[
        Attribute::new(&["min_pulse"], MICROSECONDS, "544", "the pulse for 0°"),
        Attribute::new(&["max_pulse"], MICROSECONDS, "2400", "the pulse for the end of its `range`"),
        Attribute::new(&["range"], DEGREES, "180", "how far it can turn"),
        Attribute::new(&["speed"], Values::number(1.0..=f64::INFINITY, "°/s"), "600", "how fast it turns"),
        Attribute::new(&["mode"], Values::Choice(&["positional", "continuous"]), "positional", "what a pulse sets"),
        Attribute::new(&["rpm"], Values::number(0.0..=1e4, "rpm"), "110", "continuous: 500 µs from `neutral`"),
        Attribute::new(&["neutral"], MICROSECONDS, "1500", "continuous: the pulse that stops it"),
        Attribute::new(&["dead_band"], MICROSECONDS, "35", "continuous: so near `neutral`, it stops too"),
    ],
    ignored_attributes: &["horn", "hornColor", "angle"],
    probes: &[
        Probe::new("angle", DEGREES, "where the horn is"),
        Probe::new("target", DEGREES, "positional: where it is going"),
        Probe::new("pulse", MICROSECONDS, "the last pulse, or 0 before the first"),
        Probe::new("rpm", RPM, "continuous: its speed, which is 0 from 70 ms after the last pulse"),
    ],
    build: |part| {
        let [shortest, longest, range, speed, rpm, neutral, dead_band] =
            ["min_pulse", "max_pulse", "range", "speed", "rpm", "neutral", "dead_band"].map(|name| part.number(name));
        if shortest == longest {
            return Err("its `min_pulse` and `max_pulse` are the same".into());
        }
        let gearing = match part.text("mode") {
            "continuous" => Gearing::Continuous { rpm, neutral, dead_band },
            _ => Gearing::Positional { shortest, longest, range, speed },
        };
        let pwm = part.pin("PWM");
        let servo = Servo { pwm, gearing, rose: None, pulse: 0.0, pulse_end: Time::ZERO, angle_then: 0.0 };
        Ok(Some(part.circuit.device(servo, &[pwm])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let (axle, horn) = ((114.0, 59.5), canvas.given_colour("hornColor", Colour::SILK.darker(0.1)));
    canvas.size(170.0, 119.5);
    for (name, y, colour) in [("GND", 50.0, 0x6b4226), ("V+", 59.5, 0xf0302a), ("PWM", 69.0, 0xffb01f)] {
        canvas.line(&[(4.0, y), (24.0, y), (44.0, 59.5 + (y - 59.5) / 3.0)], 3.0, Colour::hex(colour));
        canvas.pin(name, (0.0, y));
    }
    canvas.rounded([0.0, 45.0, 16.0, 29.0], 1.5, Colour::PLASTIC);
    canvas.panel([38.0, 44.0, 122.0, 31.0], Colour::BLUE_BOARD.lighter(0.2));
    canvas.panel([54.0, 36.0, 90.0, 47.0], Colour::BLUE_BOARD);
    canvas.hole((46.0, 59.5), 2.5);
    canvas.hole((152.0, 59.5), 2.5);
    canvas.knob(axle, 21.0, Colour::BLUE_BOARD.lighter(0.15));
    let angle = canvas.probe("angle");
    let arms: &[f64] = match canvas.given("horn") {
        "double" => &[0.0, 180.0],
        "cross" => &[0.0, 90.0, 180.0, 270.0],
        _ => &[0.0],
    };
    for arm in arms.iter().map(|arm| arm + angle) {
        canvas.line(&[axle, towards(axle, arm, 52.0)], 12.0, horn.darker(0.3));
        canvas.line(&[axle, towards(axle, arm, 52.0)], 10.4, horn);
        [24.0, 37.0, 50.0].into_iter().for_each(|hole| canvas.disc(towards(axle, arm, hole), 1.5, Colour::INK));
    }
    canvas.knob(axle, 11.0, horn);
    canvas.knob(axle, 4.0, Colour::METAL);
    canvas.label((74.0, 59.5), 7.0, &format!("{angle:.0}"), Colour::SILK);
}

#[derive(Clone, Copy)]
enum Gearing {
    Positional { shortest: f64, longest: f64, range: f64, speed: f64 },
    Continuous { rpm: f64, neutral: f64, dead_band: f64 },
}

#[derive(Clone)]
struct Servo {
    pwm: PinId,
    gearing: Gearing,
    rose: Option<Time>,
    /// In microseconds.
    pulse: f64,
    pulse_end: Time,
    /// The angle at `pulse_end`.
    angle_then: f64,
}

impl Servo {
    fn target(&self) -> f64 {
        match self.gearing {
            Gearing::Positional { shortest, longest, range, .. } if self.pulse > 0.0 => {
                ((self.pulse - shortest) / (longest - shortest)).clamp(0.0, 1.0) * range
            }
            _ => 0.0,
        }
    }

    fn rpm(&self) -> f64 {
        match self.gearing {
            Gearing::Continuous { rpm, neutral, dead_band }
                if self.pulse > 0.0 && (self.pulse - neutral).abs() > dead_band =>
            {
                ((self.pulse - neutral) / FULL_SPEED_MICROS).clamp(-1.0, 1.0) * rpm
            }
            _ => 0.0,
        }
    }

    fn angle(&self, now: Time) -> f64 {
        let elapsed = now - self.pulse_end;
        match self.gearing {
            Gearing::Positional { speed, .. } => {
                let reach = speed * elapsed.as_secs_f64();
                self.target().clamp(self.angle_then - reach, self.angle_then + reach)
            }
            Gearing::Continuous { .. } => {
                let turns = self.rpm() / 60.0 * elapsed.min(SIGNAL_LOST).as_secs_f64();
                (self.angle_then + 360.0 * turns).rem_euclid(360.0)
            }
        }
    }
}

impl Device for Servo {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let now = circuit.now;
        if circuit.is_high(self.pwm) {
            self.rose.get_or_insert(now);
        } else if let Some(pulse) = self.rose.take().map(|rose| (now - rose).0 as f64 / 1e6)
            && PULSE_MICROS.contains(&pulse)
        {
            (self.angle_then, self.pulse, self.pulse_end) = (self.angle(now), pulse, now);
        }
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        match probe {
            "angle" => self.angle(now),
            "target" => self.target(),
            "pulse" => self.pulse,
            "rpm" if now - self.pulse_end < SIGNAL_LOST => self.rpm(),
            "rpm" => 0.0,
            _ => unreachable!(),
        }
    }
}
