//! What a character LCD looks like. Lengths are in millimetres, as the module's datasheet gives them.

use super::{Lcd, PARALLEL_PINS};
use crate::drawing::{Canvas, Colour, MM, Point, Side};
use crate::{Artwork, Screen};

use mokxi_circuit::Time;

const CELL_PITCH: Point = (3.55, 5.95);
const CELL: Point = (2.95, 5.55);
const DOT_PITCH: Point = (0.6, 0.7);
const DOT: Point = (0.55, 0.65);
/// How much darker than the glass an unlit dot is.
const CELL_SHADE: f64 = 0.05;

/// Left, top, width and height in pixels, from the first cell's corner.
fn area((column, row): (usize, usize), (x, y): (usize, usize), (width, height): Point) -> [f64; 4] {
    let left = column as f64 * CELL_PITCH.0 + x as f64 * DOT_PITCH.0;
    let top = row as f64 * CELL_PITCH.1 + y as f64 * DOT_PITCH.1;
    [left, top, width, height].map(|length| length * MM)
}

fn grid(columns: usize, rows: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)))
}

/// Mixes `colour` into each pixel by the share of it that an area covers.
fn paint(screen: &mut Screen, [left, top, width, height]: [f64; 4], colour: Colour) {
    let covered =
        |pixel: usize, from: f64, length: f64| (from + length).min(pixel as f64 + 1.0) - from.max(pixel as f64);
    for y in top as usize..((top + height).ceil() as usize).min(screen.height) {
        for x in left as usize..((left + width).ceil() as usize).min(screen.width) {
            let pixel = &mut screen.pixels[y * screen.width + x];
            *pixel = Colour(*pixel).mixed(colour, covered(x, left, width) * covered(y, top, height)).0;
        }
    }
}

impl Lcd {
    /// In pixels. Wokwi cuts the last column of dots a little short.
    fn face_size(&self) -> Point {
        (self.columns as f64 * 3.5125 * MM, self.rows as f64 * 5.75 * MM)
    }

    fn glass(&self, now: Time) -> Colour {
        if self.is_backlit(now) { self.background } else { self.background.darker(0.5) }
    }

    /// A blinking cursor is left out, as no reference image could be in step with it.
    pub(super) fn screen(&self, now: Time) -> Screen {
        let (glass, (width, height)) = (self.glass(now), self.face_size());
        let unlit = glass.darker(CELL_SHADE);
        let mut screen = Screen::from_fn(width.ceil() as usize, height.ceil() as usize, |_, _| glass.0);
        let mut centres = Vec::new();
        for cell in grid(self.columns, self.rows) {
            let glyph = self.glyph(cell);
            paint(&mut screen, area(cell, (0, 0), CELL), unlit);
            for (x, y) in grid(5, 8) {
                let dot @ [left, top, dot_width, dot_height] = area(cell, (x, y), DOT);
                if glyph.has_dot(x, y) {
                    paint(&mut screen, dot, self.ink);
                }
                let (x, y) = ((left + dot_width / 2.0) as usize, (top + dot_height / 2.0) as usize);
                // A pixel that the edge cuts may have been drawn in part.
                if x < width as usize && y < height as usize {
                    centres.push((x, y));
                }
            }
        }
        let contrast = unlit.0.iter().zip(self.ink.0).map(|(unlit, ink)| unlit.abs_diff(ink)).max().unwrap_or(0);
        Screen { text: Some(self.text()), artwork: Some(Artwork { centres, slack: contrast / 5 }), ..screen }
    }
}

pub fn draw(canvas: &mut Canvas) {
    let (lcd, now) = (canvas.device::<Lcd>(), canvas.now());
    let ((width, height), glass) = (lcd.face_size(), lcd.glass(now));
    let around =
        |left: f64, top: f64, wider: f64, higher: f64| [left * MM, top * MM, width + wider * MM, height + higher * MM];
    canvas.board(width + 23.8 * MM, height + 24.5 * MM, Colour::GREEN_BOARD);
    canvas.rounded(around(7.0, 7.0, 11.0, 11.0), 3.0, Colour::PLASTIC);
    canvas.rounded(around(9.5, 10.0, 6.0, 5.0), 3.0, glass);
    let placed = |[left, top, width, height]: [f64; 4]| [left + 12.45 * MM, top + 12.55 * MM, width, height];
    for cell in grid(lcd.columns, lcd.rows) {
        let (glyph, (line, position)) = (lcd.glyph(cell), lcd.place(cell));
        let is_blocked = lcd.controller.is_blocked(line, position, now);
        canvas.rectangle(placed(area(cell, (0, 0), CELL)), glass.darker(CELL_SHADE));
        for dot in grid(5, 8).filter(|&(x, y)| is_blocked || glyph.has_dot(x, y)) {
            canvas.rectangle(placed(area(cell, dot, DOT)), lcd.ink);
        }
    }
    if lcd.has_backpack() {
        canvas.header(Side::Left, (4.0, 32.0), &["GND", "VCC", "SDA", "SCL"]);
    } else {
        canvas.header(Side::Bottom, (32.0, 87.5 + height), &PARALLEL_PINS);
    }
}
