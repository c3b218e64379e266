//! Breadboards and junctions, which only join wires. Each strip of holes is one pin.

use crate::drawing::{Canvas, Colour, PITCH, Point};
use crate::{PartType, Pin};

/// Wokwi's name for a hole is `5t.a` or `tp.1`, and Mokxi's is `a5` or `tp1`.
macro_rules! strips {
    (columns: $($column:literal)* $(; rails: $($hole:literal)*)?) => {
        &[
            $(strips!($column, "t.", "a" "b" "c" "d" "e"), strips!($column, "b.", "f" "g" "h" "i" "j"),)*
            $(strips!("tp": $($hole)*), strips!("tn": $($hole)*), strips!("bp": $($hole)*), strips!("bn": $($hole)*))?
        ]
    };
    ($column:literal, $half:literal, $($row:literal)*) => {
        Pin::new(&[$(concat!($column, $half, $row), concat!($row, $column)),*])
    };
    ($rail:literal: $($hole:literal)*) => {
        Pin::new(&[$(concat!($rail, ".", $hole), concat!($rail, $hole)),*])
    };
}

const JOINS_WIRES: PartType = PartType {
    build: |mut part| {
        part.only_joins_wires();
        Ok(None)
    },
    ..PartType::BLANK
};

pub static FULL: PartType = PartType {
    title: "Breadboard",
    description: "It has 63 columns. In each, `5t.a` to `5t.e` are joined, and so are `5b.f` to `5b.j`. The rails `tp`, \
        `tn`, `bp` and `bn` each join 50 holes, from `tp.1`. Mokxi writes these holes `a5` and `tp1`.",
    type_names: &["wokwi-breadboard", "breadboard"],
    pins: strips!(
        columns: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38
        39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63;
        rails: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38
        39 40 41 42 43 44 45 46 47 48 49 50
    ),
    draw: |canvas| draw(canvas, 63, 50),
    ..JOINS_WIRES
};

pub static HALF: PartType = PartType {
    title: "Breadboard, half",
    description: "A breadboard of 30 columns, with 25 holes in each rail.",
    type_names: &["wokwi-breadboard-half", "breadboard-half"],
    pins: strips!(
        columns: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30;
        rails: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
    ),
    draw: |canvas| draw(canvas, 30, 25),
    ..JOINS_WIRES
};

pub static MINI: PartType = PartType {
    title: "Breadboard, mini",
    description: "A breadboard of 17 columns, with no rails.",
    type_names: &["wokwi-breadboard-mini"],
    pins: strips!(columns: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17),
    draw: |canvas| draw(canvas, 17, 0),
    ..JOINS_WIRES
};

pub static JUNCTION: PartType = PartType {
    title: "Junction",
    description: "A point at which wires meet.",
    type_names: &["wokwi-junction"],
    pins: &[Pin::new(&["J"])],
    draw: |canvas| {
        canvas.size(PITCH, PITCH);
        canvas.disc((PITCH / 2.0, PITCH / 2.0), 3.0, Colour::INK);
        canvas.pin("J", (PITCH / 2.0, PITCH / 2.0));
    },
    ..JOINS_WIRES
};

const PLASTIC: Colour = Colour::hex(0xeceae3);

/// The places of the holes were measured from diagrams in which parts are seated.
fn draw(canvas: &mut Canvas, columns: u8, rail_holes: u8) {
    let (left, top) = if rail_holes == 0 { (11.6, 11.0) } else { (26.3, 51.0) };
    let (width, height) = (2.0 * left + f64::from(columns - 1) * PITCH, 2.0 * top + 11.0 * PITCH);
    let x = |column: u8| left + f64::from(column - 1) * PITCH;
    canvas.board(width, height, PLASTIC);
    canvas.rectangle([0.8, height / 2.0 - 4.0, width - 1.6, 8.0], PLASTIC.darker(0.08));
    for (index, row) in (0..).zip('a'..='j') {
        let (half, y) = if index < 5 { ('t', index) } else { ('b', index + 2) };
        let y = top + f64::from(y) * PITCH;
        canvas.label((left - 7.0, y), 3.8, &row.to_string(), Colour::INK);
        (1..=columns).for_each(|column| hole(canvas, &format!("{column}{half}.{row}"), (x(column), y)));
    }
    for column in (1..=columns).filter(|column| *column == 1 || column % 5 == 0) {
        canvas.label((x(column), top - 6.5), 3.8, &column.to_string(), Colour::INK);
    }
    if rail_holes == 0 {
        return;
    }
    // A rail leaves out every sixth hole.
    let first_column = if columns == 63 { 3 } else { 2 };
    for (rail, y) in [("tp", 12.7), ("tn", 22.3), ("bp", height - 22.3), ("bn", height - 12.7)] {
        let (stripe, colour) = if rail.ends_with('p') { (y - 6.5, Colour::RED) } else { (y + 6.5, Colour::BLUE) };
        canvas.line(&[(left, stripe), (width - left, stripe)], 0.9, colour);
        for index in 0..rail_holes {
            hole(canvas, &format!("{rail}.{}", index + 1), (x(first_column + index + index / 5), y));
        }
    }
}

fn hole(canvas: &mut Canvas, name: &str, (x, y): Point) {
    canvas.rectangle([x - 1.6, y - 1.6, 3.2, 3.2], PLASTIC.darker(0.45));
    canvas.pin(name, (x, y));
}
