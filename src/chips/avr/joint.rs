//! Registers whose bits belong to several peripherals, as the ATtiny's `TIMSK` and `MCUCR` do.

use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::bus::Attached;

/// Each bit of a peripheral's own register, with its place in the chip's.
pub(super) type Wires = &'static [(u8, u8)];

/// One peripheral's share of a register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub unit: u8,
    pub register: u8,
    pub wires: Wires,
}

impl Field {
    fn placed(self, own: u8) -> u8 {
        self.wires.iter().fold(0, |value, &(from, to)| value | (own >> from & 1) << to)
    }

    fn own(self, placed: u8) -> u8 {
        self.wires.iter().fold(0, |value, &(to, from)| value | (placed >> from & 1) << to)
    }
}

impl Attached<'_> {
    fn field(&self, joint: u8, index: usize) -> Option<Field> {
        self.io.layout.joints[usize::from(joint)].get(index).copied()
    }

    #[inline(never)]
    pub fn load_from_joint(&mut self, joint: u8, cycle: u64) -> u8 {
        let read =
            |index| self.field(joint, index).map(|it| it.placed(self.load_from_unit(it.unit, it.register, cycle)));
        (0..).map_while(read).fold(0, |value, bits| value | bits)
    }

    #[inline(never)]
    pub fn store_to_joint(&mut self, joint: u8, write: Write, cycle: u64) {
        for index in 0.. {
            let Some(field) = self.field(joint, index) else { break };
            let write = Write { ones: field.own(write.ones), untouched: field.own(write.untouched) };
            self.store_to_unit(field.unit, field.register, write, cycle);
        }
    }

    /// No counter shares its register, so there is no ramp.
    pub fn forecast_of_joint(&mut self, joint: u8, cycle: u64) -> Option<Forecast> {
        let mut whole = Forecast::steady(0);
        for index in 0.. {
            let Some(field) = self.field(joint, index) else { break };
            let part = self.forecast_of_unit(field.unit, field.register, cycle)?;
            whole.value |= u32::from(field.placed(part.value as u8));
            whole.until = whole.until.min(part.until);
        }
        Some(whole)
    }
}
