//! A row of seven-segment digits: how it reads, and what it looks like.

use crate::drawing::{Area, Canvas, Colour, Point};
use crate::{Artwork, Screen};

/// Of one digit in a screenshot.
const WIDTH: usize = 48;
const HEIGHT: usize = 64;
const UNLIT: u8 = 31;
const HALF_THICKNESS: f64 = 3.4;
const HALF_LENGTH: f64 = 13.6;
const DOT_RADIUS: f64 = 3.2;
pub const POINT: u8 = 0x80;

/// The patterns that read as each character, with segment A in bit 0. A digit wins over a letter of its shape.
#[rustfmt::skip]
const READINGS: &[(char, &[u8])] = &[
    (' ', &[0x00]), ('0', &[0x3f]), ('1', &[0x06]), ('2', &[0x5b]), ('3', &[0x4f]), ('4', &[0x66]), ('5', &[0x6d]),
    ('6', &[0x7d]), ('7', &[0x07, 0x27]), ('8', &[0x7f]), ('9', &[0x6f, 0x67]), ('A', &[0x77]), ('a', &[0x5f]),
    ('b', &[0x7c]), ('C', &[0x39]), ('c', &[0x58]), ('d', &[0x5e]), ('E', &[0x79]), ('e', &[0x7b]), ('F', &[0x71]),
    ('G', &[0x3d]), ('H', &[0x76]), ('h', &[0x74]), ('I', &[0x30]), ('i', &[0x04, 0x10]), ('J', &[0x1e, 0x0e]),
    ('L', &[0x38]), ('N', &[0x37]), ('n', &[0x54]), ('o', &[0x5c]), ('P', &[0x73]), ('r', &[0x50]), ('t', &[0x78]),
    ('U', &[0x3e]), ('u', &[0x1c]), ('y', &[0x6e]), ('-', &[0x40]), ('_', &[0x08]), ('=', &[0x48]), ('°', &[0x63]),
];

/// What a display may read where firmware means `letter`, in either case. Empty if seven segments cannot show it.
pub fn segment_readings(letter: char) -> Vec<char> {
    let look_alikes = match letter.to_ascii_uppercase() {
        '.' | ':' => return vec![letter],
        'O' => "0",
        'I' => "1",
        'L' if letter == 'l' => "1I",
        'Z' => "2",
        'S' => "5",
        'G' | 'Q' => "9",
        'V' => "Uu",
        _ => "",
    };
    let spellings = READINGS.iter().map(|&(reading, _)| reading).filter(|it| it.eq_ignore_ascii_case(&letter));
    spellings.chain(look_alikes.chars()).collect()
}

/// What is lit.
pub struct Digits {
    /// From the left, each with segment A in bit 0 and its point in bit 7.
    pub patterns: Vec<u8>,
    /// In the middle, if the display has one.
    pub colon: Option<bool>,
}

#[derive(Clone, Copy)]
enum Form {
    Lying,
    Standing,
    Dot,
}

/// Segments A to G, and the point.
const PLACES: [(Form, Point); 8] = [
    (Form::Lying, (17.8, 3.6)),
    (Form::Standing, (32.0, 17.8)),
    (Form::Standing, (32.0, 46.2)),
    (Form::Lying, (17.8, 60.4)),
    (Form::Standing, (3.6, 46.2)),
    (Form::Standing, (3.6, 17.8)),
    (Form::Lying, (17.8, 32.0)),
    (Form::Dot, (40.7, 58.9)),
];
const COLON: [Point; 2] = [(42.7, 17.9), (42.7, 47.9)];

impl Digits {
    fn digit_before_colon(&self) -> usize {
        (self.patterns.len() - 1) / 2
    }

    /// A pattern that is no character reads `?`.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (index, pattern) in self.patterns.iter().enumerate() {
            let reading = READINGS.iter().find(|(_, patterns)| patterns.contains(&(pattern & !POINT)));
            text.push(reading.map_or('?', |&(reading, _)| reading));
            text.extend((pattern & POINT != 0).then_some('.'));
            text.extend((self.colon == Some(true) && index == self.digit_before_colon()).then_some(':'));
        }
        text
    }

    /// The probes `lit` and `digit1` to `digit4`. A digit that the display lacks is dark.
    pub fn probe(&self, name: &str) -> f64 {
        match name.strip_prefix("digit").and_then(|number| number.parse::<usize>().ok()) {
            Some(number) => self.patterns.get(number - 1).map_or(0.0, |&pattern| pattern.into()),
            None if name == "colon" => (self.colon == Some(true)).into(),
            None => self.patterns.iter().map(|pattern| f64::from(pattern.count_ones())).sum(),
        }
    }

    /// Each segment and dot, its centre in a screenshot, and whether it is lit.
    fn lights(&self) -> Vec<(Form, Point, bool)> {
        let placed = |digit: usize, (x, y): Point| ((digit * WIDTH) as f64 + x, y);
        let segments = self.patterns.iter().enumerate().flat_map(|(digit, pattern)| {
            PLACES.iter().zip(0..).map(move |(&(form, at), bit)| (form, placed(digit, at), pattern >> bit & 1 == 1))
        });
        let colon = |is_lit| COLON.map(|at| (Form::Dot, placed(self.digit_before_colon(), at), is_lit));
        segments.chain(self.colon.into_iter().flat_map(colon)).collect()
    }

    /// White on black, whatever the colour of the LEDs.
    pub fn screen(&self) -> Screen {
        let lights = self.lights();
        let screen = Screen::from_fn(self.patterns.len() * WIDTH, HEIGHT, |x, y| {
            let grey = lights.iter().map(|&(form, centre, is_lit)| {
                let (right, down) = ((x as f64 + 0.5 - centre.0).abs(), (y as f64 + 0.5 - centre.1).abs());
                let depth = match form {
                    Form::Lying => (HALF_THICKNESS - down).min(HALF_LENGTH - right - down),
                    Form::Standing => (HALF_THICKNESS - right).min(HALF_LENGTH - right - down),
                    Form::Dot => DOT_RADIUS - right.hypot(down),
                };
                ((depth + 0.5).clamp(0.0, 1.0) * f64::from(if is_lit { u8::MAX } else { UNLIT })) as u8
            });
            let grey = grey.max().unwrap_or(0);
            [grey, grey, grey, u8::MAX]
        });
        let centres = lights.iter().map(|&(_, (x, y), _)| (x as usize, y as usize)).collect();
        Screen { text: Some(vec![self.text()]), artwork: Some(Artwork { centres, slack: UNLIT / 2 }), ..screen }
    }

    /// In the colour of the part's `color` attribute.
    pub fn draw(&self, canvas: &mut Canvas, [left, top, width, height]: Area) {
        let lit = canvas.given_colour("color", Colour::RED);
        let scale = (width / (self.patterns.len() * WIDTH) as f64, height / HEIGHT as f64);
        for (form, (x, y), is_lit) in self.lights() {
            let colour = if is_lit { lit } else { Colour::PLASTIC };
            let at = |(right, down): Point| (left + (x + right) * scale.0, top + (y + down) * scale.1);
            let (tip, shoulder, side) = (HALF_LENGTH, HALF_LENGTH - HALF_THICKNESS, HALF_THICKNESS);
            let outline =
                [(-tip, 0.0), (-shoulder, -side), (shoulder, -side), (tip, 0.0), (shoulder, side), (-shoulder, side)];
            match form {
                Form::Lying => canvas.polygon(&outline.map(at), colour),
                Form::Standing => canvas.polygon(&outline.map(|(along, across)| at((across, along))), colour),
                Form::Dot => canvas.disc(at((0.0, 0.0)), DOT_RADIUS * scale.1, colour),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_differs_at_each_light_that_does_and_a_blank_one_everywhere() {
        let screen = |patterns: [u8; 2], colon| Digits { patterns: patterns.into(), colon: Some(colon) }.screen();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let [a, b, c, d] = random.u32(..).to_le_bytes();
            let ours = screen([a, b], true);
            let differing = (a ^ c).count_ones() + (b ^ d).count_ones() + 2;
            assert_eq!(ours.mismatches(&screen([c, d], false)).len(), differing as usize);
            let black = Screen::from_fn(ours.width, ours.height, |_, _| Colour::BLACK.0);
            assert_eq!(ours.mismatches(&black).len(), 18);
        }
    }
}
