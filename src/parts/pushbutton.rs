//! A momentary button.

use crate::drawing::{Canvas, Colour};
use crate::inputs::contact::{BOUNCE, Contact, IS_PRESSED, PRESS};
use crate::{PartType, Pin};

pub static PART: PartType = PartType {
    title: "Pushbutton",
    description: "It joins its two contacts while it is pressed.",
    type_names: &["wokwi-pushbutton", "wokwi-pushbutton-6mm", "pushbutton"],
    pins: &[Pin::new(&["1.l", "1.r", "1a", "1b"]), Pin::new(&["2.l", "2.r", "2a", "2b"])],
    attributes: &[BOUNCE],
    ignored_attributes: &["color", "label", "key", "xray"],
    controls: &[PRESS],
    probes: &[IS_PRESSED],
    build: |mut part| {
        let pins = part.pins(["1.l", "2.l"]);
        let contact = Contact::between(&mut part, pins);
        Ok(Some(part.circuit.device(contact, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let is_small = canvas.type_name().ends_with("6mm");
    let (width, side, rows) = if is_small { (28.0, 22.7, [2.2, 21.0]) } else { (67.0, 45.4, [13.0, 32.0]) };
    let (centre, colour) = ((width / 2.0, side / 2.0), canvas.given_colour("color", Colour::RED));
    canvas.size(width, side);
    for (contact, y) in ["1", "2"].into_iter().zip(rows) {
        canvas.leg(&format!("{contact}.l"), (centre.0, y), (0.0, y));
        canvas.leg(&format!("{contact}.r"), (centre.0, y), (width, y));
    }
    canvas.panel([(width - side) / 2.0, 0.0, side, side], Colour::METAL.lighter(0.4));
    canvas.disc(centre, side * 0.38, Colour::PLASTIC);
    if canvas.probe("pressed") != 0.0 {
        canvas.knob(centre, side * 0.27, colour.darker(0.3));
    } else {
        canvas.knob(centre, side * 0.35, colour);
        canvas.arc(centre, side * 0.25, (-75.0, -15.0), side / 28.0, Colour::WHITE.with_opacity(0.55));
    }
    canvas.label((centre.0, side + 8.0), 6.0, canvas.given("label"), Colour::INK);
}
