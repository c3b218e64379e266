//! Firmware, checked against a chip and laid out in its memories.

use std::sync::Arc;

use mokxi_circuit::Circuit;
use mokxi_cpu::avr::{Avr, Instruction};
use mokxi_cpu::{Engine, Isa, Program};
use mokxi_firmware::{Architecture, Firmware};

use super::Table;
use super::chip::AvrChip;
use super::startup::Startup;
use crate::{Chip, Image, Model, Socket};

/// Where the toolchain puts the other memories in its one address space. Fuses and lock bits follow the EEPROM.
const DATA_BASE: usize = 0x80_0000;
const EEPROM: std::ops::Range<usize> = 0x81_0000..0x82_0000;

pub(super) struct AvrImage {
    pub table: &'static Table,
    pub program: Arc<Program<Avr>>,
    pub eeprom: Vec<u8>,
}

impl Image for AvrImage {
    fn power_on(&self, socket: Socket, circuit: &mut Circuit, engine: Engine) -> Box<dyn Chip> {
        Box::new(AvrChip::new(self, socket, circuit, engine))
    }
}

impl Model for Table {
    fn name(&self) -> &'static str {
        self.name
    }

    fn pin_names(&self) -> &'static [&'static str] {
        self.pin_names
    }

    fn serial_pins(&self) -> &'static [[u8; 2]] {
        self.serial_pins
    }

    fn load(&'static self, firmware: &Firmware) -> Result<Box<dyn Image>, String> {
        let wrong_chip = |other: &str| Err(format!("it was built for {other}, not for the board's {}", self.name));
        if let Some(architecture) = firmware.architecture.filter(|&architecture| architecture != Architecture::Avr) {
            return wrong_chip(&architecture.to_string());
        }
        // The plain and the picoPower version of a chip run the same code.
        let same = |device: &str| device.trim_end_matches('p').eq_ignore_ascii_case(self.name.trim_end_matches('P'));
        if let Some(device) = firmware.device.as_deref().filter(|device| !same(device)) {
            return wrong_chip(&format!("the {device}"));
        }
        let (mut flash, mut eeprom) = (vec![0xff; self.flash_bytes], vec![0xff; self.eeprom_bytes]);
        for segment in &firmware.segments {
            let (memory, name, start) = match segment.address as usize {
                address if EEPROM.contains(&address) => (&mut eeprom, "EEPROM", address - EEPROM.start),
                address if (DATA_BASE..EEPROM.end + 0x4_0000).contains(&address) => continue,
                address => (&mut flash, "flash", address),
            };
            let (end, size) = (start + segment.data.len(), memory.len());
            let too_big =
                || format!("it reaches address {end:#x}, but the {}'s {name} has only {size} bytes", self.name);
            memory.get_mut(start..end).ok_or_else(too_big)?.copy_from_slice(&segment.data);
        }
        let mut isa = Avr { variant: self.variant, sram: self.sram.clone(), stack_floor: self.sram.start };
        let startup = Startup::read(&isa, &flash);
        // The linker's `_end` is where the variables end.
        let end = firmware.symbol("_end").and_then(|end| end.checked_sub(DATA_BASE as u32));
        let end = end.or_else(|| startup.end_of_variables(self.sram.start));
        isa.stack_floor = end.filter(|end| self.sram.contains(end)).unwrap_or(self.sram.start);
        // A HEX file does not name its chip.
        if let Some(top) = startup.initial_stack().filter(|&top| is_another_chips_ramend(top, self, &isa, &flash)) {
            return wrong_chip(&format!("a chip whose SRAM ends at {top:#x}"));
        }
        let breakpoints = [0].into_iter().chain(firmware.symbol("abort").map(|address| address / 2)).collect();
        Ok(Box::new(AvrImage {
            table: self,
            program: Arc::new(Program::new(isa, flash.into()).with_breakpoints(breakpoints)),
            eeprom,
        }))
    }
}

/// A stack that was moved down on purpose is fine, but a smaller chip has fewer vectors too. Chips with no extended
/// I/O end their SRAM at 0x..5f.
fn is_another_chips_ramend(top: u32, table: &Table, isa: &Avr, flash: &[u8]) -> bool {
    let is_jump = |vector| {
        matches!(isa.decode(flash, vector * table.vector_words).instruction, Instruction::Jmp(_) | Instruction::Rjmp(_))
    };
    top >= table.sram.end
        || top % 0x100 == 0x5f && table.sram.end % 0x100 != 0x60
        || top + 1 != table.sram.end && !(0..table.vector_count).all(is_jump)
}
