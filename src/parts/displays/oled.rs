//! The I2C protocol that monochrome OLED controllers share, and the settings that they have alike.

use mokxi_circuit::{Circuit, Context, Device, DeviceId, I2c, Time};

use super::graphic::count_lit;
use crate::{Attribute, Probe, Screen, Values};

pub const COLUMNS: usize = 128;

pub const ADDRESS: Attribute =
    Attribute::new(&["i2cAddress", "i2c-address", "address"], Values::whole(0..=127), "0x3c", "its I2C address");
pub const CONTRAST: Probe = Probe::new("contrast", Values::whole(0..=255), "the contrast that the firmware has set");

/// In a control byte: another control byte follows the next byte.
const CO: u8 = 0x80;
/// In a control byte: what follows is for the RAM.
const DC: u8 = 0x40;
/// In the status byte.
const DISPLAY_OFF: u8 = 0x40;

/// What differs between controllers.
pub trait Controller: Clone + Default + Send + Sync + 'static {
    fn parameter_count(command: u8) -> usize;

    /// A command that is not one of the [`Settings`], with all its parameters.
    fn execute(&mut self, command: &[u8], now: Time);

    fn write(&mut self, byte: u8, settings: &Settings);

    fn screen(&self, settings: &Settings, now: Time) -> Screen;
}

#[derive(Clone, Default)]
pub struct Settings {
    is_on: bool,
    is_inverted: bool,
    is_all_lit: bool,
    contrast: u8,
    pub remaps_segments: bool,
    pub reverses_scan: bool,
}

impl Settings {
    pub fn lights(&self, bit: bool) -> bool {
        self.is_on && (self.is_all_lit || bit != self.is_inverted)
    }
}

#[derive(Clone)]
pub struct Oled<C> {
    controller: C,
    settings: Settings,
    address: u8,
    /// The control byte that applies to the next byte, unless that is one itself.
    control: Option<u8>,
    /// A command whose parameters have not all come. They may come in later transfers.
    command: Vec<u8>,
}

impl<C: Controller> Oled<C> {
    pub fn new(address: u8) -> Oled<C> {
        let settings = Settings { contrast: 0x7f, ..Settings::default() };
        Oled { controller: C::default(), settings, address, control: None, command: Vec::new() }
    }

    pub fn screen_of(circuit: &Circuit, device: DeviceId) -> Screen {
        circuit.device::<Self>(device).screen(circuit.now())
    }

    pub fn screen(&self, now: Time) -> Screen {
        self.controller.screen(&self.settings, now)
    }

    #[inline]
    pub fn take(&mut self, byte: u8, is_data: bool, now: Time) {
        if is_data {
            return self.controller.write(byte, &self.settings);
        }
        self.command.push(byte);
        if self.command.len() <= C::parameter_count(self.command[0]) {
            return;
        }
        let (settings, is_odd) = (&mut self.settings, byte & 1 == 1);
        match self.command[0] {
            0x81 => settings.contrast = byte,
            0xa0 | 0xa1 => settings.remaps_segments = is_odd,
            0xa4 | 0xa5 => settings.is_all_lit = is_odd,
            0xa6 | 0xa7 => settings.is_inverted = is_odd,
            0xae | 0xaf => settings.is_on = is_odd,
            0xc0..=0xcf => settings.reverses_scan = byte & 0x08 != 0,
            _ => self.controller.execute(&self.command, now),
        }
        self.command.clear();
    }
}

/// The column address after one of the commands that set its low or high half.
pub fn with_nibble(column: usize, command: u8) -> usize {
    let nibble = usize::from(command & 0x0f);
    if command < 0x10 { column & 0x70 | nibble } else { (nibble << 4 | column & 0x0f) % COLUMNS }
}

impl<C: Controller> Device for Oled<C> {
    fn read(&self, probe: &str, now: Time) -> f64 {
        match probe {
            "lit" => count_lit(&self.screen(now)),
            "on" => self.settings.is_on.into(),
            "contrast" => self.settings.contrast.into(),
            _ => unreachable!(),
        }
    }
}

impl<C: Controller> I2c for Oled<C> {
    fn start(&mut self, address: u8, _reads: bool, _circuit: &mut Context) -> bool {
        self.control = None;
        address == self.address
    }

    fn write(&mut self, byte: u8, circuit: &mut Context) -> bool {
        match self.control {
            None => self.control = Some(byte),
            Some(control) => {
                self.control = self.control.filter(|_| control & CO == 0);
                self.take(byte, control & DC != 0, circuit.now);
            }
        }
        true
    }

    fn read(&mut self, _circuit: &mut Context) -> u8 {
        if self.settings.is_on { 0 } else { DISPLAY_OFF }
    }
}
