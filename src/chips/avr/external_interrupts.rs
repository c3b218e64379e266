//! The external interrupts `INTn`, and the pin change interrupts.

use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, Notice, Peripheral, with_byte};
use super::ports::Pin;
use super::synchroniser::{EDGE_DELAY, Edges};

const LOW_LEVEL: u8 = 0;
const ANY_EDGE: u8 = 1;
const FALLING_EDGE: u8 = 2;
const RISING_EDGE: u8 = 3;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    EIFR,
    EIMSK,
    /// `EICRA`, and as 1 `EICRB`.
    EICR(u8),
}

pub(super) struct ExternalInterrupts {
    /// Each interrupt's number, and its pin.
    pins: Vec<(u8, Pin)>,
    vectors: Vec<(u8, Vector)>,
    /// The interrupts whose edges are found without the I/O clock, and so can end a deep sleep.
    asynchronous: u8,
    eicr: u16,
    was_high: u8,
    edges: Edges<Vector>,
}

impl ExternalInterrupts {
    pub fn new(pins: impl IntoIterator<Item = (u8, Pin)>, int0: Vector, asynchronous: u8) -> ExternalInterrupts {
        let pins: Vec<_> = pins.into_iter().collect();
        let vectors = pins.iter().map(|&(number, _)| (number, Vector(int0.0 + number))).collect();
        ExternalInterrupts { pins, vectors, asynchronous, eicr: 0, was_high: 0, edges: Edges::default() }
    }

    fn sense(&self, number: u8) -> u8 {
        (self.eicr >> (2 * number) & 3) as u8
    }

    fn levels(&self, chip: &Context) -> u8 {
        self.pins.iter().fold(0, |bits, &(number, pin)| bits | levels(&[pin], chip) << number)
    }

    /// A low level requests its interrupt for as long as it lasts, and shows in no flag.
    fn follow_levels(&self, chip: &mut Context) {
        for (&(_, pin), &(number, vector)) in self.pins.iter().zip(&self.vectors) {
            let is_level = self.sense(number) == LOW_LEVEL;
            if is_level {
                chip.shared
                    .interrupts
                    .set_flag(vector, chip.shared.interrupts.is_enabled(vector) && !chip.is_high(pin));
            }
            chip.listen(pin, !is_level || chip.shared.interrupts.is_enabled(vector));
        }
    }

    fn edge_sensed(&self) -> u8 {
        self.vectors.iter().fold(0, |bits, &(number, _)| bits | u8::from(self.sense(number) != LOW_LEVEL) << number)
    }
}

impl Peripheral for ExternalInterrupts {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        match register {
            Register::EIFR => chip.shared.interrupts.read_flags(&self.vectors) & self.edge_sensed(),
            Register::EIMSK => chip.shared.interrupts.read_mask(&self.vectors),
            Register::EICR(half) => (self.eicr >> (8 * half)) as u8,
        }
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        let interrupts = &mut chip.shared.interrupts;
        match register {
            Register::EIFR => interrupts.clear_flags(&self.vectors, write.ones),
            Register::EIMSK => interrupts.write_mask(&self.vectors, write.over(interrupts.read_mask(&self.vectors))),
            Register::EICR(half) => {
                interrupts.clear_flags(&self.vectors, !self.edge_sensed());
                let present = self.pins.iter().fold(0, |bits, &(number, _)| bits | 3 << (2 * number));
                self.eicr = with_byte(self.eicr, half, write.ones) & present;
            }
        }
        self.was_high = self.levels(chip);
        self.follow_levels(chip);
        // An interrupt's pin may be a `TXD` in the middle of a frame.
        if chip.shared.console.unseen_frame.is_on_any(self.pins.iter().map(|&(_, pin)| pin)) {
            chip.announce(Notice::ObserversChanged);
        }
    }

    fn pin_changed(&mut self, _pin: Pin, chip: &mut Context) {
        let levels = self.levels(chip);
        let changed = std::mem::replace(&mut self.was_high, levels) ^ levels;
        for &(number, vector) in self.vectors.iter().filter(|(number, _)| changed >> number & 1 == 1) {
            let (sense, rose) = (self.sense(number), levels >> number & 1 == 1);
            let is_sensed = sense == ANY_EDGE || sense == if rose { RISING_EDGE } else { FALLING_EDGE };
            if is_sensed && (chip.shared.power.io_clock_runs() || self.asynchronous >> number & 1 == 1) {
                raise_later(&mut self.edges, vector, chip);
            }
        }
        self.follow_levels(chip);
    }

    fn alarm(&mut self, chip: &mut Context) {
        raise_arrived(&mut self.edges, chip);
        self.follow_levels(chip);
    }

    fn acknowledge(&mut self, vector: Vector, chip: &mut Context) {
        chip.shared.interrupts.set_flag(vector, false);
        self.follow_levels(chip);
    }
}

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum PinChangeRegister {
    PCIFR,
    PCICR,
    PCMSK(usize),
}

pub(super) struct PinChanges {
    /// The pins of each group, from bit 0 of its mask.
    groups: &'static [&'static [Pin]],
    vectors: Vec<(u8, Vector)>,
    pcmsk: Vec<u8>,
    was_high: Vec<u8>,
    edges: Edges<Vector>,
}

impl PinChanges {
    pub fn new(groups: &'static [&'static [Pin]], first: Vector) -> PinChanges {
        let zeros = vec![0; groups.len()];
        PinChanges {
            groups,
            vectors: consecutive(groups.len(), first),
            pcmsk: zeros.clone(),
            was_high: zeros,
            edges: Edges::default(),
        }
    }

    fn masked_levels(&self, group: usize, chip: &Context) -> u8 {
        levels(self.groups[group], chip) & self.pcmsk[group]
    }
}

impl Peripheral for PinChanges {
    type Register = PinChangeRegister;

    fn peek(&mut self, register: PinChangeRegister, chip: &mut Context) -> u8 {
        match register {
            PinChangeRegister::PCIFR => chip.shared.interrupts.read_flags(&self.vectors),
            PinChangeRegister::PCICR => chip.shared.interrupts.read_mask(&self.vectors),
            PinChangeRegister::PCMSK(group) => self.pcmsk[group],
        }
    }

    fn write(&mut self, register: PinChangeRegister, write: Write, chip: &mut Context) {
        match register {
            PinChangeRegister::PCIFR => chip.shared.interrupts.clear_flags(&self.vectors, write.ones),
            PinChangeRegister::PCICR => chip.shared.interrupts.write_mask(&self.vectors, write.ones),
            PinChangeRegister::PCMSK(group) => {
                self.pcmsk[group] = write.over(self.pcmsk[group]) & (u8::MAX >> (8 - self.groups[group].len()));
                for (bit, &pin) in self.groups[group].iter().enumerate() {
                    chip.listen(pin, self.pcmsk[group] >> bit & 1 == 1);
                }
                self.was_high[group] = self.masked_levels(group, chip);
                chip.announce(Notice::ObserversChanged);
            }
        }
    }

    fn pin_changed(&mut self, pin: Pin, chip: &mut Context) {
        let Some(group) = self.groups.iter().position(|pins| pins.contains(&pin)) else { return };
        let levels = self.masked_levels(group, chip);
        if std::mem::replace(&mut self.was_high[group], levels) != levels {
            raise_later(&mut self.edges, self.vectors[group].1, chip);
        }
    }

    fn alarm(&mut self, chip: &mut Context) {
        raise_arrived(&mut self.edges, chip);
    }
}

/// The level of each pin, from bit 0. `TXD` may be in a frame that nothing has observed so far.
fn levels(pins: &[Pin], chip: &Context) -> u8 {
    let unseen = |pin| chip.shared.console.unseen_frame.level(pin, chip.system_cycle);
    pins.iter().rev().fold(0, |levels, &pin| levels << 1 | u8::from(unseen(pin).unwrap_or(chip.is_high(pin))))
}

fn raise_later(edges: &mut Edges<Vector>, vector: Vector, chip: &mut Context) {
    edges.push(chip.now + EDGE_DELAY, vector);
    chip.set_alarm(edges.next_arrival());
}

fn raise_arrived(edges: &mut Edges<Vector>, chip: &mut Context) {
    while let Some(vector) = edges.take_arrived(chip.now) {
        chip.shared.interrupts.set_flag(vector, true);
    }
    chip.set_alarm(edges.next_arrival());
}

fn consecutive(count: usize, first: Vector) -> Vec<(u8, Vector)> {
    (0..count as u8).map(|bit| (bit, Vector(first.0 + bit))).collect()
}
