//! A resistor.

use crate::drawing::{Canvas, Colour};
use crate::{Attribute, PartType, Pin, Values};

pub static PART: PartType = PartType {
    title: "Resistor",
    description: "Resistors divide voltages, with each other and with a chip's 35 kΩ pull-ups. A net is high from half \
        the supply.",
    type_names: &["wokwi-resistor", "resistor"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[Attribute::new(&["value"], Values::number(0.0..=1e12, "Ω"), "1000", "resistance").saturating()],
    build: |part| {
        let ([a, b], ohms) = (part.pins(["1", "2"]), part.number("value"));
        part.circuit.resistor(a, b, ohms);
        Ok(None)
    },
    draw,
    ..PartType::BLANK
};

/// The colour code, from a multiplier of a hundredth to the digit 9.
const CODE: [u32; 12] = [
    0xc0c0c0, 0xd9b656, 0x1a1a1a, 0x7b4420, 0xd8281f, 0xf57c14, 0xf5d915, 0x219a3e, 0x2457d6, 0x8e3fc9, 0x8a8a8a,
    0xffffff,
];

fn draw(canvas: &mut Canvas) {
    canvas.size(59.1, 11.3);
    canvas.leg("1", (29.0, 5.65), (0.0, 5.65));
    canvas.leg("2", (29.0, 5.65), (58.8, 5.65));
    canvas.rounded([12.5, 0.8, 34.0, 9.7], 4.0, Colour::hex(0xb99763));
    canvas.rounded([13.2, 1.5, 32.6, 8.3], 3.4, Colour::hex(0xe3c594));
    let bands = bands(canvas.number("value")).map(|band| CODE[(band + 2) as usize]);
    for (x, band) in [17.5, 23.0, 28.5, 39.0].into_iter().zip(bands) {
        canvas.rectangle([x, 0.8, 3.0, 9.7], Colour::hex(band));
    }
}

/// Two digits, a power of ten, and gold.
fn bands(ohms: f64) -> [i32; 4] {
    let digits = |power: i32| (ohms / 10_f64.powi(power)).round() as i32;
    let power = if ohms == 0.0 { 0 } else { (-2..9).find(|&power| digits(power) < 100).unwrap_or(9) };
    let digits = digits(power).min(99);
    [digits / 10, digits % 10, power, -1]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bands_spell_the_value() {
        let bands = [220.0, 1000.0, 4.7, 9990.0, 0.0, 1e12].map(|ohms| super::bands(ohms)[..3].to_vec());
        assert_eq!(bands, [[2, 2, 1], [1, 0, 2], [4, 7, -1], [1, 0, 3], [0, 0, 0], [9, 9, 9]]);
    }
}
