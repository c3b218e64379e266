//! The FT6206 capacitive touch controller, on a panel of 240×320.

use mokxi_circuit::Time;

use crate::register_pointer::RegisterPointer;
use crate::{Control, Values};

/// Firmware maps from 0 to the panel's full size, so that is in range too.
pub const CONTROLS: &[Control] = &[
    Control::new(&["touchX"], Values::number(0.0..=240.0, ""), "where the finger is, across"),
    Control::new(&["touchY"], Values::number(0.0..=320.0, ""), "where the finger is, along"),
    Control::new(&["touched"], Values::Flag, "whether the finger is down"),
    Control::new(&["tap"], Values::number(0.0..=f64::INFINITY, "s"), "puts the finger down for this long"),
];

const ADDRESS: u8 = 0x38;

const TD_STATUS: usize = 0x02;
const P1_XH: usize = 0x03;
const P2_XH: usize = 0x09;
const P2_MISC: usize = 0x0e;
const TH_GROUP: usize = 0x80;
const CTRL: usize = 0x86;
const TIMEENTERMONITOR: usize = 0x87;
const PERIODMONITOR: usize = 0x89;
const CIPHER: usize = 0xa3;
const G_MODE: usize = 0xa4;
const FOCALTECH_ID: usize = 0xa8;

/// Event flags, in the top bits of `P1_XH`.
const PRESS_DOWN: u8 = 0x00;
const LIFT_UP: u8 = 0x40;
const CONTACT: u8 = 0x80;

/// A touch is new for one scan of the panel.
const SCAN: Time = Time::from_millis(16);

#[derive(Clone)]
pub struct Ft6206 {
    point: [u16; 2],
    pressed_at: Time,
    released_at: Time,
    registers: [u8; 256],
    pointer: RegisterPointer,
}

impl Default for Ft6206 {
    fn default() -> Ft6206 {
        let mut registers = [0; 256];
        registers[P2_XH..=P2_MISC].fill(0xff);
        for (register, value) in
            [(CTRL, 1), (TIMEENTERMONITOR, 0x0a), (PERIODMONITOR, 0x28), (CIPHER, 6), (G_MODE, 1), (FOCALTECH_ID, 0x11)]
        {
            registers[register] = value;
        }
        let (point, pressed_at, released_at) = Default::default();
        Ft6206 { point, pressed_at, released_at, registers, pointer: RegisterPointer::new(registers.len()) }
    }
}

impl Ft6206 {
    pub fn set(&mut self, control: &str, value: f64, now: Time) {
        match control {
            "touchX" => self.point[0] = value.round() as u16,
            "touchY" => self.point[1] = value.round() as u16,
            "touched" => self.hold(if value == 0.0 { Time::ZERO } else { Time::NEVER }, now),
            "tap" => self.hold(Time::from_secs_f64(value), now),
            _ => unreachable!(),
        }
    }

    fn hold(&mut self, duration: Time, now: Time) {
        if now >= self.released_at {
            self.pressed_at = now;
        }
        self.released_at = now + duration;
    }

    /// Returns whether it is addressed. One transfer sees one state of the finger.
    pub fn start(&mut self, address: u8, now: Time) -> bool {
        let is_down = now < self.released_at;
        let event = match is_down {
            true if now - self.pressed_at < SCAN => PRESS_DOWN,
            true => CONTACT,
            false => LIFT_UP,
        };
        let [[x_high, x_low], [y_high, y_low]] = self.point.map(u16::to_be_bytes);
        self.registers[TD_STATUS] = is_down.into();
        self.registers[P1_XH..][..4].copy_from_slice(&[event | x_high, x_low, y_high, y_low]);
        self.pointer.await_number();
        address == ADDRESS
    }

    pub fn write(&mut self, byte: u8) {
        let Some(register) = self.pointer.write(byte) else { return };
        if register >= TH_GROUP && register != CIPHER && register != FOCALTECH_ID {
            self.registers[register] = byte;
        }
    }

    pub fn read(&mut self) -> u8 {
        self.registers[self.pointer.advance()]
    }
}
