//! The control registers of the ATtiny85's Timer 1.

use super::high_speed::{Controls, Output, Settings, Strobes, dead_clocks};

const CTC1: u8 = 1 << 7;
/// `PWM1A` in `TCCR1` and `PWM1B` in `GTCCR`. Each has its `COM1x` bits below it.
const PWM1X: u8 = 1 << 6;
const FOC1B: u8 = 1 << 3;
const FOC1A: u8 = 1 << 2;
const PSR1: u8 = 1 << 1;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(in crate::avr) enum Control {
    TCCR1,
    GTCCR,
    DTPS1,
    DT1A,
    DT1B,
}
use Control::*;

#[derive(Default)]
pub(in crate::avr) struct TinyTimer1([u8; 5]);

impl Controls for TinyTimer1 {
    type Register = Control;

    const MAX: u16 = 0xff;
    const LOWEST_TOP: u16 = 0;
    const OVERFLOWS_AT_TOP: bool = false;
    const PULSES_AT_ZERO: bool = false;

    fn read(&self, register: Control) -> u8 {
        self.0[register as usize]
    }

    fn write(&mut self, register: Control, value: u8) -> Strobes {
        let (kept, strobes) = match register {
            GTCCR => (0x70, value),
            DTPS1 => (0b11, 0),
            TCCR1 | DT1A | DT1B => (0xff, 0),
        };
        self.0[register as usize] = value & kept;
        Strobes { forced: [strobes & FOC1A != 0, strobes & FOC1B != 0, false], resets_prescaler: strobes & PSR1 != 0 }
    }

    fn settings(&self) -> Settings {
        let output = |control, dead_time| Output {
            com: self.read(control) >> 4 & 0b11,
            is_pwm: self.read(control) & PWM1X != 0,
            dead_clocks: dead_clocks(self.read(dead_time), self.read(DTPS1)),
        };
        Settings {
            cs: self.read(TCCR1) & 0x0f,
            clears_at_top: self.read(TCCR1) & CTC1 != 0,
            outputs: [output(TCCR1, DT1A), output(GTCCR, DT1B), Output::default()],
            ..Settings::default()
        }
    }
}
