//! Contacts, and how they bounce.

use fastrand::Rng;
use mokxi_circuit::{Context, Device, PinId, SwitchId, Time};

use crate::{Assembly, Attribute, Control, Probe, Values};

pub const BOUNCE: Attribute =
    Attribute::new(&["bounce"], Values::Flag, "1", "bounces for about 1 ms, the same way in every run");
pub const PRESS: Control = Control::new(&["pressed"], Values::Flag, "holds it down");
pub const IS_PRESSED: Probe = Probe::new("pressed", Values::Flag, "whether it is held down");

/// A pole that is thrown between two contacts.
#[derive(Clone, Copy)]
pub struct Changeover([SwitchId; 2]);

impl Changeover {
    /// The pins are the common one, the one that it rests on, and the one that it is thrown to.
    pub fn new(part: &mut Assembly, pins: [&str; 3]) -> Changeover {
        let [common, ends @ ..] = part.pins(pins);
        Changeover(ends.map(|end| part.circuit.switch(common, end)))
    }

    /// It breaks before it makes.
    pub fn throw(self, is_thrown: bool, touches: bool, circuit: &mut Context) {
        circuit.switch(self.0[usize::from(!is_thrown)], false);
        circuit.switch(self.0[usize::from(is_thrown)], touches);
    }
}

#[derive(Clone, Copy)]
enum Pole {
    Single(SwitchId),
    Double(Changeover),
}

/// A switch, for a part that has the attribute `bounce`. It is a device by itself, with one control and one probe. A
/// device that holds one passes those calls on to it, and its wakes.
#[derive(Clone)]
pub struct Contact {
    pole: Pole,
    /// `None` if it does not bounce.
    random: Option<Rng>,
    is_on: bool,
    changes_left: u32,
    next_change: Time,
}

impl Contact {
    pub fn between(part: &mut Assembly, [first, second]: [PinId; 2]) -> Contact {
        let pole = Pole::Single(part.circuit.switch(first, second));
        Contact::new(part, pole)
    }

    pub fn changeover(part: &mut Assembly, pins: [&str; 3]) -> Contact {
        let pole = Pole::Double(Changeover::new(part, pins));
        Contact::new(part, pole)
    }

    fn new(part: &Assembly, pole: Pole) -> Contact {
        let random = part.flag("bounce").then(|| Rng::with_seed(part.seed));
        Contact { pole, random, is_on: false, changes_left: 0, next_change: Time::NEVER }
    }

    pub fn starting(self, is_on: bool) -> Contact {
        Contact { is_on, ..self }
    }

    fn move_pole(&self, circuit: &mut Context) {
        let has_landed = self.changes_left.is_multiple_of(2);
        match self.pole {
            Pole::Single(switch) => circuit.switch(switch, self.is_on == has_landed),
            Pole::Double(changeover) => changeover.throw(self.is_on, has_landed, circuit),
        }
    }

    fn move_and_bounce(&mut self, circuit: &mut Context) {
        self.move_pole(circuit);
        self.next_change = Time::NEVER;
        if let Some(random) = self.random.as_mut().filter(|_| self.changes_left > 0) {
            let delay = Time::from_micros(random.u64(10..50));
            self.next_change = circuit.now + delay;
            circuit.wake_after(delay);
        }
    }
}

impl Device for Contact {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.move_pole(circuit);
    }

    fn set(&mut self, _control: &str, value: f64, circuit: &mut Context) {
        if std::mem::replace(&mut self.is_on, value != 0.0) != self.is_on {
            self.changes_left = self.random.as_mut().map_or(0, |random| 2 * random.u32(10..=15));
            self.move_and_bounce(circuit);
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        if circuit.now >= self.next_change {
            self.changes_left -= 1;
            self.move_and_bounce(circuit);
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.is_on)
    }
}
