//! Several chips on one clock. Whoever has the earliest thing to do goes next, so none reads a net ahead of another.

use mokxi_chips::{Chip, Move, Turn};
use mokxi_circuit::{Circuit, Time};

/// At one instant: the pause, then the parts, then each chip's peripherals, then each chip's CPU.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mover {
    Pause,
    Parts,
    Peripherals(usize),
    Cpu(usize),
}

/// Who moves next, and when the one after it does.
pub struct Next {
    pub mover: Mover,
    rival: (Time, Mover),
}

impl Next {
    pub fn among(chips: &mut [Box<dyn Chip>], circuit: &mut Circuit, pause: Time) -> Next {
        let parts = (circuit.next_wake(), Mover::Parts);
        let (mut first, mut rival) = (parts.min((pause, Mover::Pause)), parts.max((pause, Mover::Pause)));
        for (index, chip) in chips.iter_mut().enumerate() {
            circuit.hand_to(Some(index));
            let Move { time, is_instruction } = chip.next_move(circuit);
            let own = (time, if is_instruction { Mover::Cpu(index) } else { Mover::Peripherals(index) });
            (first, rival) = (first.min(own), rival.min(first.max(own)));
        }
        circuit.hand_to(None);
        Next { mover: first.1, rival }
    }

    /// All that comes before the rival's move.
    pub fn turn_of(&self, chip: usize) -> Turn {
        let (time, rival) = self.rival;
        let before = |mover| time + Time(u64::from(mover < rival));
        Turn { events_before: before(Mover::Peripherals(chip)), instructions_before: before(Mover::Cpu(chip)) }
    }
}
