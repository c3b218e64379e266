//! Switches and buttons of one pole.

use super::contact::{BOUNCE, Contact, IS_PRESSED, PRESS};
use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::{Attribute, PartType, Pin, Probe, Values};

pub static SLIDE: PartType = PartType {
    title: "Slide switch",
    description: "It joins pin `2` to pin `1` on the left, or to pin `3` on the right. It breaks before it makes.",
    type_names: &["wokwi-slide-switch", "slideswitch"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"]), Pin::new(&["3"])],
    attributes: &[Attribute::live(&["value"], Values::Flag, "0", "1 is right"), BOUNCE],
    probes: &[Probe::new("value", Values::Flag, "1 is right")],
    build: |mut part| {
        let contact = Contact::changeover(&mut part, ["2", "1", "3"]).starting(part.flag("value"));
        Ok(Some(part.circuit.device(contact, &[])))
    },
    draw: |canvas| {
        canvas.size(32.1, 34.9);
        legs(canvas, (6.5, 34.0), PITCH, &["1", "2", "3"]);
        canvas.panel([7.0 + 9.0 * canvas.probe("value"), 0.0, 9.0, 12.0], Colour::PLASTIC);
        canvas.panel([0.0, 8.0, 32.1, 14.0], Colour::METAL);
    },
    ..PartType::BLANK
};

pub static ROCKER: PartType = PartType {
    title: "Rocker switch",
    description: "It joins its two pins while it is on.",
    type_names: &["rockerswitch"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[Attribute::live(&["value", "on"], Values::Flag, "0", "1 is on"), BOUNCE],
    ignored_attributes: &["ui_keys"],
    probes: &[Probe::new("value", Values::Flag, "1 is on")],
    build: |mut part| {
        let pins = part.pins(["1", "2"]);
        let contact = Contact::between(&mut part, pins).starting(part.flag("value"));
        Ok(Some(part.circuit.device(contact, &[])))
    },
    draw: |canvas| {
        canvas.size(38.4, 57.6);
        legs(canvas, (PITCH, 57.6), 2.0 * PITCH, &["1", "2"]);
        canvas.panel([2.0, 0.0, 34.4, 48.0], Colour::PLASTIC);
        canvas.panel([8.0, 5.0, 22.4, 38.0], Colour::RED.darker(0.35));
        canvas.panel([8.0, 24.0 - 19.0 * canvas.probe("value"), 22.4, 19.0], Colour::RED);
        canvas.label((19.2, 14.0), 6.0, "I", Colour::SILK);
        canvas.label((19.2, 34.0), 6.0, "O", Colour::SILK);
    },
    ..PartType::BLANK
};

pub static ARCADE_BUTTON: PartType = PartType {
    title: "Arcade button",
    description: "It joins its two pins while it is pressed.",
    type_names: &["arcadebutton"],
    pins: &[Pin::new(&["1"]), Pin::new(&["2"])],
    attributes: &[BOUNCE],
    ignored_attributes: &["color", "size", "label", "key", "ui_keys"],
    controls: &[PRESS],
    probes: &[IS_PRESSED],
    build: |mut part| {
        let pins = part.pins(["1", "2"]);
        let contact = Contact::between(&mut part, pins);
        Ok(Some(part.circuit.device(contact, &[])))
    },
    draw: |canvas| {
        let (centre, colour) = ((38.4, 33.0), canvas.given_colour("color", Colour::RED));
        canvas.size(76.8, 76.8);
        legs(canvas, (28.8, 76.8), 2.0 * PITCH, &["1", "2"]);
        canvas.knob(centre, 33.0, colour.darker(0.3));
        canvas.knob(centre, 26.0, colour.darker(0.4 * canvas.probe("pressed")));
        canvas.label(centre, 6.0, canvas.given("label"), Colour::SILK);
    },
    ..PartType::BLANK
};

pub static MICROSWITCH: PartType = PartType {
    title: "Microswitch",
    description: "It joins `COM` to `NO` while it is pressed, and else to `NC`.",
    type_names: &["microswitch"],
    pins: &[Pin::new(&["COM"]), Pin::new(&["NO"]), Pin::new(&["NC"])],
    ignored_attributes: &["ui_keys"],
    build: |mut part| {
        let contact = Contact::changeover(&mut part, ["COM", "NC", "NO"]);
        Ok(Some(part.circuit.device(contact, &[])))
    },
    draw: |canvas| {
        canvas.size(57.6, 48.0);
        legs(canvas, (PITCH, 48.0), 2.0 * PITCH, &["COM", "NO", "NC"]);
        canvas.line(&[(5.0, 13.0), (56.0, 1.0 + 10.0 * canvas.probe("pressed"))], 1.8, Colour::METAL);
        canvas.chip([0.0, 14.0, 57.6, 24.0], "C  NO  NC");
    },
    ..ARCADE_BUTTON
};

fn legs(canvas: &mut Canvas, first: (f64, f64), pitch: f64, names: &[&str]) {
    for (name, (x, y)) in Side::Bottom.row(first, pitch, names) {
        canvas.leg(name, (x, y - 16.0), (x, y));
    }
}
