//! A font of strokes, so that no picture depends on the fonts of a machine.

use mokxi_parts::drawing::{LETTER_WIDTH, Point};

/// As a share of the height of capitals.
pub const STROKE_WIDTH: f64 = 0.14;
const MISSING: &str = "0040460600";

/// Each stroke is a run of points, and each point a digit across (0 to 4) and a digit down. Capitals reach from 0 to
/// 6, small letters from 2, and descenders to 8.
#[rustfmt::skip]
const GLYPHS: &[(char, &str)] = &[
    (' ', ""), ('!', "2024 2626"), ('"', "1011 3031"), ('#', "1016 3036 0242 0444"), ('$', "4111021333443505 2026"),
    ('%', "0640 0010110100 3545463635"), ('&', "4612112031320405162644"), ('\'', "2021"), ('(', "3021121425 2536"),
    (')', "1021323425 2516"), ('*', "2125 0244 0442"), ('+', "2125 0343"), (',', "252617"), ('-', "0343"),
    ('.', "2626"), ('/', "0640"), ('0', "103041453616050110 2323"), ('1', "112026 1636"), ('2', "01103041420646"),
    ('3', "01103041423323 334445361605"), ('4', "36300444"), ('5', "400002324345361605"),
    ('6', "30100105163645443303"), ('7', "004016"), ('8', "13020110304142331304051636454433"),
    ('9', "16364541301001021343"), (':', "2222 2525"), (';', "2222 252617"), ('<', "410345"), ('=', "0242 0444"),
    ('>', "014305"), ('?', "01103041422324 2626"), ('@', "3616050110304144242242"), ('A', "062046 1434"),
    ('B', "06003041423303 3344453606"), ('C', "4130100105163645"), ('D', "00304145360600"), ('E', "40000646 0333"),
    ('F', "400006 0333"), ('G', "41301001051636454323"), ('H', "0006 4046 0343"), ('I', "1030 2026 1636"),
    ('J', "4045361605"), ('K', "0006 4004 1346"), ('L', "000646"), ('M', "0600234046"), ('N', "06004640"),
    ('O', "103041453616050110"), ('P', "06003041423303"), ('Q', "103041453616050110 2447"),
    ('R', "06003041423303 2346"), ('S', "413010010213334445361605"), ('T', "0040 2026"), ('U', "000516364540"),
    ('V', "002640"), ('W', "0016233640"), ('X', "0046 4006"), ('Y', "002340 2326"), ('Z', "00400646"),
    ('[', "30101636"), ('\\', "0046"), (']', "10303616"), ('^', "022042"), ('_', "0747"), ('`', "1021"),
    ('a', "12324346 441405163645"), ('b', "00063645433202"), ('c', "421203051646"), ('d', "40461605031242"),
    ('e', "044443321203051636"), ('f', "40302126 0242"), ('g', "461605031242473818"), ('h', "0006 02324346"),
    ('i', "122226 1636 2020"), ('j', "2232372818 3030"), ('k', "0006 4205 2446"), ('l', "1020253646"),
    ('m', "0602324346 2226"), ('n', "0602324346"), ('o', "123243453616050312"), ('p', "08023243453606"),
    ('q', "48421203051646"), ('r', "1216 143242"), ('s', "4212031434453606"), ('t', "1015263646 0242"),
    ('u', "0205164642"), ('v', "022642"), ('w', "0216233642"), ('x', "0246 4206"), ('y', "0226 421808"),
    ('z', "02420646"), ('{', "302122132425 2536"), ('|', "2027"), ('}', "102122332425 2516"), ('~', "04133443"),
    ('°', "2031221120"), ('µ', "0208 05163645 4246"), ('Ω', "061604011030414436 3646"), ('…', "0606 2626 4646"),
];

fn glyph(letter: char) -> Option<&'static str> {
    GLYPHS.iter().find(|&&(known, _)| known == letter).map(|&(_, strokes)| strokes)
}

pub fn covers(text: &str) -> bool {
    text.chars().all(|letter| glyph(letter).is_some())
}

/// The lines that make up a text. A letter that the font lacks is a box.
pub fn strokes((left, middle): Point, height: f64, text: &str) -> Vec<Vec<Point>> {
    let mut lines = Vec::new();
    for (index, letter) in text.chars().enumerate() {
        let centre = left + (index as f64 + 0.5) * LETTER_WIDTH * height;
        let point = |digits: &[u8]| {
            let [across, down] = [digits[0], digits[1]].map(|digit| f64::from(digit - b'0'));
            (centre + (across - 2.0) * height * 0.145, middle + (down - 3.0) * height / 6.0)
        };
        let strokes = glyph(letter).unwrap_or(MISSING).split_whitespace();
        lines.extend(strokes.map(|stroke| stroke.as_bytes().chunks(2).map(point).collect()));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_printable_ascii_character_has_strokes_of_its_own() {
        let drawn: Vec<_> = (' '..='~').map(|letter| strokes((0.0, 0.0), 6.0, &letter.to_string())).collect();
        assert!(covers(&(' '..='~').collect::<String>()));
        assert!(drawn.iter().flatten().all(|line| line.len() >= 2));
        assert!(drawn.iter().enumerate().all(|(index, glyph)| !drawn[..index].contains(glyph)));
    }
}
