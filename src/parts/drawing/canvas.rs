//! The state that a drawing shows, and the shapes that it is made of.

use std::collections::BTreeMap;
use std::ops::Deref;

use mokxi_circuit::{Circuit, Device, DeviceId, Time};

use super::{Area, Colour, Drawing, Figure, LONGEST_TEXT, Point, Shape, text_width, towards};
use crate::{Attributes, Names, Screen};

/// One part of a diagram, in a running circuit.
pub struct Live<'a> {
    pub title: &'a str,
    /// The diagram's spelling of its type.
    pub type_name: &'a str,
    pub attributes: &'a Attributes,
    /// Its attributes as the diagram has them.
    pub given: &'a BTreeMap<String, String>,
    pub pins: Vec<Names>,
    pub circuit: &'a Circuit,
    pub device: Option<DeviceId>,
    pub screen: Option<fn(&Circuit, DeviceId) -> Screen>,
}

impl Live<'_> {
    pub fn draw(self, draw: impl FnOnce(&mut Canvas)) -> Drawing {
        let mut canvas = Canvas { live: self, drawing: Drawing::default() };
        draw(&mut canvas);
        canvas.drawing
    }
}

/// It also has the methods of its part's [`Attributes`].
pub struct Canvas<'a> {
    pub(super) live: Live<'a>,
    drawing: Drawing,
}

impl Deref for Canvas<'_> {
    type Target = Attributes;

    fn deref(&self) -> &Attributes {
        self.live.attributes
    }
}

impl<'a> Canvas<'a> {
    pub fn type_name(&self) -> &'a str {
        self.live.type_name
    }

    /// An attribute that only the drawing needs. It is not checked, and may be empty.
    pub fn given(&self, attribute: &str) -> &'a str {
        self.live.given.get(attribute).map_or("", |text| text.trim())
    }

    pub fn given_flag(&self, attribute: &str) -> bool {
        !["", "0", "false"].contains(&self.given(attribute))
    }

    pub fn given_colour(&self, attribute: &str, default: Colour) -> Colour {
        Colour::parse(self.given(attribute)).unwrap_or(default)
    }

    pub fn now(&self) -> Time {
        self.live.circuit.now()
    }

    pub fn probe(&self, name: &str) -> f64 {
        self.live.circuit.read(self.device_id(), name)
    }

    pub fn device<T: Device>(&self) -> &'a T {
        self.live.circuit.device(self.device_id())
    }

    /// What a display shows.
    pub fn screen(&self) -> Screen {
        self.live.screen.expect("the part declares a screen")(self.live.circuit, self.device_id())
    }

    fn device_id(&self) -> DeviceId {
        self.live.device.expect("`build` returns a device")
    }

    /// Every drawing sets its size, unless it starts with [`Canvas::board`].
    pub fn size(&mut self, width: f64, height: f64) {
        self.drawing.size = (width, height);
    }

    /// Says where wires to a pin end, and draws nothing.
    pub fn pin(&mut self, name: &str, at: Point) {
        self.drawing.pins.push((name.to_owned(), at));
    }

    fn add(&mut self, shape: Shape, colour: Colour) {
        self.drawing.figures.push(Figure::Shape(shape, colour));
    }

    pub fn rectangle(&mut self, area: Area, colour: Colour) {
        self.rounded(area, 0.0, colour);
    }

    pub fn rounded(&mut self, area: Area, corner_radius: f64, colour: Colour) {
        self.add(Shape::Rectangle { area, corner_radius }, colour);
    }

    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.add(Shape::Disc { centre, radius }, colour);
    }

    /// A disc that fades out towards its rim.
    pub fn glow(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.add(Shape::Glow { centre, radius }, colour);
    }

    pub fn polygon(&mut self, corners: &[Point], colour: Colour) {
        self.add(Shape::Polygon(corners.to_vec()), colour);
    }

    pub fn line(&mut self, points: &[Point], width: f64, colour: Colour) {
        self.add(Shape::Line { points: points.to_vec(), width }, colour);
    }

    /// Between two angles, in degrees clockwise from straight up. From 0 to 360 it is a ring.
    pub fn arc(&mut self, centre: Point, radius: f64, (from, to): (f64, f64), width: f64, colour: Colour) {
        const STEPS: u8 = 40;
        let point = |step| towards(centre, from + (to - from) * f64::from(step) / f64::from(STEPS), radius);
        self.add(Shape::Line { points: (0..=STEPS).map(point).collect(), width }, colour);
    }

    /// One line of text about a centre. `height` is that of its capitals.
    pub fn label(&mut self, (x, y): Point, height: f64, text: &str, colour: Colour) {
        self.label_from((x - text_width(text, height) / 2.0, y), height, text, colour);
    }

    /// One line of text to the right of a point.
    pub fn label_from(&mut self, start: Point, height: f64, text: &str, colour: Colour) {
        if !text.is_empty() {
            self.add(Shape::Text { start, height, text: text.chars().take(LONGEST_TEXT).collect() }, colour);
        }
    }

    /// Stretches a screen over an area: usually the part's own, [`Canvas::screen`].
    pub fn show(&mut self, area: Area, screen: Screen) {
        self.add(Shape::Screen { area, screen }, Colour::BLACK);
    }

    /// Turns the shapes that `draw` adds, clockwise. Pins do not turn.
    pub fn turned(&mut self, degrees: f64, about: Point, draw: impl FnOnce(&mut Canvas<'a>)) {
        let first = self.drawing.figures.len();
        draw(self);
        let figures = self.drawing.figures.split_off(first);
        self.drawing.figures.push(Figure::Turned { degrees, about, figures });
    }
}
