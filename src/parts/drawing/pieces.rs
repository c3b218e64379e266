//! Ready-made pieces, which give all parts one look.

use super::{Area, Canvas, Colour, LETTER_WIDTH, PITCH, Point, text_width};
use crate::LIT_BRIGHTNESS;

const PIN_LABEL_HEIGHT: f64 = 3.8;

/// The edge of a part that a row of pins is on. A row runs rightwards or downwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
    Left,
    Right,
}

impl Side {
    /// Each name with its place. An empty name leaves a gap.
    pub fn row<'a>(self, (x, y): Point, pitch: f64, names: &[&'a str]) -> Vec<(&'a str, Point)> {
        let place = |offset: f64| match self {
            Side::Top | Side::Bottom => (x + offset, y),
            Side::Left | Side::Right => (x, y + offset),
        };
        let named = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        named.map(|(index, &name)| (name, place(index as f64 * pitch))).collect()
    }
}

impl Canvas<'_> {
    /// A circuit board that fills the drawing, and sets its size.
    pub fn board(&mut self, width: f64, height: f64, colour: Colour) {
        self.size(width, height);
        self.panel([0.0, 0.0, width, height], colour);
    }

    /// A rounded plate with a darker edge: a board, a case or a can.
    pub fn panel(&mut self, [left, top, width, height]: Area, colour: Colour) {
        let radius = (width.min(height) / 8.0).min(4.0);
        self.rounded([left, top, width, height], radius, colour.darker(0.28));
        self.rounded([left + 0.8, top + 0.8, width - 1.6, height - 1.6], (radius - 0.8).max(0.0), colour);
    }

    /// A disc with a darker edge: a cap, a knob or a can.
    pub fn knob(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.disc(centre, radius, colour.darker(0.28));
        self.disc(centre, radius - 0.8, colour);
    }

    /// A hole for a screw.
    pub fn hole(&mut self, centre: Point, radius: f64) {
        self.disc(centre, radius + 1.2, Colour::GOLD);
        self.disc(centre, radius, Colour::WHITE);
    }

    /// A pin that is a metal leg, from the body to its tip. Draw it before the body.
    pub fn leg(&mut self, name: &str, root: Point, tip: Point) {
        self.line(&[root, tip], 2.2, Colour::METAL.darker(0.15));
        self.pin(name, tip);
    }

    /// A pin that is a plated hole in a board.
    pub fn pad(&mut self, name: &str, at: Point) {
        self.disc(at, 3.3, Colour::GOLD);
        self.disc(at, 1.6, Colour::PLASTIC);
        self.pin(name, at);
    }

    /// A row of pads, [`PITCH`] apart, with their names towards the middle of the board.
    pub fn header(&mut self, side: Side, first: Point, names: &[&str]) {
        for (name, at) in side.row(first, PITCH, names) {
            self.pad(name, at);
            self.pin_label(side, at, name);
        }
    }

    /// Prints a pin's name beside it. `GND.2` is printed as `GND`.
    pub fn pin_label(&mut self, side: Side, (x, y): Point, name: &str) {
        let is_count = |suffix: &str| suffix.bytes().all(|byte| byte.is_ascii_digit());
        let text = name.rsplit_once('.').filter(|(_, suffix)| is_count(suffix)).map_or(name, |(stem, _)| stem);
        let reach = 6.0 + text_width(text, PIN_LABEL_HEIGHT) / 2.0;
        let (centre, degrees) = match side {
            Side::Top => ((x, y + reach), -90.0),
            Side::Bottom => ((x, y - reach), -90.0),
            Side::Left => ((x + reach, y), 0.0),
            Side::Right => ((x - reach, y), 0.0),
        };
        self.turned(degrees, centre, |canvas| canvas.label(centre, PIN_LABEL_HEIGHT, text, Colour::SILK));
    }

    /// A black package with a marking that fits it.
    pub fn chip(&mut self, area: Area, marking: &str) {
        let [left, top, width, height] = area;
        self.rounded(area, 1.2, Colour::PLASTIC);
        let fitting = (width - 6.0) / (LETTER_WIDTH * marking.chars().count() as f64);
        self.label(
            (left + width / 2.0, top + height / 2.0),
            fitting.min(height * 0.4).min(6.0),
            marking,
            Colour::METAL,
        );
    }

    /// A DIP chip on its side. `first` is the tip of pin 1, at the bottom left, and the tips of the other row are
    /// `span` above it. `names` are in the datasheet's order, anticlockwise; an empty one is a leg that is no pin.
    pub fn dip(&mut self, first: Point, span: f64, marking: &str, names: &[&str]) {
        let (count, middle) = (names.len() / 2, first.1 - span / 2.0);
        for (index, name) in names.iter().enumerate() {
            let (column, y) = if index < count { (index, first.1) } else { (names.len() - 1 - index, first.1 - span) };
            let x = first.0 + column as f64 * PITCH;
            self.leg(name, (x, middle), (x, y));
        }
        let left = first.0 - PITCH / 2.0;
        self.chip([left, first.1 - span + 3.5, count as f64 * PITCH, span - 7.0], marking);
        self.disc((left + 3.5, first.1 - 7.0), 1.2, Colour::METAL.darker(0.4));
    }

    /// A round light, with a halo while it is lit. `brightness` is from 0 to 1.
    pub fn light(&mut self, centre: Point, radius: f64, colour: Colour, brightness: f64) {
        if brightness <= LIT_BRIGHTNESS {
            return self.disc(centre, radius, colour.mixed(Colour::INK, 0.65));
        }
        // The eye sees a small duty cycle as much brighter than it is.
        let seen = brightness.min(1.0).powf(0.4);
        self.glow(centre, radius * 2.6, colour.with_opacity(seen));
        self.disc(centre, radius, colour.mixed(Colour::INK, 0.5 * (1.0 - seen)));
        self.glow(centre, radius * 0.9, Colour::WHITE.with_opacity(0.9 * seen));
    }

    /// What a part with no drawing of its own looks like: a board with its title, its screen and its pins.
    pub fn plain_module(&mut self) {
        let names: Vec<_> = self.live.pins.iter().map(|names| names[0]).collect();
        let (title, screen) = (self.live.title, self.live.screen.map(|_| self.screen()));
        let (face_width, face_height) = screen.as_ref().map_or((0.0, 0.0), |screen| {
            let scale = (240.0 / screen.width.max(screen.height) as f64).min(1.0);
            (screen.width as f64 * scale, screen.height as f64 * scale)
        });
        let row_width = names.len() as f64 * PITCH;
        let labels = names.iter().map(|name| text_width(name, PIN_LABEL_HEIGHT)).fold(0.0, f64::max);
        let (width, height) =
            (text_width(title, 5.0).max(row_width).max(face_width) + 12.0, face_height + labels + 34.0);
        self.board(width, height, Colour::BLUE_BOARD);
        self.label((width / 2.0, 10.0), 5.0, title, Colour::SILK);
        if let Some(screen) = screen {
            self.show([(width - face_width) / 2.0, 18.0, face_width, face_height], screen);
        }
        self.header(Side::Bottom, ((width - row_width + PITCH) / 2.0, height - 6.0), &names);
    }
}
