//! The two registers through which Wokwi's TinyDebug library reaches the serial monitor. A real ATtiny has none.

use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::peripheral::{Context, Peripheral};

const TDEN: u8 = 1 << 0;
/// A read of `TDDR` leaves the byte there.
const TDPEEK: u8 = 1 << 1;

#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    TDDR,
    /// Its high half counts the bytes that wait.
    TDCR,
}

#[derive(Default)]
pub(super) struct TinyDebug {
    tdcr: u8,
}

impl Peripheral for TinyDebug {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        let input = &chip.shared.console.input;
        match register {
            Register::TDDR => input.front().copied().unwrap_or(0),
            Register::TDCR => self.tdcr | (input.len().min(15) as u8) << 4,
        }
    }

    fn after_read(&mut self, register: Register, chip: &mut Context) {
        if register == Register::TDDR && self.tdcr & TDPEEK == 0 {
            chip.shared.console.input.pop_front();
        }
    }

    fn forecast(&mut self, register: Register, chip: &mut Context) -> Option<Forecast> {
        (register == Register::TDCR).then(|| Forecast::steady(self.peek(register, chip).into()))
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            // It prints even while the monitor is wired to a pin.
            Register::TDDR if self.tdcr & TDEN != 0 => chip.print(write.ones),
            Register::TDDR => {}
            Register::TDCR => self.tdcr = write.over(self.tdcr) & (TDEN | TDPEEK),
        }
    }
}
