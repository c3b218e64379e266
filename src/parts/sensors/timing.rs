//! Keeping time without ticking.

use mokxi_circuit::{Context, Time};

/// When a sensor finishes its measurements. It sets no alarm: ask it before a result is read or an input changes.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub next: Time,
    pub period: Time,
}

impl Schedule {
    pub const IDLE: Schedule = Schedule::once(Time::NEVER);

    pub const fn once(at: Time) -> Schedule {
        Schedule { next: at, period: Time::NEVER }
    }

    pub fn is_idle(&self) -> bool {
        self.next == Time::NEVER
    }

    /// How many measurements have finished since it was last asked.
    pub fn take_finished(&mut self, now: Time) -> u64 {
        if now < self.next {
            return 0;
        }
        let count = (now - self.next).0 / self.period.0 + 1;
        self.next = self.next + Time(self.period.0.saturating_mul(count));
        count
    }

    /// When the first measurement after `now` finishes.
    pub fn upcoming(mut self, now: Time) -> Time {
        self.take_finished(now);
        self.next
    }
}

/// A wake that can be moved or called off. Setting it again and again for one time asks the circuit only once.
#[derive(Clone, Default)]
pub struct Alarm {
    due: Option<Time>,
    /// The earliest wake that is known to be coming.
    asked: Option<Time>,
}

impl Alarm {
    pub fn set(&mut self, due: Option<Time>, circuit: &mut Context) {
        self.due = due;
        if let Some(due) = due.filter(|&due| self.asked.is_none_or(|asked| due < asked)) {
            self.asked = Some(due);
            circuit.wake_after(due - circuit.now);
        }
    }

    /// Call it for each wake.
    pub fn rings(&mut self, circuit: &mut Context) -> bool {
        self.asked.take_if(|asked| *asked <= circuit.now);
        let rings = self.due.take_if(|due| *due <= circuit.now).is_some();
        self.set(self.due, circuit);
        rings
    }
}
