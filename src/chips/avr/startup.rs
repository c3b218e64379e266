//! What avr-gcc's start-up code says about firmware that has no symbols.

use mokxi_cpu::avr::{Avr, Instruction, Instruction::*, SPH, Variant};
use mokxi_cpu::{Isa, Slot};

/// The runtime's own code is half as long. The rest is room for what firmware adds in its `.init` sections.
const STARTUP_INSTRUCTIONS: usize = 100;

pub(super) struct Startup(Vec<Instruction>);

impl Startup {
    /// Reads on from where the reset vector leads.
    pub fn read(isa: &Avr, flash: &[u8]) -> Startup {
        // The code may be another chip's, and this variant has every instruction.
        let isa = Avr { variant: Variant::LargeMega, ..isa.clone() };
        let mut pc = match isa.decode(flash, 0).instruction {
            Jmp(target) => target.into(),
            Rjmp(offset) => 1u32.wrapping_add_signed(offset.into()) % (flash.len() as u32 / 2),
            _ => 0,
        };
        let next = || {
            let decoded = isa.decode(flash, pc);
            pc += u32::from(decoded.length);
            decoded.instruction
        };
        Startup(std::iter::repeat_with(next).take(STARTUP_INSTRUCTIONS).collect())
    }

    /// The runtime's first act is to load the stack pointer with `RAMEND`.
    pub fn initial_stack(&self) -> Option<u32> {
        self.0[..8].windows(3).find_map(|code| match *code {
            [Ldi(Slot(28), low), Ldi(Slot(29), high), Out(to, Slot(29))] if u32::from(to) == SPH => {
                Some(join(low, high))
            }
            _ => None,
        })
    }

    /// The end of `.bss` or, without one, of `.data`, from the loops that fill them. `.noinit` does not show.
    pub fn end_of_variables(&self, sram_start: u32) -> Option<u32> {
        let data_end = self.find_loop(sram_start, |body| match body {
            [Ldi(Slot(30), _), Ldi(Slot(31), _), Rjmp(2), Lpm { .. }, St { r: Slot(0), .. }, ..] => Some(5),
            [Ldi(..), Ldi(..), Ldi(..), SetExtension(..), Rjmp(2), Elpm { .. }, St { r: Slot(0), .. }, ..] => Some(7),
            _ => None,
        });
        let bss_end = self.find_loop(data_end.unwrap_or(sram_start), |body| {
            matches!(body, [Rjmp(1), St { r: Slot(1), .. }, ..]).then_some(2)
        });
        bss_end.or(data_end)
    }

    /// Where a loop that steps X from `start` ends. `body_length` knows what stands between loading and comparing X.
    fn find_loop(&self, start: u32, body_length: impl Fn(&[Instruction]) -> Option<usize>) -> Option<u32> {
        (0..self.0.len()).find_map(|index| {
            let [Ldi(limit, end_high), Ldi(Slot(26), low), Ldi(Slot(27), high), ref body @ ..] = self.0[index..] else {
                return None;
            };
            let [Cpi(Slot(26), end_low), Cpc(Slot(27), other), ..] = body[body_length(body)?..] else { return None };
            (join(low, high) == start && other == limit).then(|| join(end_low, end_high))
        })
    }
}

fn join(low: u8, high: u8) -> u32 {
    u16::from_le_bytes([low, high]).into()
}
