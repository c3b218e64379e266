//! The timers' outputs. Two may share a pin, which is then high if either is.

use crate::avr::Table;
use crate::avr::peripheral::Context;
use crate::avr::ports::{Override, Owner, Pin, Register};

/// One bit for each peripheral.
#[derive(Clone, Copy, Default)]
struct Drivers {
    connected: u32,
    high: u32,
}

pub(in crate::avr) struct Outputs {
    pins: Vec<Drivers>,
    /// While this pin's `PORTx` bit is 0, it is high only if both are.
    modulated_pin: Option<Pin>,
}

impl Outputs {
    pub fn new(table: &Table) -> Outputs {
        Outputs { pins: vec![Drivers::default(); table.pin_names.len()], modulated_pin: table.modulated_pin }
    }
}

/// `None` disconnects the calling timer from the pin.
#[inline]
pub(super) fn drive(pin: Pin, level: Option<bool>, chip: &mut Context) {
    let (outputs, ports, unit) = (&mut chip.shared.timer_outputs, &mut chip.shared.ports, chip.unit_mask);
    let drivers = &mut outputs.pins[usize::from(pin.0)];
    drivers.connected = drivers.connected & !unit | if level.is_some() { unit } else { 0 };
    drivers.high = drivers.high & !unit | if level == Some(true) { unit } else { 0 };
    let needs_all = outputs.modulated_pin == Some(pin) && ports.read(pin.port(), Register::PORT, 0) & pin.mask() == 0;
    let is_high = if needs_all { drivers.high == drivers.connected } else { drivers.high != 0 };
    ports.set_override(
        pin,
        Owner::Timer,
        if drivers.connected == 0 { Override::NONE } else { Override::value(is_high) },
    );
}
