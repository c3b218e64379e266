//! The analog comparator.

use mokxi_cpu::avr::Write;

use super::adc::BANDGAP_VOLTS;
use super::interrupts::Vector;
use super::peripheral::{Context, Notice, Peripheral, bit_if};
use super::ports::Pin;

const ACD: u8 = 1 << 7;
const ACBG: u8 = 1 << 6;
const ACO: u8 = 1 << 5;
const ACI: u8 = 1 << 4;
const ACIE: u8 = 1 << 3;
const ACIC: u8 = 1 << 2;
const ACIS: u8 = 0b11;
const FALLING_EDGE: u8 = 0b10;
const RISING_EDGE: u8 = 0b11;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    ACSR,
    DIDR1,
}

pub(super) struct Comparator {
    /// `AIN0` and `AIN1`. A chip without the second has the bandgap in its place.
    pins: &'static [Pin],
    negative_input: Option<Pin>,
    vector: Vector,
    acsr: u8,
    didr1: u8,
    output: bool,
}

impl Comparator {
    pub fn new(pins: &'static [Pin], vector: Vector) -> Comparator {
        Comparator { pins, negative_input: pins.get(1).copied(), vector, acsr: 0, didr1: 0, output: false }
    }

    fn positive_volts(&self, chip: &Context) -> f32 {
        if self.acsr & ACBG != 0 { BANDGAP_VOLTS } else { chip.signal(self.pins[0]).volts }
    }

    fn compare(&self, chip: &Context) -> bool {
        let negative_volts = self.negative_input.map_or(BANDGAP_VOLTS, |pin| chip.signal(pin).volts);
        self.acsr & ACD == 0 && self.positive_volts(chip) > negative_volts
    }

    /// The comparator is on from reset, and its pins are mostly used for other things. So it listens only while an
    /// edge of its output is possible and would show.
    fn listen(&self, chip: &mut Context) {
        let shows = self.acsr & (ACIE | ACIC) != 0 || !chip.shared.interrupts.flag(self.vector);
        let listens = self.acsr & ACD == 0 && shows;
        chip.listen(self.pins[0], listens);
        if let Some(pin) = self.negative_input {
            chip.listen(pin, listens && self.positive_volts(chip) > 0.0);
        }
    }

    fn update(&mut self, chip: &mut Context) {
        let output = self.compare(chip);
        if std::mem::replace(&mut self.output, output) != output {
            let ignored_edge = if output { FALLING_EDGE } else { RISING_EDGE };
            if self.acsr & ACIS != ignored_edge && chip.shared.power.io_clock_runs() {
                chip.shared.interrupts.set_flag(self.vector, true);
            }
            if self.acsr & ACIC != 0 {
                chip.announce(Notice::CaptureSource(Some(output)));
            }
        }
        self.listen(chip);
    }
}

impl Peripheral for Comparator {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        match register {
            Register::ACSR => {
                self.acsr | bit_if(self.compare(chip), ACO) | bit_if(chip.shared.interrupts.flag(self.vector), ACI)
            }
            Register::DIDR1 => self.didr1,
        }
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            Register::ACSR => {
                self.output = self.compare(chip);
                self.acsr = write.over(self.acsr) & !(ACO | ACI);
                chip.shared.interrupts.clear_flags(&[(4, self.vector)], write.ones);
                chip.shared.interrupts.enable(self.vector, self.acsr & ACIE != 0);
                chip.announce(Notice::CaptureSource((self.acsr & ACIC != 0).then_some(self.output)));
                self.update(chip);
            }
            Register::DIDR1 => {
                self.didr1 = write.ones & ((1 << self.pins.len()) - 1);
                chip.shared.ports.disable_inputs(self.pins, self.didr1);
            }
        }
    }

    fn pin_changed(&mut self, _pin: Pin, chip: &mut Context) {
        self.update(chip);
    }

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        match notice {
            Notice::Started => {
                self.listen(chip);
                self.output = self.compare(chip);
            }
            Notice::ComparatorInput(pin) => {
                if let Some(before) = self.negative_input {
                    chip.listen(before, false);
                }
                self.negative_input = pin.or(self.pins.get(1).copied());
                self.update(chip);
            }
            _ => {}
        }
    }
}
