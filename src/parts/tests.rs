//! Checks every declaration, and that each part's device answers to all that it declares.

use std::collections::{BTreeMap, BTreeSet};

use mokxi_circuit::Builder;

use crate::{Attribute, Attributes, BRIGHTNESS, PARTS, POKE, PartType, Pin, Values};

fn attributes(part: &PartType, given: &[(&str, &str)]) -> Attributes {
    let given: BTreeMap<_, _> = given.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    Attributes::read(part.attributes, &given).unwrap_or_else(|problem| panic!("{}: {problem}", part.title))
}

/// The finite ends of a range, or every choice.
fn samples(values: Values) -> Vec<String> {
    match values {
        Values::Choice(choices) => choices.iter().map(|&choice| choice.to_owned()).collect(),
        Values::Text => Vec::new(),
        _ => [values.range().start(), values.range().end()]
            .iter()
            .filter(|end| end.is_finite())
            .map(|end| end.to_string())
            .collect(),
    }
}

#[track_caller]
fn assert_distinct(title: &str, names: impl Iterator<Item = &'static str>) {
    let mut seen = BTreeSet::new();
    names.for_each(|name| assert!(seen.insert(name.to_lowercase()), "{title}: `{name}` is declared twice"));
}

#[test]
fn declarations_are_complete_and_unambiguous() {
    assert_distinct("the types", PartType::all_type_names());
    assert_distinct("the titles", PARTS.iter().map(|part| part.title));
    for part in PARTS {
        let title = part.title;
        assert!(!title.is_empty() && !part.type_names.is_empty() && part.description.ends_with('.'), "{title}");
        let attribute_names = part.attributes.iter().flat_map(|it| it.names).chain(part.ignored_attributes);
        assert_distinct(title, attribute_names.copied());
        // A `set` step holds its part beside the controls.
        assert_distinct(title, part.all_controls().flat_map(|it| it.names).copied().chain([POKE, "part", "part-id"]));
        assert_distinct(title, part.probes.iter().map(|it| it.name));
        assert!(part.all_controls().all(|it| it.values != Values::Text), "{title}: a control cannot be text");
        assert!(part.probes.iter().all(|it| it.name != BRIGHTNESS || it.values == Values::SHARE), "{title}");
        for name in part.bare_leds.iter().flatten() {
            assert!(part.pins.iter().any(|pin| pin.names.contains(name)), "{title}: no pin `{name}`");
        }
        for (name, values) in part.pins.iter().filter_map(|pin| pin.condition) {
            values.iter().for_each(|&it| assert_eq!(attributes(part, &[(name, it)]).text(name), it, "{title}"));
        }
    }
}

#[test]
fn every_variant_builds_and_answers_to_its_controls_probes_and_pokes() {
    for part in PARTS {
        try_out(part, &attributes(part, &[]));
        for attribute in part.attributes {
            for value in samples(attribute.values) {
                try_out(part, &attributes(part, &[(attribute.names[0], &value)]));
            }
        }
    }
}

fn try_out(part: &PartType, attributes: &Attributes) {
    let title = part.title;
    let mut builder = Builder::new(5.0);
    let placed = part.place(&mut builder, attributes, 0).unwrap_or_else(|problem| panic!("{title}: {problem}"));
    assert_distinct(title, placed.pins.iter().flat_map(|(names, _)| *names).copied());
    let mut circuit = builder.build();
    let device = || placed.device.unwrap_or_else(|| panic!("{title}: `build` returns no device"));
    let controls = part.all_controls().flat_map(|control| {
        samples(control.values).into_iter().map(move |text| (control.names[0], control.values.parse(&text).unwrap()))
    });
    let pokes = part.pokes.iter().flat_map(|it| [*it.codes.start(), *it.codes.end()]).map(|code| (POKE, code.into()));
    for setting in [None].into_iter().chain(controls.chain(pokes).map(Some)) {
        if let Some((control, value)) = setting {
            circuit.set(device(), control, value);
        }
        for probe in part.probes {
            let reading = circuit.read(device(), probe.name);
            assert!(probe.values.range().contains(&reading), "{title}: `{}` reads {reading}", probe.name);
        }
    }
}

#[test]
fn pins_and_controls_follow_the_attributes() {
    static DISPLAY: PartType = PartType {
        pins: &[Pin::new(&["E"]).when("pins", &["full"]), Pin::new(&["SDA"]).when("pins", &["i2c"])],
        attributes: &[
            Attribute::new(&["pins", "bus"], Values::Choice(&["full", "i2c"]), "full", ""),
            Attribute::live(&["contrast"], Values::SHARE, "0.5", ""),
        ],
        ..PartType::BLANK
    };
    for (given, pin) in [(("pins", ""), "E"), (("bus", " I2C "), "SDA")] {
        let placed = DISPLAY.place(&mut Builder::new(5.0), &attributes(&DISPLAY, &[given]), 0).unwrap();
        assert_eq!(placed.pins.iter().map(|(names, _)| names[0]).collect::<Vec<_>>(), [pin]);
    }
    assert_eq!(DISPLAY.all_controls().map(|control| control.names[0]).collect::<Vec<_>>(), ["contrast"]);
    assert_eq!(attributes(&DISPLAY, &[]).number("contrast"), 0.5);
    let refusal = Attributes::read(DISPLAY.attributes, &BTreeMap::from([("contrast".into(), "high".into())])).err();
    assert_eq!(refusal.unwrap(), "its attribute `contrast` takes 0 to 1, not `high`");
    let saturated = attributes(&DISPLAY, &[("contrast", "2")]);
    assert_eq!(saturated.number("contrast"), 1.0);
    assert_eq!(saturated.warnings, ["its attribute `contrast` takes 0 to 1, not `2`, so it is 1"]);
}
