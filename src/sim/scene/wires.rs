//! The wires of a picture.

use std::collections::HashMap;

use mokxi_parts::drawing::{Colour, Figure, PITCH, Point, Shape};
use mokxi_project::{PinName, Wire};

use super::layout::Item;
use super::router::Router;

const WIDTH: f64 = 2.0;
const MOST_WIRES: usize = 10_000;
/// For wires that name no colour, in turn.
const COLOURS: [u32; 5] = [0x2e9e4f, 0x2f6fde, 0xe8890c, 0x8e4ec6, 0x12a5b0];

pub fn draw(wires: &[Wire], items: &[Item], shows_hidden: bool) -> Vec<Figure> {
    let by_id: HashMap<_, _> = items.iter().map(|item| (&*item.part.id, item)).collect();
    let place = |end: &PinName| by_id.get(&*end.part)?.pin(&end.pin);
    let is_hole = |end: &PinName| by_id[&*end.part].is_breadboard();
    let distance = |[from, to]: [Point; 2]| (from.0 - to.0).abs() + (from.1 - to.1).abs();
    let ends = |(index, wire): (usize, &Wire)| Some((index, [place(&wire.from)?, place(&wire.to)?]));
    let mut shortest_first: Vec<_> = wires.iter().enumerate().filter_map(ends).take(MOST_WIRES).collect();
    shortest_first.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));

    let (mut router, mut figures) = (Router::new(items, shortest_first.iter().flat_map(|&(_, ends)| ends)), Vec::new());
    let line = |points, width, colour| Figure::Shape(Shape::Line { points, width }, colour);
    let mut colour_at = HashMap::new();
    for (index, ends) in shortest_first {
        let wire = &wires[index];
        if shows_hidden || !wire.is_hidden {
            let pins = [&wire.from, &wire.to].map(|end| (&end.part, &end.pin));
            let neighbours = pins.iter().find_map(|pin| colour_at.get(pin).copied());
            let colour = Colour::parse(&wire.color).or(neighbours).unwrap_or_else(|| usual_colour(wire, index));
            colour_at.extend(pins.map(|pin| (pin, colour)));
            let points = router.route(ends);
            // The darker edge shows a white wire, and which of two wires crosses over.
            figures.extend([line(points.clone(), WIDTH + 0.9, colour.darker(0.35)), line(points, WIDTH, colour)]);
            figures.extend(ends.map(|centre| Figure::Shape(Shape::Disc { centre, radius: 2.1 }, colour.darker(0.2))));
        } else if (is_hole(&wire.from) || is_hole(&wire.to)) && distance(ends) > PITCH / 2.0 {
            // Editors differ in their parts' sizes, so a leg may have to be bent to reach its hole.
            figures.push(line(ends.to_vec(), 1.6, Colour::METAL.darker(0.15)));
        }
    }
    figures
}

fn usual_colour(wire: &Wire, index: usize) -> Colour {
    let ends_at = |name| [&wire.from, &wire.to].iter().any(|end| end.pin.to_uppercase().starts_with(name));
    if ends_at("GND") {
        Colour::PLASTIC
    } else if ["VCC", "5V", "3V3", "3.3V"].into_iter().any(ends_at) {
        Colour::RED
    } else {
        Colour::hex(COLOURS[index % COLOURS.len()])
    }
}
