//! The control registers of the ATmega32U4's Timer 4.

use super::high_speed::{Controls, Output, Settings, Strobes, dead_clocks};

const FOC4A: u8 = 1 << 3;
const FOC4B: u8 = 1 << 2;
const PWM4A: u8 = 1 << 1;
const PWM4B: u8 = 1 << 0;
const PWM4X: u8 = 1 << 7;
const PSR4: u8 = 1 << 6;
const FOC4D: u8 = 1 << 1;
const PWM4D: u8 = 1 << 0;
const FPEN4: u8 = 1 << 6;
const FPF4: u8 = 1 << 2;
const WGM41: u8 = 1 << 1;
const WGM40: u8 = 1 << 0;
const TLOCK4: u8 = 1 << 7;
const ENHC4: u8 = 1 << 6;
/// `COM4A` and `COM4B`, which `TCCR4A` and `TCCR4C` both show.
const SHADOWED: u8 = 0xf0;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(in crate::avr) enum Control {
    TCCR4A,
    TCCR4B,
    TCCR4C,
    TCCR4D,
    TCCR4E,
    DT4,
}
use Control::*;

#[derive(Default)]
pub(in crate::avr) struct Timer4([u8; 6]);

impl Timer4 {
    fn has(&self, register: Control, bit: u8) -> bool {
        self.read(register) & bit != 0
    }
}

impl Controls for Timer4 {
    type Register = Control;

    const MAX: u16 = 0x3ff;
    const LOWEST_TOP: u16 = 3;
    const OVERFLOWS_AT_TOP: bool = true;
    const PULSES_AT_ZERO: bool = true;

    fn read(&self, register: Control) -> u8 {
        self.0[register as usize]
    }

    fn write(&mut self, register: Control, value: u8) -> Strobes {
        self.0[register as usize] = value;
        if let TCCR4A | TCCR4C = register {
            for shadow in [TCCR4A, TCCR4C] {
                self.0[shadow as usize] = self.read(shadow) & !SHADOWED | value & SHADOWED;
            }
        }
        let mut take = |register: Control, bit: u8| {
            let is_set = self.has(register, bit);
            self.0[register as usize] &= !bit;
            is_set
        };
        take(TCCR4D, FPF4);
        Strobes {
            forced: [take(TCCR4A, FOC4A), take(TCCR4A, FOC4B), take(TCCR4C, FOC4D)],
            resets_prescaler: take(TCCR4B, PSR4),
        }
    }

    fn settings(&self) -> Settings {
        let output = |control, com_at: u8, pwm| Output {
            com: self.read(control) >> com_at & 0b11,
            is_pwm: self.has(control, pwm),
            dead_clocks: dead_clocks(self.read(DT4), self.read(TCCR4B) >> 4 & 0b11),
        };
        let lacking = [
            (TCCR4D, WGM41, "Timer 4's PWM6 modes"),
            (TCCR4D, FPEN4, "Timer 4's fault protection"),
            (TCCR4E, ENHC4, "Timer 4's enhanced compare mode"),
        ];
        Settings {
            cs: self.read(TCCR4B) & 0x0f,
            clears_at_top: true,
            is_dual_slope: self.has(TCCR4D, WGM40),
            inverts_pwm: self.has(TCCR4B, PWM4X),
            is_locked: self.has(TCCR4E, TLOCK4),
            outputs: [output(TCCR4A, 6, PWM4A), output(TCCR4A, 4, PWM4B), output(TCCR4C, 2, PWM4D)],
            lacking: lacking.into_iter().find(|&(register, bit, _)| self.has(register, bit)).map(|(.., name)| name),
        }
    }
}
