//! A brushed DC motor.

use mokxi_circuit::{Context, Device, PinId, Time};

use super::{ANY_NUMBER, RPM, volts_across};
use crate::drawing::{Canvas, Colour, towards};
use crate::{Attribute, PartType, Pin, Probe, Values};

const PLAIN_RPM: f64 = 2000.0;
const TT_GEARED_RPM: f64 = 200.0;
/// Below this, friction has stopped it.
const STOPPED_RPM: f64 = 0.5;

pub static PART: PartType = PartType {
    title: "DC motor",
    description: "Its speed approaches one in proportion to the mean voltage across it, so PWM sets it. It turns \
        forwards while pin `1` is above pin `2`. It draws no current, has no load, and slows alike whether it coasts \
        or is braked.",
    type_names: &["dcmotor"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[
        Attribute::new(&["voltage"], Values::number(0.1..=1e3, "V"), "6", "its rating"),
        Attribute::new(&["rpm"], Values::number(0.0..=1e6, "rpm"), "", "its speed at that voltage"),
        Attribute::new(&["model"], Values::Text, "", "without `rpm`, `TT 1:48` has 200 rpm and any other 2000"),
        Attribute::new(&["inertia"], super::MILLISECONDS, "100", "the time in which it makes 63% of a change of speed"),
    ],
    ignored_attributes: &["resistance", "back_emf"],
    probes: &[
        Probe::new("rpm", RPM, "its speed, negative backwards"),
        Probe::new("turns", ANY_NUMBER, "how far it has turned"),
    ],
    build: |part| {
        let model_rpm = if part.text("model").eq_ignore_ascii_case("TT 1:48") { TT_GEARED_RPM } else { PLAIN_RPM };
        let pins = part.pins(["1", "2"]);
        let motor = Motor {
            pins,
            rpm_a_volt: part.optional_number("rpm").unwrap_or(model_rpm) / part.number("voltage"),
            lag_seconds: (part.number("inertia") / 1e3).max(1e-6),
            since: Time::ZERO,
            goal: 0.0,
            rpm: 0.0,
            turns: 0.0,
        };
        Ok(Some(part.circuit.device(motor, &pins)))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let (axle, angle) = ((92.0, 29.0), canvas.probe("turns").fract() * 360.0);
    canvas.size(112.0, 58.0);
    canvas.leg("1", (12.0, 19.2), (0.0, 19.2));
    canvas.leg("2", (12.0, 38.4), (0.0, 38.4));
    canvas.panel([8.0, 7.0, 14.0, 44.0], Colour::PLASTIC);
    canvas.panel([18.0, 4.0, 62.0, 50.0], Colour::METAL);
    canvas.label((46.0, 29.0), 5.5, &format!("{:.0} rpm", canvas.probe("rpm")), Colour::INK);
    canvas.knob(axle, 18.0, Colour::AMBER);
    canvas.line(&[axle, towards(axle, angle, 14.0)], 3.0, Colour::INK);
}

#[derive(Clone)]
struct Motor {
    pins: [PinId; 2],
    rpm_a_volt: f64,
    lag_seconds: f64,
    since: Time,
    /// The speed that the present voltage leads to.
    goal: f64,
    /// These two are as they were at `since`.
    rpm: f64,
    turns: f64,
}

impl Motor {
    fn rpm_and_turns(&self, now: Time) -> (f64, f64) {
        let seconds = (now - self.since).as_secs_f64();
        let rpm = self.goal + (self.rpm - self.goal) * (-seconds / self.lag_seconds).exp();
        (rpm, self.turns + (self.goal * seconds + (self.rpm - rpm) * self.lag_seconds) / 60.0)
    }
}

impl Device for Motor {
    fn nets_changed(&mut self, circuit: &mut Context) {
        (self.rpm, self.turns) = self.rpm_and_turns(circuit.now);
        (self.since, self.goal) = (circuit.now, f64::from(volts_across(circuit, self.pins)) * self.rpm_a_volt);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        let (rpm, turns) = self.rpm_and_turns(now);
        match probe {
            "rpm" if rpm.abs() < STOPPED_RPM => 0.0,
            "rpm" => rpm,
            "turns" => turns,
            _ => unreachable!(),
        }
    }
}
