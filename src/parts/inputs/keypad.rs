//! A matrix keypad.

use super::dip_switch::Bank;
use crate::drawing::{Canvas, Colour, MM, PITCH, Side};
use crate::{Attribute, Control, PartType, Pin, Probe, Values};

const BITS: Values = Values::whole(0..=0xffff);
const ROWS: [&str; 4] = ["R1", "R2", "R3", "R4"];
const COLUMNS: [&str; 4] = ["C1", "C2", "C3", "C4"];
const LABELS: [&str; 16] = ["1", "2", "3", "A", "4", "5", "6", "B", "7", "8", "9", "C", "*", "0", "#", "D"];

pub static PART: PartType = PartType {
    title: "Keypad",
    description: "Each key joins its row to its column, without bouncing. It has no diodes, so three keys can look like \
        four. A step names a key by its label: `click: { part: keypad, key: \"#\" }`. The rows are `123A`, `456B`, \
        `789C` and `*0#D`. In a mask, the first row is bits 0 to 3 and each next row four more, even with three columns.",
    type_names: &["wokwi-membrane-keypad", "keypad"],
    pins: &[
        Pin::new(&["R1"]),
        Pin::new(&["R2"]),
        Pin::new(&["R3"]),
        Pin::new(&["R4"]),
        Pin::new(&["C1"]),
        Pin::new(&["C2"]),
        Pin::new(&["C3"]),
        Pin::new(&["C4"]).when("columns", &["4"]),
    ],
    attributes: &[
        Attribute::new(&["columns"], Values::whole(3..=4), "4", "how many it has"),
        Attribute::new(&["keys"], Values::Text, "", "a list of other labels, four to a row"),
    ],
    ignored_attributes: &["connector"],
    controls: &[Control::new(&["keys", "value"], BITS, "a bit for each key to hold down")],
    probes: &[Probe::new("keys", BITS, "a bit for each key that is down")],
    keys: Some(Bank::labels),
    build: |part| {
        // A list comes as JSON, so every other piece between quotes is a label.
        let given: Vec<_> = part.text("keys").split('"').skip(1).step_by(2).collect();
        let labels = if given.is_empty() { &LABELS[..] } else { &given };
        let is_there = |key: usize| key % 4 < part.number("columns") as usize;
        let label = |key| labels.get(key).filter(|_| is_there(key)).map_or("", |label| label.trim()).to_owned();
        let mut bank = Bank { labels: (0..LABELS.len()).map(label).collect(), ..Bank::default() };
        for row in part.pins(ROWS) {
            bank.switches.extend(part.pins(COLUMNS).map(|column| part.circuit.switch(row, column)));
        }
        Ok(Some(part.circuit.device(bank, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let (bank, columns) = (canvas.device::<Bank>(), canvas.number("columns") as usize);
    let (width, first_pin) = if columns == 4 { (70.3 * MM, 100.0) } else { (55.3 * MM, 76.5) };
    let pins = [&ROWS, &COLUMNS[..columns]].concat();
    canvas.size(width, 91.0 * MM);
    canvas.rectangle([first_pin - 5.0, 280.0, pins.len() as f64 * PITCH, 63.0], Colour::BLACK_BOARD.lighter(0.2));
    canvas.header(Side::Bottom, (first_pin, 338.0), &pins);
    canvas.panel([0.0, 0.0, width, 76.0 * MM], Colour::BLACK_BOARD);
    for (key, label) in bank.labels.iter().enumerate().filter(|(key, _)| key % 4 < columns) {
        let (left, top) = ((7.0 + 15.0 * (key % 4) as f64) * MM, (10.7 + 14.3 * (key / 4) as f64) * MM);
        let colour = match label.parse::<u8>() {
            _ if bank.closed >> key & 1 == 1 => Colour::AMBER,
            Ok(_) => Colour::BLUE,
            Err(_) => Colour::RED_BOARD,
        };
        canvas.panel([left, top, 42.0, 42.0], colour);
        let height = (36.0 / label.chars().count() as f64).min(16.0);
        canvas.label((left + 21.0, top + 21.0), height, label, Colour::SILK);
    }
}
