//! The HD44780's two character ROMs, with the dot patterns of the datasheet's tables for A00 and A02.
//!
//! A line of a font's file is a code, and then the glyphs from that code on. A glyph is the character that it reads
//! as, and its five columns in hexadecimal, from the left, with the top dot in bit 0.

use std::sync::LazyLock;

pub type Font = [Glyph; 256];

pub static A00: LazyLock<Font> = LazyLock::new(|| read(include_str!("rom_a00.txt"), [Glyph::BLANK; 256]));
/// Its file leaves out the ASCII glyphs that are A00's, a row lower.
pub static A02: LazyLock<Font> = LazyLock::new(|| {
    let mut lowered = *A00;
    lowered.iter_mut().for_each(|glyph| glyph.rows.rotate_right(1));
    read(include_str!("rom_a02.txt"), lowered)
});

#[derive(Clone, Copy)]
pub struct Glyph {
    pub reading: char,
    /// From the top, with the leftmost dot in bit 4.
    pub rows: [u8; 8],
}

impl Glyph {
    pub const BLANK: Glyph = Glyph { reading: ' ', rows: [0; 8] };

    /// One that firmware has defined reads as its number in a circle, unless it has no dots.
    pub fn custom(number: u8, rows: &[u8]) -> Glyph {
        let rows = std::array::from_fn(|row| rows[row] & 0x1f);
        let reading = ['⓪', '①', '②', '③', '④', '⑤', '⑥', '⑦'][usize::from(number)];
        if rows == [0; 8] { Glyph::BLANK } else { Glyph { reading, rows } }
    }

    pub fn has_dot(&self, x: usize, y: usize) -> bool {
        self.rows[y] >> (4 - x) & 1 == 1
    }
}

fn read(file: &str, mut font: Font) -> Font {
    let hex = |digits| u64::from_str_radix(digits, 16).expect("a font holds hexadecimal numbers");
    for (first, glyphs) in file.lines().filter_map(|line| line.split_once(' ')) {
        for (glyph, word) in font[hex(first) as usize..].iter_mut().zip(glyphs.split(' ')) {
            let mut letters = word.chars();
            glyph.reading = letters.next().expect("one space is between glyphs");
            let columns = hex(letters.as_str()).to_be_bytes();
            glyph.rows = std::array::from_fn(|y| columns[3..].iter().fold(0, |row, it| row << 1 | it >> y & 1));
        }
    }
    font
}
