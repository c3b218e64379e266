//! Draws every part under each of its names, with each of its choices.

use std::collections::BTreeMap;

use mokxi_circuit::Builder;

use super::Live;
use crate::{Attributes, PARTS, PartType, Values};

/// Gives the pins that it leaves out. A symbol need not show its ground.
fn draw(part: &PartType, type_name: &str, given: &BTreeMap<String, String>) -> Vec<&'static str> {
    let attributes = &Attributes::read(part.attributes, given).unwrap();
    let mut builder = Builder::new(5.0);
    let placed = part.place(&mut builder, attributes, 0).unwrap();
    let pins: Vec<_> = placed.pins.iter().map(|&(names, _)| names).collect();
    let (circuit, device, screen) = (&builder.build(), placed.device, part.screen);
    let live = Live { title: part.title, type_name, attributes, given, pins: pins.clone(), circuit, device, screen };
    let drawing = live.draw(part.draw);
    assert!(pins.is_empty() || drawing.size.0 > 0.0 && drawing.size.1 > 0.0, "{type_name} {given:?}");
    let is_drawn = |name: &&str| drawing.pins.iter().any(|(drawn, _)| drawn.eq_ignore_ascii_case(name));
    let signals = part.pins.iter().filter(|pin| pin.is_present(attributes) && !pin.names[0].starts_with("GND"));
    signals.filter(|pin| !pin.names.iter().any(is_drawn)).map(|pin| pin.names[0]).collect()
}

#[test]
fn every_part_has_a_size_and_a_place_for_each_pin() {
    let mut lacking = BTreeMap::new();
    for part in PARTS {
        let mut variants = vec![BTreeMap::new()];
        for attribute in part.attributes {
            let Values::Choice(choices) = attribute.values else { continue };
            variants.extend(choices.iter().map(|&choice| BTreeMap::from([(attribute.names[0].into(), choice.into())])));
        }
        for (type_name, given) in part.type_names.iter().flat_map(|name| variants.iter().map(move |it| (name, it))) {
            lacking.extend(Some((type_name, draw(part, type_name, given))).filter(|(_, pins)| !pins.is_empty()));
        }
    }
    assert!(lacking.is_empty(), "these pins are not drawn: {lacking:?}");
}
