//! The parts that a diagram can hold. A part is one file, and one line in [`PARTS`].

mod attributes;
mod declaration;
pub mod drawing;
pub mod reference;
mod screen;
#[cfg(test)]
mod tests;
mod values;

mod breadboard;
mod displays;
mod led;
mod lights;
mod potentiometer;
mod pushbutton;
mod resistor;
pub mod serial_monitor;
pub mod storage;

pub use attributes::{Attribute, Attributes};
pub use declaration::{Assembly, BRIGHTNESS, Control, Names, POKE, PartType, Pin, Placement, Poke, Probe, Role};
pub use led::LIT_BRIGHTNESS;
pub use screen::{Artwork, Rgba, Screen};
pub use values::{Values, either};

#[rustfmt::skip]
pub static PARTS: &[&PartType] = &[
    &breadboard::FULL,
    &breadboard::HALF,
    &breadboard::JUNCTION,
    &breadboard::MINI,
    &displays::ili9341::PART,
    &displays::ili9341::TOUCH,
    &displays::nokia_5110::PART,
    &displays::sh1107::PART,
    &displays::square_tft::IL9163,
    &displays::square_tft::ST7789,
    &displays::ssd1306::PART,
    &displays::ssd1306::EIGHT_PINS,
    &displays::ssd1306::ON_SPI,
    &displays::tv::PART,
    &led::PART,
    &lights::apa102::PART,
    &lights::ws2812::SINGLE,
    &lights::ws2812::MATRIX,
    &lights::ws2812::RING,
    &lights::ws2812::STRIP,
    &potentiometer::PART,
    &pushbutton::PART,
    &resistor::PART,
    &storage::microsd::PART,
];

impl PartType {
    pub fn find(type_name: &str) -> Option<&'static PartType> {
        PARTS.iter().copied().find(|part| part.type_names.contains(&type_name))
    }

    pub fn all_type_names() -> impl Iterator<Item = &'static str> {
        PARTS.iter().flat_map(|part| part.type_names).copied()
    }
}
