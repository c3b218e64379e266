//! A solenoid, and the armature that relays share with it.

use mokxi_circuit::{Context, Device, PinId, Time};

use super::{MILLISECONDS, volts_across};
use crate::drawing::{Canvas, Colour};
use crate::{Attribute, Attributes, PartType, Pin, Probe, Values};

/// An armature rests this long after it has moved, so a relay that breaks its own coil's circuit buzzes.
const REST: Time = Time::from_millis(1);

pub static PART: PartType = PartType {
    title: "Solenoid",
    description: "A plunger or a valve, which the voltage across its pins pulls in. It draws no current.",
    type_names: &["solenoid"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[
        Attribute::new(&["voltage"], Values::number(0.1..=1e3, "V"), "12", "its rating"),
        Attribute::new(&["pull"], Values::SHARE, "0.75", "the share of its rating above which it pulls in"),
        Attribute::new(&["release"], Values::SHARE, "0.15", "the share above which it stays in"),
        Attribute::new(&["pull_ms"], MILLISECONDS, "15", "how long it takes to pull in"),
        Attribute::new(&["release_ms"], MILLISECONDS, "10", "how long it takes to let go"),
    ],
    ignored_attributes: &["model", "resistance", "inductance"],
    probes: &[Probe::new("on", Values::Flag, "whether it has pulled in")],
    build: |part| {
        let (coil, armature) = (part.pins(["1", "2"]), Armature::timed(&part));
        let thresholds = ["pull", "release"].map(|share| (part.number(share) * part.number("voltage")) as f32);
        Ok(Some(part.circuit.device(Solenoid { coil, thresholds, armature }, &coil)))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let tip = if canvas.probe("on") == 0.0 { 88.0 } else { 70.0 };
    canvas.size(90.0, 58.0);
    canvas.leg("1", (19.2, 40.0), (19.2, 58.0));
    canvas.leg("2", (48.0, 40.0), (48.0, 58.0));
    canvas.panel([50.0, 17.0, tip - 50.0, 10.0], Colour::METAL);
    canvas.panel([0.0, 0.0, 64.0, 44.0], Colour::METAL);
    canvas.panel([7.0, 5.0, 50.0, 34.0], Colour::BLUE_BOARD);
}

/// What a coil moves, a while after it is switched.
#[derive(Clone, Default)]
pub(super) struct Armature {
    pub is_pulled: bool,
    /// To pull in, and to let go.
    delays: [Time; 2],
    rests_until: Time,
    moves_at: Option<Time>,
}

impl Armature {
    /// With the delays that the attributes `pull_ms` and `release_ms` give.
    pub fn timed(attributes: &Attributes) -> Armature {
        Armature {
            delays: ["pull_ms", "release_ms"].map(|it| Time::from_secs_f64(attributes.number(it) / 1e3)),
            ..Armature::default()
        }
    }

    /// Call it when the coil may have changed, and on waking. Returns whether it has moved.
    pub fn follow(&mut self, is_energised: bool, circuit: &mut Context) -> bool {
        if is_energised == self.is_pulled {
            self.moves_at = None;
            return false;
        }
        let now = circuit.now;
        let moves_at = *self.moves_at.get_or_insert_with(|| {
            let due = (now + self.delays[usize::from(self.is_pulled)]).max(self.rests_until);
            if due > now {
                circuit.wake_after(due - now);
            }
            due
        });
        if moves_at <= now {
            (self.is_pulled, self.moves_at, self.rests_until) = (is_energised, None, now + REST);
        }
        moves_at <= now
    }
}

#[derive(Clone)]
struct Solenoid {
    coil: [PinId; 2],
    /// In volts: to pull in, and to stay in.
    thresholds: [f32; 2],
    armature: Armature,
}

impl Device for Solenoid {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let threshold = self.thresholds[usize::from(self.armature.is_pulled)];
        self.armature.follow(volts_across(circuit, self.coil).abs() > threshold, circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.nets_changed(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.armature.is_pulled)
    }
}
