//! Registers of a feature that the model lacks. They read as 0, and a run reports a write of anything else.

use mokxi_cpu::avr::Write;

use super::peripheral::{Context, Peripheral};

pub(super) struct Unmodelled;

impl Peripheral for Unmodelled {
    /// What the report calls the feature.
    type Register = &'static str;

    fn peek(&mut self, _feature: &str, _chip: &mut Context) -> u8 {
        0
    }

    fn write(&mut self, feature: &str, write: Write, chip: &mut Context) {
        if write.ones != 0 {
            chip.shared.unmodelled.insert(feature.into());
        }
    }
}
