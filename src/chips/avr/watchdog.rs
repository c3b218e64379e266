//! The watchdog timer, on its own 128 kHz oscillator.
//!
//! On a bare chip it stays on after the reset that it caused. Here it starts off, as a board's bootloader leaves it.
//! The bootloader also frees `WDE` from `WDRF`, which is kept here only for firmware to read.

use mokxi_circuit::Time;
use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, NEVER, Notice, Peripheral, TimedSequence, bit_if};
use crate::ResetCause;

const WDIF: u8 = 1 << 7;
const WDIE: u8 = 1 << 6;
const WDP3: u8 = 1 << 5;
const WDCE: u8 = 1 << 4;
const WDE: u8 = 1 << 3;
const WDP: u8 = WDP3 | 0b111;

/// Its one register is `WDTCSR`.
pub(super) struct Watchdog {
    vector: Vector,
    wdtcsr: u8,
    change: TimedSequence,
    /// The bits that need no timed sequence.
    unprotected: u8,
}

impl Watchdog {
    pub fn new(vector: Vector) -> Watchdog {
        Watchdog { vector, wdtcsr: 0, change: TimedSequence::default(), unprotected: WDIE }
    }

    /// As the ATtiny has it: the time-out can be changed at any time.
    pub fn at_safety_level_1(vector: Vector) -> Watchdog {
        Watchdog { unprotected: WDIE | WDP, ..Watchdog::new(vector) }
    }

    fn runs(&self) -> bool {
        self.wdtcsr & (WDE | WDIE) != 0
    }

    /// `WDR` only notes its time, so the alarm may come early and find that there is more to wait.
    fn expiry(&self, chip: &Context) -> u64 {
        let prescaler = (self.wdtcsr & 0b111 | (self.wdtcsr & WDP3) >> 2).min(9);
        chip.cycle_at(chip.shared.power.watchdog_fed_at + Time::from_millis(16 << prescaler))
    }

    fn schedule(&self, chip: &mut Context) {
        chip.shared.power.watchdog_resets = self.wdtcsr & WDE != 0;
        chip.set_alarm(if self.runs() { self.expiry(chip) } else { NEVER });
    }

    fn restart(chip: &mut Context) {
        chip.shared.power.watchdog_fed_at = chip.time();
    }
}

impl Peripheral for Watchdog {
    type Register = ();

    fn peek(&mut self, (): (), chip: &mut Context) -> u8 {
        self.wdtcsr
            | bit_if(chip.shared.interrupts.flag(self.vector), WDIF)
            | bit_if(self.change.is_open(chip.now), WDCE)
    }

    fn forecast(&mut self, (): (), chip: &mut Context) -> Option<Forecast> {
        self.change.forecast(chip.now, self.peek((), chip))
    }

    fn write(&mut self, (): (), write: Write, chip: &mut Context) {
        let value = write.ones;
        if !self.runs() {
            Watchdog::restart(chip);
        }
        let protected = if self.change.take(chip.now) && value & WDCE == 0 { value } else { self.wdtcsr | value & WDE };
        self.wdtcsr = value & self.unprotected | protected & (WDP | WDE) & !self.unprotected;
        if value & (WDCE | WDE) == WDCE | WDE {
            self.change.open(chip.now);
        }
        chip.shared.interrupts.clear_flags(&[(7, self.vector)], value);
        chip.shared.interrupts.enable(self.vector, value & WDIE != 0);
        self.schedule(chip);
    }

    fn alarm(&mut self, chip: &mut Context) {
        if self.expiry(chip) == chip.now {
            // In both modes at once, a time-out resets if the one before it has not been served.
            if self.wdtcsr & WDE != 0 && (self.wdtcsr & WDIE == 0 || chip.shared.interrupts.flag(self.vector)) {
                return chip.shared.power.request_reset(ResetCause::Watchdog);
            }
            chip.shared.interrupts.set_flag(self.vector, true);
            Watchdog::restart(chip);
        }
        self.schedule(chip);
    }

    fn acknowledge(&mut self, vector: Vector, chip: &mut Context) {
        chip.shared.interrupts.set_flag(vector, false);
        if self.wdtcsr & WDE != 0 {
            self.wdtcsr &= !WDIE;
            chip.shared.interrupts.enable(vector, false);
        }
    }

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        if notice == Notice::ClockRateChanged {
            self.schedule(chip);
        }
    }
}
