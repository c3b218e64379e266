//! The universal serial interface: a shift register and a counter of clock edges, from which firmware makes SPI, I2C
//! or a UART.
//!
//! In two-wire mode a released line is pulled up, since diagrams omit the resistors.

use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, Notice, Peripheral, bit_if};
use super::ports::{self, Override, Owner, Pin};

const USITC: u8 = 1 << 0;
const USICLK: u8 = 1 << 1;
const USICS0: u8 = 1 << 2;
const USICS1: u8 = 1 << 3;
const USIWM0: u8 = 1 << 4;
const USIWM1: u8 = 1 << 5;
const USICNT: u8 = 0x0f;
const USIDC: u8 = 1 << 4;
const USIPF: u8 = 1 << 5;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    USICR,
    USISR,
    USIDR,
    USIBR,
}

pub(super) struct Wiring {
    /// Also `SDA`.
    pub di: Pin,
    pub data_out: Pin,
    /// Also `SCL`.
    pub usck: Pin,
    pub start: Vector,
    pub overflow: Vector,
}

pub(super) struct Usi {
    wiring: Wiring,
    usicr: u8,
    usidr: u8,
    usibr: u8,
    count: u8,
    has_stopped: bool,
    /// The top bit of `USIDR`, as the output latch has it.
    output: bool,
    /// The clock has fallen since the start condition, so the detector may hold it.
    holds_after_start: bool,
    /// `DI` and `USCK`.
    were_high: (bool, bool),
}

impl Usi {
    pub fn new(wiring: Wiring) -> Usi {
        let (usicr, usidr, usibr, count, has_stopped, output, holds_after_start, were_high) = Default::default();
        Usi { wiring, usicr, usidr, usibr, count, has_stopped, output, holds_after_start, were_high }
    }

    /// `USISIF` and `USIOIF`, at their bits in `USISR`. Their enable bits are at the same ones in `USICR`.
    fn flags(&self) -> [(u8, Vector); 2] {
        [(7, self.wiring.start), (6, self.wiring.overflow)]
    }

    fn is_two_wire(&self) -> bool {
        self.usicr & USIWM1 != 0
    }

    fn has_external_clock(&self) -> bool {
        self.usicr & USICS1 != 0
    }

    fn has_timer_clock(&self) -> bool {
        self.usicr & (USICS1 | USICS0) == USICS0
    }

    /// The level that the external clock has after the edge that shifts.
    fn shifts_at(&self) -> bool {
        self.usicr & USICS0 == 0
    }

    fn shift(&mut self, chip: &Context) {
        self.usidr = self.usidr << 1 | u8::from(chip.is_high(self.wiring.di));
    }

    fn count_edge(&mut self, chip: &mut Context) {
        self.count = (self.count + 1) & USICNT;
        if self.count == 0 {
            self.usibr = self.usidr;
            chip.shared.interrupts.set_flag(self.wiring.overflow, true);
        }
    }

    fn write_usicr(&mut self, value: u8, chip: &mut Context) {
        let Wiring { di, usck, .. } = self.wiring;
        let had_timer_clock = self.has_timer_clock();
        // With an external clock, `USICLK` is no strobe: it makes the counter count `USITC` instead.
        self.usicr = value & !USITC & !bit_if(value & USICS1 == 0, USICLK);
        chip.shared.interrupts.write_mask(&self.flags(), value);
        if self.has_timer_clock() != had_timer_clock {
            chip.announce(Notice::MatchesWanted(!had_timer_clock));
        }
        chip.listen(di, self.is_two_wire());
        chip.listen(usck, self.is_two_wire() || self.has_external_clock());
        self.were_high = (chip.is_high(di), chip.is_high(usck));
        if value & (USICS1 | USICS0 | USICLK) == USICLK {
            self.shift(chip);
            self.count_edge(chip);
        }
        if value & USITC != 0 {
            chip.shared.ports.write(usck.port(), ports::Register::PIN, Write { ones: usck.mask(), untouched: 0 });
            if self.usicr & USICLK != 0 {
                self.count_edge(chip);
            }
        }
    }

    fn clock_edge(&mut self, rose: bool, chip: &mut Context) {
        if self.has_external_clock() && rose == self.shifts_at() {
            self.shift(chip);
            // A strobe of `USITC` has counted this edge before it reached the pin.
            if self.usicr & USICLK != 0 && self.count == 0 {
                self.usibr = self.usidr;
            }
        }
        if self.has_external_clock() && self.usicr & USICLK == 0 {
            self.count_edge(chip);
            if !self.is_two_wire() {
                chip.shared.interrupts.set_flag(self.wiring.start, true);
            }
        }
    }

    fn drive_pins(&mut self, chip: &mut Context) {
        let (Wiring { di, data_out, usck, start, overflow }, shared) = (&self.wiring, &mut *chip.shared);
        // With an external clock, the output changes on the edge that does not shift.
        if !self.has_external_clock() || self.were_high.1 != self.shifts_at() {
            self.output = self.usidr >> 7 == 1;
        }
        self.holds_after_start &= shared.interrupts.flag(*start);
        let holds_clock = self.holds_after_start || self.usicr & USIWM0 != 0 && shared.interrupts.flag(*overflow);
        for (pin, pulls_low) in [(*di, !self.output), (*usck, holds_clock)] {
            let replacement = if self.is_two_wire() && pulls_low { Override::value(false) } else { Override::NONE };
            shared.ports.set_override(pin, Owner::Serial, replacement);
            shared.ports.set_open_drain(pin, self.is_two_wire());
        }
        let is_three_wire = self.usicr & (USIWM1 | USIWM0) == USIWM0;
        let replacement = if is_three_wire { Override::value(self.output) } else { Override::NONE };
        shared.ports.set_override(*data_out, Owner::Serial, replacement);
    }
}

impl Peripheral for Usi {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        match register {
            Register::USICR => self.usicr & !USICLK,
            Register::USISR => {
                let collides = self.is_two_wire() && (self.usidr >> 7 == 1) != chip.is_high(self.wiring.di);
                let flags = chip.shared.interrupts.read_flags(&self.flags());
                flags | bit_if(self.has_stopped, USIPF) | bit_if(collides, USIDC) | self.count
            }
            Register::USIDR => self.usidr,
            Register::USIBR => self.usibr,
        }
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            Register::USICR => self.write_usicr(write.over(self.usicr), chip),
            Register::USISR => {
                chip.shared.interrupts.clear_flags(&self.flags(), write.ones);
                self.has_stopped &= write.ones & USIPF == 0;
                self.count = write.over(self.count) & USICNT;
            }
            Register::USIDR => self.usidr = write.over(self.usidr),
            Register::USIBR => {}
        }
        self.drive_pins(chip);
    }

    /// The start detector needs no clock, so it can end any sleep.
    fn pin_changed(&mut self, _pin: Pin, chip: &mut Context) {
        let (data, clock) = (chip.is_high(self.wiring.di), chip.is_high(self.wiring.usck));
        let (data_before, clock_before) = std::mem::replace(&mut self.were_high, (data, clock));
        if clock != clock_before {
            self.holds_after_start |= !clock && self.is_two_wire();
            if chip.runs {
                self.clock_edge(clock, chip);
            }
        } else if clock && data != data_before && self.is_two_wire() {
            self.has_stopped |= data;
            chip.shared.interrupts.raise_all(if data { 0 } else { self.wiring.start.mask() });
        }
        self.drive_pins(chip);
    }

    /// Only firmware clears the flags.
    fn acknowledge(&mut self, _vector: Vector, _chip: &mut Context) {}

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        if notice == Notice::Matched && self.has_timer_clock() && chip.runs {
            self.shift(chip);
            self.count_edge(chip);
            self.drive_pins(chip);
        }
    }
}
