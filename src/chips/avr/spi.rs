//! The serial peripheral interface, as master and as slave, edge by edge on its pins.
//!
//! Where only parts would see a master's edges, they get each byte whole, at its end.

use mokxi_circuit::{Level, SpiBus};
use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, NEVER, Notice, Peripheral, bit_if};
use super::ports::{Override, Owner, Pin};

const SPIE: u8 = 1 << 7;
const SPE: u8 = 1 << 6;
const DORD: u8 = 1 << 5;
const MSTR: u8 = 1 << 4;
const CPOL: u8 = 1 << 3;
const CPHA: u8 = 1 << 2;
const SPR: u8 = 0b11;
const SPIF: u8 = 1 << 7;
const WCOL: u8 = 1 << 6;
const SPI2X: u8 = 1 << 0;

/// Exchanges one byte over 16 clock edges.
#[derive(Clone, Copy)]
pub(super) struct Shifter {
    /// With the next bit to send at the top.
    bits: u8,
    lsb_first: bool,
    samples_on_trailing_edge: bool,
    edges: u8,
    pub output: bool,
}

impl Shifter {
    /// `output` is the line's level, which stays until the first edge if the first edge does not sample.
    pub fn new(byte: u8, lsb_first: bool, samples_on_trailing_edge: bool, output: bool) -> Shifter {
        let bits = if lsb_first { byte.reverse_bits() } else { byte };
        let output = if samples_on_trailing_edge { output } else { bits >> 7 == 1 };
        Shifter { bits, lsb_first, samples_on_trailing_edge, edges: 0, output }
    }

    /// Returns the received byte at the last edge.
    pub fn edge(&mut self, input: bool) -> Option<u8> {
        self.edges += 1;
        if self.edges.is_multiple_of(2) == self.samples_on_trailing_edge {
            self.bits = self.bits << 1 | u8::from(input);
        } else if self.edges < 16 {
            self.output = self.bits >> 7 == 1;
        }
        (self.edges == 16).then(|| self.byte())
    }

    fn byte(&self) -> u8 {
        if self.lsb_first { self.bits.reverse_bits() } else { self.bits }
    }

    fn has_all_bits(&self) -> bool {
        self.edges >= 15 + u8::from(self.samples_on_trailing_edge)
    }
}

#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    SPCR,
    SPSR,
    SPDR,
}

pub(super) struct Wiring {
    pub ss: Pin,
    pub mosi: Pin,
    pub miso: Pin,
    pub sck: Pin,
    pub vector: Vector,
}

pub(super) struct Spi {
    wiring: Wiring,
    spcr: u8,
    spsr: u8,
    received: u8,
    shifter: Shifter,
    is_clocking: bool,
    /// The bus, if nothing would see its edges, and if the present byte is sent without them.
    private_bus: Option<SpiBus>,
    whole_byte: Option<SpiBus>,
    sck_was_active: bool,
    /// `SPSR` has been read with these flags set, so an access of `SPDR` clears them.
    seen_flags: u8,
}

impl Spi {
    pub fn new(wiring: Wiring) -> Spi {
        let shifter = Shifter::new(0, false, false, false);
        Spi {
            wiring,
            spcr: 0,
            spsr: 0,
            received: 0,
            shifter,
            is_clocking: false,
            private_bus: None,
            whole_byte: None,
            sck_was_active: false,
            seen_flags: 0,
        }
    }

    fn is(&self, role: u8) -> bool {
        self.spcr & (SPE | MSTR) == role
    }

    fn load(&mut self, byte: u8) {
        self.shifter = Shifter::new(byte, self.spcr & DORD != 0, self.spcr & CPHA != 0, self.shifter.output);
    }

    fn await_edges(&self, edges: u64, chip: &mut Context) {
        let period = [4, 16, 64, 128][usize::from(self.spcr & SPR)] >> (self.spsr & SPI2X);
        chip.set_alarm(chip.now + edges * period / 2);
    }

    fn find_private_bus(&mut self, chip: &Context) {
        let Wiring { sck, mosi, miso, .. } = self.wiring;
        let samples_on_rising_edge = (self.spcr & CPOL != 0) == (self.spcr & CPHA != 0);
        let pins = [sck, mosi, miso].map(|pin| chip.shared.ports.pin_id(pin));
        self.private_bus = self.is(SPE | MSTR).then(|| chip.circuit.spi_bus(pins, samples_on_rising_edge)).flatten();
    }

    fn start_byte(&mut self, chip: &mut Context) {
        let Wiring { sck, mosi, miso, .. } = self.wiring;
        let is_driven = chip.shared.ports.is_output(sck) && chip.shared.ports.is_output(mosi);
        let is_overheard = chip.is_overheard(sck) || chip.is_overheard(mosi) || chip.is_overheard(miso);
        self.whole_byte =
            self.private_bus.filter(|&bus| is_driven && !is_overheard && chip.circuit.is_between_bytes(bus));
        self.await_edges(if self.whole_byte.is_some() { 16 } else { 1 }, chip);
    }

    /// `MOSI` stays as it was.
    fn clock_whole_byte(&mut self, bus: SpiBus, chip: &mut Context) {
        chip.update_circuit();
        self.shifter.output = self.shifter.bits & 1 == 1;
        let idle = if chip.is_high(self.wiring.miso) { 0xff } else { 0 };
        self.shifter.bits = chip.circuit.clock_spi(bus, self.shifter.bits).unwrap_or(idle);
    }

    /// Returns whether it was the byte's last.
    fn make_edge(&mut self, chip: &mut Context) -> bool {
        let held = self.shifter.output;
        let finished = self.shifter.edge(chip.is_high(self.wiring.miso)).is_some();
        // The data changes just after the clock, so a part that samples on this edge gets the old bit.
        if self.shifter.output != held {
            self.shifter.output = held;
            self.drive_pins(chip);
            chip.update_circuit();
            self.shifter.output = !held;
        }
        self.drive_pins(chip);
        finished
    }

    fn complete(&mut self, chip: &mut Context) {
        self.received = self.shifter.byte();
        chip.shared.interrupts.set_flag(self.wiring.vector, true);
    }

    fn clear_seen_flags(&mut self, chip: &mut Context) {
        let seen = std::mem::take(&mut self.seen_flags);
        self.spsr &= !seen;
        chip.shared.interrupts.clear_flags(&[(7, self.wiring.vector)], seen);
    }

    fn sck_is_active(&self, chip: &Context) -> bool {
        chip.is_high(self.wiring.sck) != (self.spcr & CPOL != 0)
    }

    fn configure(&mut self, chip: &mut Context) {
        let Wiring { ss, sck, vector, .. } = self.wiring;
        // Another master has selected this one. An unwired pin does not, though it reads low.
        let is_selected = chip.signal(ss).level == Level::Low;
        if self.is(SPE | MSTR) && !chip.shared.ports.is_output(ss) && is_selected {
            self.spcr &= !MSTR;
            chip.shared.interrupts.set_flag(vector, true);
        }
        if !self.is(SPE | MSTR) && std::mem::take(&mut self.is_clocking) || self.is(SPE) && chip.is_high(ss) {
            chip.set_alarm(NEVER);
            self.load(self.shifter.byte());
        }
        chip.listen(ss, self.spcr & SPE != 0);
        chip.listen(sck, self.is(SPE));
        self.sck_was_active = self.sck_is_active(chip);
        self.find_private_bus(chip);
        self.drive_pins(chip);
    }

    fn drive_pins(&self, chip: &mut Context) {
        let Wiring { ss, mosi, miso, sck, .. } = self.wiring;
        let data = Override::value(self.shifter.output);
        let replacements = if self.is(SPE | MSTR) {
            let clock = (self.shifter.edges % 2 == 1) != (self.spcr & CPOL != 0);
            [Override::NONE, data, Override::INPUT, Override::value(clock)]
        } else if self.is(SPE) {
            [Override::INPUT, Override::INPUT, if chip.is_high(ss) { Override::INPUT } else { data }, Override::INPUT]
        } else {
            [Override::NONE; 4]
        };
        for (pin, replacement) in [ss, mosi, miso, sck].into_iter().zip(replacements) {
            chip.shared.ports.set_override(pin, Owner::Serial, replacement);
        }
    }

    fn write_spdr(&mut self, byte: u8, chip: &mut Context) {
        self.clear_seen_flags(chip);
        if self.is_clocking || self.shifter.edges > 0 && !self.shifter.has_all_bits() {
            self.spsr |= WCOL;
        } else if self.shifter.edges > 0 {
            // A slave's byte is complete one edge early; the last edge starts the next.
            self.shifter.bits = if self.shifter.lsb_first { byte.reverse_bits() } else { byte };
        } else {
            self.load(byte);
            self.is_clocking = self.is(SPE | MSTR);
            if self.is_clocking {
                self.start_byte(chip);
            }
            if !self.is_clocking || self.whole_byte.is_none() {
                self.drive_pins(chip);
            }
        }
    }
}

impl Peripheral for Spi {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        match register {
            Register::SPCR => self.spcr,
            Register::SPSR => self.spsr | bit_if(chip.shared.interrupts.flag(self.wiring.vector), SPIF),
            Register::SPDR => self.received,
        }
    }

    fn after_read(&mut self, register: Register, chip: &mut Context) {
        match register {
            Register::SPCR => {}
            Register::SPSR => self.seen_flags = self.peek(register, chip) & (SPIF | WCOL),
            Register::SPDR => self.clear_seen_flags(chip),
        }
    }

    fn forecast(&mut self, register: Register, chip: &mut Context) -> Option<Forecast> {
        let value = self.peek(register, chip);
        let sees_new_flags = register == Register::SPSR && value & (SPIF | WCOL) != self.seen_flags;
        (register != Register::SPDR && !sees_new_flags).then(|| Forecast::steady(value.into()))
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            Register::SPCR => {
                self.spcr = write.ones;
                chip.shared.interrupts.enable(self.wiring.vector, self.spcr & SPIE != 0);
                if !self.is_clocking {
                    self.load(self.shifter.byte());
                }
                self.configure(chip);
            }
            Register::SPSR => self.spsr = self.spsr & WCOL | write.ones & SPI2X,
            Register::SPDR => self.write_spdr(write.ones, chip),
        }
    }

    fn alarm(&mut self, chip: &mut Context) {
        if let Some(bus) = self.whole_byte {
            self.clock_whole_byte(bus, chip);
        } else if !self.make_edge(chip) {
            return self.await_edges(1, chip);
        }
        self.complete(chip);
        (self.is_clocking, self.shifter.edges) = (false, 0);
    }

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        if notice == Notice::ObserversChanged && self.is(SPE | MSTR) {
            self.find_private_bus(chip);
        }
    }

    fn pin_changed(&mut self, pin: Pin, chip: &mut Context) {
        if pin == self.wiring.ss {
            return self.configure(chip);
        }
        let is_active = self.sck_is_active(chip);
        if std::mem::replace(&mut self.sck_was_active, is_active) == is_active
            || chip.is_high(self.wiring.ss)
            || !chip.runs
        {
            return;
        }
        let had_all_bits = self.shifter.has_all_bits();
        let finished = self.shifter.edge(chip.is_high(self.wiring.mosi));
        if self.shifter.has_all_bits() && !had_all_bits {
            self.complete(chip);
        }
        if let Some(byte) = finished {
            self.load(byte);
        }
        self.drive_pins(chip);
    }
}
