//! Buzzers: a bare piezo disc, and one with an oscillator of its own.

use mokxi_circuit::{Context, Device, DeviceId, PinId, Time};

use super::volts_across;
use crate::drawing::{Canvas, Colour};
use crate::{Assembly, PartType, Pin, Probe, Values};

const SOUNDING_VOLTS: f32 = 1.0;
const OSCILLATOR_HERTZ: f64 = 2300.0;
/// Slower edges are clicks.
const LONGEST_PERIOD: Time = Time::from_millis(50);
/// Firmware's interrupts move single edges, so a pitch is the mean of this many periods.
const PERIODS: usize = 8;

pub static PIEZO: PartType = PartType {
    title: "Buzzer, piezo",
    description: "It sounds the square wave across its pins, from 20 Hz up, and is silent at a steady voltage. A new \
        pitch reads true after eight periods, and silence after two.",
    type_names: &["wokwi-buzzer", "piezo", "speaker"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    ignored_attributes: &["mode", "volume", "ohms"],
    probes: &[
        Probe::new("frequency", Values::number(0.0..=f64::INFINITY, "Hz"), "its pitch, or 0 while it is silent"),
        Probe::new("sounding", Values::Flag, "whether it has a pitch"),
        Probe::new("powered", Values::Flag, "whether 1 V or more lies across it at this instant"),
    ],
    build: |part| Ok(Some(add(part, 0.0))),
    draw,
    ..PartType::BLANK
};

pub static ACTIVE: PartType = PartType {
    title: "Buzzer, active",
    description: "A steady voltage across its pins, either way round, makes it sound at 2300 Hz. A square wave gives \
        its own pitch, as on a piezo buzzer.",
    type_names: &["buzzer"],
    build: |part| Ok(Some(add(part, OSCILLATOR_HERTZ))),
    ..PIEZO
};

fn add(part: Assembly, steady_hertz: f64) -> DeviceId {
    let pins = part.pins(["1", "2"]);
    part.circuit.device(Buzzer { pins, steady_hertz, polarities: Default::default() }, &pins)
}

fn draw(canvas: &mut Canvas) {
    let centre = (32.0, 40.0);
    canvas.size(64.3, 84.0);
    canvas.leg("1", (27.0, 60.0), (27.0, 84.0));
    canvas.leg("2", (37.0, 60.0), (37.0, 84.0));
    canvas.knob(centre, 31.0, Colour::PLASTIC.lighter(0.08));
    canvas.arc(centre, 23.0, (0.0, 360.0), 0.8, Colour::BLACK);
    canvas.disc(centre, 5.0, Colour::METAL);
    let hertz = canvas.probe("frequency");
    if hertz > 0.0 {
        [35.0, 40.0].into_iter().for_each(|radius| canvas.arc(centre, radius, (-30.0, 30.0), 1.6, Colour::BLUE));
        canvas.label((32.0, 53.0), 5.0, &format!("{hertz:.0} Hz"), Colour::SILK);
    }
}

/// The pitch of a train of pulses.
#[derive(Clone, Default)]
struct Pitch {
    is_on: bool,
    /// When the last pulses began, the latest first. `count` of them belong to the present note.
    starts: [Time; PERIODS + 1],
    count: usize,
}

impl Pitch {
    fn see(&mut self, is_on: bool, now: Time) {
        if std::mem::replace(&mut self.is_on, is_on) || !is_on || self.count > 0 && now == self.starts[0] {
            return;
        }
        let (period, before) = ((now - self.starts[0]).0, (self.starts[0] - self.starts[1]).0);
        if period > LONGEST_PERIOD.0 {
            self.count = 0;
        } else if self.count > 1 && period.abs_diff(before) > before / 2 {
            self.count = 1;
        }
        self.starts.copy_within(..PERIODS, 1);
        (self.starts[0], self.count) = (now, (self.count + 1).min(PERIODS + 1));
    }

    fn hertz(&self, now: Time) -> f64 {
        if self.count < 2 {
            return 0.0;
        }
        let period = (self.starts[0] - self.starts[self.count - 1]).as_secs_f64() / (self.count - 1) as f64;
        if (now - self.starts[0]).as_secs_f64() > 2.0 * period { 0.0 } else { 1.0 / period }
    }
}

#[derive(Clone)]
struct Buzzer {
    pins: [PinId; 2],
    steady_hertz: f64,
    /// Apart, so that a wave which swings both ways does not count twice.
    polarities: [Pitch; 2],
}

impl Device for Buzzer {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let volts = volts_across(circuit, self.pins);
        self.polarities[0].see(volts >= SOUNDING_VOLTS, circuit.now);
        self.polarities[1].see(volts <= -SOUNDING_VOLTS, circuit.now);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        let is_powered = self.polarities.iter().any(|pitch| pitch.is_on);
        let wave = self.polarities[0].hertz(now).max(self.polarities[1].hertz(now));
        let hertz = if wave == 0.0 && is_powered { self.steady_hertz } else { wave };
        match probe {
            "frequency" => hertz,
            "sounding" => f64::from(hertz > 0.0),
            "powered" => f64::from(is_powered),
            _ => unreachable!(),
        }
    }
}
