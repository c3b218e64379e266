//! How a chain of addressable LEDs is laid out, read and drawn.

use crate::drawing::{Canvas, Colour, Point};
use crate::{Attribute, Attributes, BRIGHTNESS, Probe, Screen, Values};

pub type Rgb = [u8; 3];

pub const MAX_LEDS: usize = 65_536;
/// The side of an LED's square in a screenshot.
const BLOCK: usize = 8;

pub const MATRIX_ATTRIBUTES: &[Attribute] = &[
    Attribute::new(&["rows"], Values::whole(1..=4096), "8", "how many rows of LEDs it has"),
    Attribute::new(&["cols"], Values::whole(1..=4096), "8", "how many LEDs each row has"),
    Attribute::new(&["layout", "matrixLayout"], Values::Text, "", "`serpentine` if every second row runs backwards"),
];

pub const PROBES: &[Probe] = &[
    Probe::new("lit", Values::whole(0..=MAX_LEDS as i64), "how many LEDs are not dark"),
    Probe::new(BRIGHTNESS, Values::SHARE, "of the brightest colour of any LED"),
];

pub fn read_probe(probe: &str, colours: &[Rgb]) -> f64 {
    match probe {
        "lit" => colours.iter().filter(|&&colour| colour != [0; 3]).count() as f64,
        BRIGHTNESS => colours.as_flattened().iter().max().map_or(0.0, |&level| f64::from(level) / 255.0),
        _ => unreachable!(),
    }
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    is_serpentine: bool,
}

impl Grid {
    pub fn row(columns: usize) -> Grid {
        Grid { columns, rows: 1, is_serpentine: false }
    }

    /// From [`MATRIX_ATTRIBUTES`].
    pub fn matrix(attributes: &Attributes) -> Result<Grid, String> {
        let [columns, rows] = ["cols", "rows"].map(|name| attributes.number(name) as usize);
        if columns * rows > MAX_LEDS {
            return Err(format!("it has {} LEDs, and the limit is {MAX_LEDS}", columns * rows));
        }
        Ok(Grid { columns, rows, is_serpentine: attributes.text("layout").eq_ignore_ascii_case("serpentine") })
    }

    pub fn led_count(self) -> usize {
        self.columns * self.rows
    }

    fn index(self, x: usize, y: usize) -> usize {
        y * self.columns + if self.is_serpentine && y % 2 == 1 { self.columns - 1 - x } else { x }
    }

    pub fn screen(self, colours: &[Rgb]) -> Screen {
        let screen = Screen::from_fn(self.columns * BLOCK, self.rows * BLOCK, |x, y| {
            let [red, green, blue] = colours[self.index(x / BLOCK, y / BLOCK)];
            [red, green, blue, 0xff]
        });
        Screen { block: Some(BLOCK), ..screen }
    }

    /// Draws the LEDs `pitch` apart, from a top left corner.
    pub fn draw(self, canvas: &mut Canvas, colours: &[Rgb], (left, top): Point, pitch: Point) {
        let centre = |x: usize, y: usize| (left + (x as f64 + 0.5) * pitch.0, top + (y as f64 + 0.5) * pitch.1);
        let places = (0..self.rows).flat_map(|y| (0..self.columns).map(move |x| (x, y)));
        let leds: Vec<_> = places.map(|(x, y)| (centre(x, y), colours[self.index(x, y)])).collect();
        let side = pitch.0.min(pitch.1) * 0.8;
        leds.iter().for_each(|&(centre, _)| draw_package(canvas, centre, side));
        leds.iter().for_each(|&(centre, colour)| draw_light(canvas, centre, side, colour));
    }
}

pub fn draw_package(canvas: &mut Canvas, (x, y): Point, side: f64) {
    canvas.rounded([x - side / 2.0, y - side / 2.0, side, side], side / 12.0, Colour::METAL.lighter(0.5));
    canvas.disc((x, y), side * 0.4, Colour::METAL.darker(0.3));
}

pub fn draw_light(canvas: &mut Canvas, centre: Point, side: f64, colour: Rgb) {
    let peak = f64::from(colour[0].max(colour[1]).max(colour[2]));
    if peak > 0.0 {
        let [red, green, blue] = colour.map(|level| (f64::from(level) * 255.0 / peak) as u8);
        canvas.light(centre, side * 0.4, Colour([red, green, blue, 0xff]), peak / 255.0);
    }
}
