//! Wokwi's logo, which diagrams hold as a decoration.

use crate::PartType;

pub static PART: PartType = PartType {
    title: "Logo",
    description: "A decoration. It does nothing, and is not drawn.",
    type_names: &["wokwi-logo"],
    draw: |canvas| canvas.size(1.0, 1.0),
    ..PartType::BLANK
};
