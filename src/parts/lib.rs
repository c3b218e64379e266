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
mod led;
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
    &led::PART,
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
