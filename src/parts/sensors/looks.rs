//! Pieces that sensors' drawings share.

use crate::drawing::{Canvas, Colour, PITCH, Point, Side};

pub const PURPLE_BOARD: Colour = Colour::hex(0x6a3d9a);

/// Prints what a probe reads.
pub fn reading(canvas: &mut Canvas, at: Point, probe: &str, unit: &str, colour: Colour) {
    // Adding zero makes -0 into 0.
    let rounded = (canvas.probe(probe) * 10.0).round() / 10.0 + 0.0;
    canvas.label(at, 4.5, &format!("{rounded} {unit}"), colour);
}

/// A small board with its pins down the right, and a line for each probe and its unit.
pub fn breakout(canvas: &mut Canvas, colour: Colour, marking: &str, pins: &[&str], probes: &[(&str, &str)]) {
    canvas.board(68.2, (pins.len() as f64 * PITCH - 1.2).max(46.8), colour);
    canvas.header(Side::Right, (64.5, 4.4), pins);
    canvas.chip([6.0, 4.0, 32.0, 12.0], marking);
    for (line, (probe, unit)) in probes.iter().enumerate() {
        reading(canvas, (23.0, 23.0 + 8.0 * line as f64), probe, unit, Colour::SILK);
    }
}

/// A thermometer in a TO-92 package.
pub fn to92(canvas: &mut Canvas, marking: &str, pins: [&str; 3]) {
    canvas.size(32.4, 50.6);
    for (name, tip) in Side::Bottom.row((5.5, 49.1), PITCH, &pins) {
        canvas.leg(name, (tip.0.midpoint(15.1), 22.0), tip);
    }
    canvas.chip([0.0, 6.0, 30.2, 19.0], marking);
    reading(canvas, (15.1, 1.0), "temperature", "°C", Colour::INK);
}

/// A board that starts at `left`, with legs that reach out to the right.
pub fn module(canvas: &mut Canvas, (width, height): Point, left: f64, first_pin: Point, pins: &[&str]) {
    let edge = first_pin.0 - 14.0;
    canvas.size(width, height);
    canvas.panel([left, 0.0, edge - left, height], Colour::BLUE_BOARD);
    for (name, tip) in Side::Right.row(first_pin, 9.8, pins) {
        canvas.leg(name, (edge - 4.0, tip.1), tip);
        canvas.pin_label(Side::Right, (edge - 2.0, tip.1), name);
    }
}

/// A module's trimmer, and the light that is on while its digital output is low.
pub fn comparator(canvas: &mut Canvas, (x, y): Point) {
    canvas.panel([x - 9.0, y - 9.0, 18.0, 18.0], Colour::BLUE);
    canvas.knob((x, y), 5.0, Colour::METAL);
    canvas.line(&[(x - 3.0, y), (x + 3.0, y)], 1.2, Colour::INK);
    canvas.light((x + 18.0, y), 2.8, Colour::GREEN, canvas.probe("detected"));
}

pub fn light_cell(canvas: &mut Canvas, (x, y): Point) {
    canvas.knob((x, y), 10.0, Colour::hex(0xf0dfc0));
    let track = [(-5, -5), (5, -5), (5, -2), (-5, -2), (-5, 2), (5, 2), (5, 5), (-5, 5)];
    canvas.line(&track.map(|(right, down)| (x + f64::from(right), y + f64::from(down))), 1.2, Colour::RED_BOARD);
}
