//! A passive infrared motion sensor.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use crate::drawing::{Canvas, Colour, Side};
use crate::{Attribute, Control, PartType, Pin, Probe, Values};

const SECONDS: Values = Values::number(0.0..=86_400.0, "s");
/// So that endless motion cannot switch the output endlessly.
const SHORTEST_PULSE: Time = Time::from_millis(1);

pub static PART: PartType = PartType {
    title: "PIR motion sensor",
    description: "Motion sets `OUT` high. It falls `delayTime` after the motion ends, or without `retrigger` after it \
        began, and the sensor is then blind for `inhibitTime`. It needs no time to warm up.",
    type_names: &["wokwi-pir-motion-sensor", "pir"],
    pins: &[Pin::supply(&["VCC"]), Pin::new(&["OUT"]), Pin::ground(&["GND"])],
    attributes: &[
        Attribute::live(&["motion"], Values::Flag, "0", "whether something keeps moving"),
        Attribute::new(&["delayTime"], SECONDS, "5", "how long `OUT` stays high").saturating(),
        Attribute::new(&["inhibitTime"], SECONDS, "1.2", "how long it is blind afterwards").saturating(),
        Attribute::new(&["retrigger"], Values::Text, "1", "`0`, `no` or `false` if more motion does not prolong it"),
    ],
    controls: &[Control::new(&["trigger"], Values::Flag, "1 is one brief movement")],
    probes: &[Probe::new("detected", Values::Flag, "whether `OUT` is high")],
    build: |part| {
        let pir = Pir {
            out: part.pin("OUT"),
            delay: Time::from_secs_f64(part.number("delayTime")).max(SHORTEST_PULSE),
            inhibit: Time::from_secs_f64(part.number("inhibitTime")),
            retriggers: !["0", "no", "false"].contains(&&*part.text("retrigger").to_lowercase()),
            is_moving: part.flag("motion"),
            phase: Phase::Watching,
        };
        part.circuit.drive(pir.out, Drive::Low);
        Ok(Some(part.circuit.device(pir, &[])))
    },
    draw,
    ..PartType::BLANK
};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Watching,
    High { until: Time },
    Blind,
}

#[derive(Clone)]
struct Pir {
    out: PinId,
    delay: Time,
    inhibit: Time,
    retriggers: bool,
    is_moving: bool,
    phase: Phase,
}

impl Pir {
    fn see_motion(&mut self, circuit: &mut Context) {
        match self.phase {
            Phase::Watching => {
                circuit.drive(self.out, Drive::High);
                circuit.wake_after(self.delay);
            }
            Phase::High { .. } if self.retriggers => {}
            _ => return,
        }
        self.phase = Phase::High { until: circuit.now + self.delay };
    }

    fn look(&mut self, circuit: &mut Context) {
        if self.is_moving {
            self.see_motion(circuit);
        }
    }
}

impl Device for Pir {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.look(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if self.phase == Phase::Blind {
            self.phase = Phase::Watching;
            return self.look(circuit);
        }
        self.look(circuit);
        match self.phase {
            Phase::High { until } if until > circuit.now => circuit.wake_after(until - circuit.now),
            _ => {
                self.phase = Phase::Blind;
                circuit.drive(self.out, Drive::Low);
                circuit.wake_after(self.inhibit);
            }
        }
    }

    fn set(&mut self, control: &str, value: f64, circuit: &mut Context) {
        if self.is_moving || value != 0.0 {
            self.see_motion(circuit);
        }
        if control == "motion" {
            self.is_moving = value != 0.0;
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(matches!(self.phase, Phase::High { .. }))
    }
}

fn draw(canvas: &mut Canvas) {
    canvas.size(90.7, 92.4);
    canvas.panel([0.0, 0.0, 90.7, 78.0], Colour::GREEN_BOARD);
    for (name, tip) in Side::Bottom.row((36.2, 92.0), 9.73, &["VCC", "OUT", "GND"]) {
        canvas.leg(name, (tip.0, 75.0), tip);
        canvas.pin_label(Side::Bottom, (tip.0, 78.0), name);
    }
    canvas.knob((45.4, 31.0), 28.0, Colour::SILK);
    for radius in [9.0, 19.0] {
        canvas.arc((45.4, 31.0), radius, (0.0, 360.0), 0.8, Colour::METAL);
    }
    canvas.light((80.0, 67.0), 2.8, Colour::RED, canvas.probe("detected"));
}
