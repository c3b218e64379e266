//! Each board: its chip, its clock, and what its header pins are.

use mokxi_chips::Model;
use mokxi_chips::avr::ATMEGA328P;

use crate::Unknown;

pub struct BoardType {
    /// What `--board` takes.
    pub name: &'static str,
    pub title: &'static str,
    pub fqbn: &'static str,
    pub platform: &'static Platform,
    /// What diagrams call it.
    pub part_types: &'static [&'static str],
    pub(crate) model: &'static dyn Model,
    pub(crate) hertz: u64,
    pub(crate) supply_volts: f32,
    /// The names of each header pin, and where it leads.
    pub(crate) header: &'static [(&'static [&'static str], Header)],
    /// The header pins on which the console port sends and receives.
    pub(crate) console: [&'static str; 2],
}

/// The release of an Arduino platform that is downloaded for a board.
pub struct Platform {
    pub id: &'static str,
    pub version: &'static str,
    pub index_url: &'static str,
}

static ARDUINO_AVR: Platform = Platform {
    id: "arduino:avr",
    version: "1.8.8",
    index_url: "https://downloads.arduino.cc/packages/package_index.json",
};

#[derive(Clone, Copy)]
pub(crate) enum Header {
    /// A pin of the chip, by the datasheet's name.
    Chip(&'static str),
    Rail(f32),
}

use Header::{Chip, Rail};

pub static BOARDS: &[BoardType] = &[BoardType {
    name: "uno",
    title: "Arduino Uno",
    fqbn: "arduino:avr:uno",
    platform: &ARDUINO_AVR,
    part_types: &["wokwi-arduino-uno", "uno"],
    model: &ATMEGA328P,
    hertz: 16_000_000,
    supply_volts: 5.0,
    header: &[
        (&["0", "RX"], Chip("PD0")),
        (&["1", "TX"], Chip("PD1")),
        (&["2"], Chip("PD2")),
        (&["3"], Chip("PD3")),
        (&["4"], Chip("PD4")),
        (&["5"], Chip("PD5")),
        (&["6"], Chip("PD6")),
        (&["7"], Chip("PD7")),
        (&["8"], Chip("PB0")),
        (&["9"], Chip("PB1")),
        (&["10"], Chip("PB2")),
        (&["11"], Chip("PB3")),
        (&["12"], Chip("PB4")),
        (&["13"], Chip("PB5")),
        (&["A0", "14"], Chip("PC0")),
        (&["A1", "15"], Chip("PC1")),
        (&["A2", "16"], Chip("PC2")),
        (&["A3", "17"], Chip("PC3")),
        (&["A4", "A4.2", "18", "SDA"], Chip("PC4")),
        (&["A5", "A5.2", "19", "SCL"], Chip("PC5")),
        (&["AREF"], Chip("AREF")),
        (&["RESET"], Chip("RESET")),
        (&["GND", "GND.1", "GND.2", "GND.3", "GNDb", "GNDc"], Rail(0.0)),
        (&["5V", "VIN", "IOREF"], Rail(5.0)),
        (&["3.3V", "3V3"], Rail(3.3)),
    ],
    console: ["1", "0"],
}];

impl BoardType {
    /// Finds a board by its name, a diagram's name for it or its FQBN, in any letter case.
    pub fn find(name: &str) -> Result<&'static BoardType, Unknown> {
        BOARDS.iter().find(|board| board.answers_to(name)).ok_or_else(|| Unknown {
            what: "board",
            name: name.to_owned(),
            valid: BOARDS.iter().map(|board| board.name.to_owned()).collect(),
        })
    }

    pub fn chip(&self) -> &'static str {
        self.model.name()
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        [self.name, self.fqbn].iter().chain(self.part_types).any(|known| known.eq_ignore_ascii_case(name))
    }
}

/// Whether a diagram's part is some microcontroller board, though perhaps not one of [`BOARDS`].
pub(crate) fn is_board_type(part_type: &str) -> bool {
    const FAMILIES: &[&str] =
        &["arduino", "attiny", "franzininho", "esp32", "esp8266", "pi-pico", "nucleo", "stm32", "xiao", "microbit"];
    // A custom chip's author chooses the rest of its name.
    !part_type.starts_with("chip-") && FAMILIES.iter().any(|family| part_type.contains(family))
}
