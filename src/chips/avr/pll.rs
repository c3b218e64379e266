//! The PLL that clocks a high-speed timer, and on the ATmega32U4 the USB controller.

use mokxi_circuit::Time;
use mokxi_cpu::avr::Write;

use super::peripheral::{Context, NEVER, Notice, Peripheral, bit_if};

const PLOCK: u8 = 1 << 0;
const PLLE: u8 = 1 << 1;
const PCKE: u8 = 1 << 2;
const PINDIV: u8 = 1 << 4;
const LSM: u8 = 1 << 7;
const PDIV: u8 = 0x0f;
const PLLUSB: u8 = 1 << 6;
const LOCK_TIME: Time = Time::from_micros(100);
const MEGAHERTZ: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct PllClocks {
    /// `None` while the timer is on the system clock.
    pub timer_hertz: Option<u32>,
    pub drives_usb: bool,
}

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    PLLCSR,
    PLLFRQ,
}

pub(super) struct Pll {
    pllcsr: u8,
    /// The ATtiny's has none, and runs at 64 MHz.
    pllfrq: Option<u8>,
    is_locked: bool,
}

impl Pll {
    pub const FIXED: Pll = Pll { pllcsr: 0, pllfrq: None, is_locked: false };
    pub const ADJUSTABLE: Pll = Pll { pllfrq: Some(0b0100), ..Pll::FIXED };

    fn clocks(&self) -> PllClocks {
        let Some(pllfrq) = self.pllfrq else {
            let hertz = if self.pllcsr & LSM != 0 { 32 } else { 64 } * MEGAHERTZ;
            return PllClocks { timer_hertz: (self.pllcsr & PCKE != 0).then_some(hertz), drives_usb: false };
        };
        let hertz = if self.pllcsr & PLLE != 0 { 8 * (u32::from(pllfrq & PDIV) + 2) * MEGAHERTZ } else { 0 };
        // `PLLTM` divides by 1, 1.5 or 2.
        let plltm = u32::from(pllfrq >> 4 & 0b11);
        PllClocks {
            timer_hertz: (plltm != 0).then(|| 2 * hertz / (plltm + 1)),
            drives_usb: self.is_locked && hertz >> u32::from(pllfrq & PLLUSB != 0) == 48 * MEGAHERTZ,
        }
    }

    fn write_pllcsr(&mut self, value: u8, chip: &mut Context) {
        if value & PLLE == 0 {
            self.is_locked = false;
            chip.set_alarm(NEVER);
        } else if self.pllcsr & PLLE == 0 {
            chip.set_alarm(chip.cycle_at(chip.time() + LOCK_TIME));
        }
        self.pllcsr =
            value & (PLLE | if self.pllfrq.is_some() { PINDIV } else { LSM | bit_if(value & PLLE != 0, PCKE) });
    }
}

impl Peripheral for Pll {
    type Register = Register;

    fn peek(&mut self, register: Register, _chip: &mut Context) -> u8 {
        match register {
            Register::PLLCSR => self.pllcsr | bit_if(self.is_locked, PLOCK),
            Register::PLLFRQ => self.pllfrq.unwrap_or(0),
        }
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            Register::PLLCSR => self.write_pllcsr(write.ones, chip),
            Register::PLLFRQ => self.pllfrq = Some(write.ones),
        }
        chip.announce(Notice::Pll(self.clocks()));
    }

    fn alarm(&mut self, chip: &mut Context) {
        self.is_locked = true;
        chip.announce(Notice::Pll(self.clocks()));
    }
}
