//! The seam between a peripheral and the rest of the chip.
//!
//! Nothing ticks: a peripheral works out its state when it is accessed, and sets an alarm only for what must happen
//! on time.

use std::collections::{BTreeSet, VecDeque};

use mokxi_circuit::{Circuit, Clock, Signal, Time};
use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::interrupts::{Interrupts, Vector};
use super::pll::PllClocks;
use super::ports::{Pin, Ports};
use super::spm::SelfProgramming;
use super::system::{Power, SleepMode};
use super::timer;
use super::usart::Console;

pub(super) const NEVER: u64 = u64::MAX;

pub(super) trait Peripheral: 'static {
    type Register: Copy;

    /// The register's value, with no effect that firmware could see.
    fn peek(&mut self, register: Self::Register, chip: &mut Context) -> u8;

    /// What reading the register does besides. [`Peripheral::forecast`] must say `None` while that matters.
    fn after_read(&mut self, _register: Self::Register, _chip: &mut Context) {}

    fn write(&mut self, register: Self::Register, write: Write, chip: &mut Context);

    /// The default suits a register that only an alarm, a pin or a write can change.
    fn forecast(&mut self, register: Self::Register, chip: &mut Context) -> Option<Forecast> {
        Some(Forecast::steady(self.peek(register, chip).into()))
    }

    /// Whether the write would change nothing.
    fn ignores(&self, _register: Self::Register, _write: Write) -> bool {
        false
    }

    /// The cycle given to [`Context::set_alarm`] has come.
    fn alarm(&mut self, _chip: &mut Context) {}

    /// The level, voltage or direction of a pin given to [`Context::listen`] may have changed.
    fn pin_changed(&mut self, _pin: Pin, _chip: &mut Context) {}

    /// The CPU is taking one of its interrupts, which clears most flags.
    fn acknowledge(&mut self, vector: Vector, chip: &mut Context) {
        chip.shared.interrupts.set_flag(vector, false);
    }

    fn notice(&mut self, _notice: Notice, _chip: &mut Context) {}
}

/// Something that one part of the chip tells all peripherals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notice {
    /// The chip has come out of reset.
    Started,
    /// The bits of `GTCCR`: the prescalers that are reset, and whether they are held so.
    PrescalersReset {
        bits: u8,
        held: bool,
    },
    /// The comparator's output, while it is the source of input captures.
    CaptureSource(Option<bool>),
    /// The pin that the ADC's multiplexer offers to the comparator.
    ComparatorInput(Option<Pin>),
    AdcTriggerChosen,
    AdcTriggered,
    Sleeping(SleepMode),
    ClockRateChanged,
    /// Some peripherals' clocks are about to stop or start.
    ClocksGating,
    /// Some peripherals' clocks have stopped or started.
    ClocksGated,
    Pll(PllClocks),
    /// Whether the USI counts Timer 0's matches.
    MatchesWanted(bool),
    Matched,
    ConsoleInput,
    /// `SPM` has begun to erase or write a page.
    PageStarted,
    /// Something outside has begun or ceased to look at a pin, or is about to read one.
    ObserversChanged,
}

/// The state that peripherals share.
pub(super) struct Shared {
    pub interrupts: Interrupts,
    pub ports: Ports,
    pub clock: Clock,
    pub power: Power,
    pub console: Console,
    pub timer_outputs: timer::Outputs,
    pub eeprom: Vec<u8>,
    pub self_programming: SelfProgramming,
    pub notices: VecDeque<Notice>,
    /// Cycles for which the CPU must halt after this instruction.
    pub stall: u64,
    pub unmodelled: BTreeSet<String>,
}

/// A peripheral's view of the chip during one call.
pub(super) struct Context<'a> {
    /// The cycles that this peripheral's clock has run, which stops in sleep and under `PRR`.
    pub now: u64,
    /// Whether that clock is running.
    pub runs: bool,
    /// The cycles that the system clock has run.
    pub system_cycle: u64,
    pub shared: &'a mut Shared,
    pub circuit: &'a mut Circuit,
    pub(super) alarm: &'a mut u64,
    pub(super) unit_mask: u32,
}

impl Context<'_> {
    /// Replaces the peripheral's one alarm. [`NEVER`] cancels it.
    #[inline]
    pub fn set_alarm(&mut self, cycle: u64) {
        *self.alarm = cycle;
    }

    pub fn time(&self) -> Time {
        self.shared.clock.time_of(self.system_cycle)
    }

    /// The cycle of `time` at the present clock rate, or now if that has passed. For a clock that never stops.
    pub fn cycle_at(&self, time: Time) -> u64 {
        self.now + self.shared.clock.cycle_at(time).saturating_sub(self.system_cycle)
    }

    pub fn listen(&mut self, pin: Pin, listens: bool) {
        if listens && self.shared.ports.listeners(pin) == 0 {
            self.shared.ports.publish(self.circuit);
        }
        let others = self.shared.ports.listeners(pin) & !self.unit_mask;
        self.shared.ports.set_listeners(pin, others | if listens { self.unit_mask } else { 0 });
    }

    #[inline]
    pub fn is_high(&self, pin: Pin) -> bool {
        self.shared.ports.is_high(pin)
    }

    pub fn signal(&self, pin: Pin) -> Signal {
        self.shared.ports.signal(pin, self.circuit)
    }

    /// Whether another peripheral follows the pin's edges.
    #[inline]
    pub fn is_overheard(&self, pin: Pin) -> bool {
        self.shared.ports.listeners(pin) & !self.unit_mask != 0
    }

    /// Brings the circuit's time and the pins up to date now, and not only once the peripheral has returned.
    #[inline]
    pub fn update_circuit(&mut self) {
        let time = self.time();
        self.circuit.advance(time);
        self.shared.ports.drive(self.circuit, self.system_cycle, time);
    }

    /// Shows a byte in the serial monitor.
    pub fn print(&mut self, byte: u8) {
        self.circuit.advance(self.time());
        self.circuit.print(byte);
    }

    pub fn announce(&mut self, notice: Notice) {
        self.shared.notices.push_back(notice);
    }
}

/// `mask` if `set`, else 0.
#[inline]
pub(super) fn bit_if(set: bool, mask: u8) -> u8 {
    if set { mask } else { 0 }
}

/// `byte` with the bits of `mask` set or cleared.
#[inline]
pub(super) fn with_bit(byte: u8, mask: u8, set: bool) -> u8 {
    byte & !mask | bit_if(set, mask)
}

/// `word` with its low byte, or with `number` 1 its high byte, replaced.
pub(super) fn with_byte(word: u16, number: u8, byte: u8) -> u16 {
    word & !(0xff << (8 * number)) | u16::from(byte) << (8 * number)
}

/// The four cycles after a "change enable" bit is written, in which a protected setting can be changed.
#[derive(Clone, Copy, Default)]
pub(super) struct TimedSequence {
    closes_at: u64,
}

impl TimedSequence {
    pub fn open(&mut self, now: u64) {
        self.closes_at = now + 4;
    }

    pub fn is_open(self, now: u64) -> bool {
        now < self.closes_at
    }

    /// Whether a write that ends at `now` was made while it was open.
    pub fn admits(self, now: u64) -> bool {
        now <= self.closes_at
    }

    /// Says whether it admits a write, and closes it.
    pub fn take(&mut self, now: u64) -> bool {
        std::mem::take(self).admits(now)
    }

    /// The forecast for a register that shows the "change enable" bit.
    pub fn forecast(self, now: u64, value: u8) -> Option<Forecast> {
        (!self.is_open(now)).then(|| Forecast::steady(value.into()))
    }
}
