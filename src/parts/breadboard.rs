//! Breadboards and junctions, which only join wires. Each strip of holes is one pin.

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
    ..PartType::BLANK
};

pub static HALF: PartType = PartType {
    title: "Breadboard, half",
    description: "A breadboard of 30 columns, with 25 holes in each rail.",
    type_names: &["wokwi-breadboard-half", "breadboard-half"],
    pins: strips!(
        columns: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30;
        rails: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
    ),
    ..PartType::BLANK
};

pub static MINI: PartType = PartType {
    title: "Breadboard, mini",
    description: "A breadboard of 17 columns, with no rails.",
    type_names: &["wokwi-breadboard-mini"],
    pins: strips!(columns: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17),
    ..PartType::BLANK
};

pub static JUNCTION: PartType = PartType {
    title: "Junction",
    description: "A point at which wires meet.",
    type_names: &["wokwi-junction"],
    pins: &[Pin::new(&["J"])],
    ..PartType::BLANK
};
