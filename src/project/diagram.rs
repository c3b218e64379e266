//! A circuit as its file describes it, before any name in it is checked.

use std::collections::BTreeMap;

use crate::{Diagnostic, Node, Place};

const MAX_PARTS: usize = 10_000;

/// A diagram, and where its file says what.
#[derive(Clone, Debug)]
pub struct DiagramFile {
    pub diagram: Diagram,
    /// The list of parts as a whole.
    pub parts_place: Place,
    /// Each part, in the diagram's order.
    pub part_places: Vec<Place>,
    /// Each wire, in the diagram's order.
    pub wire_places: Vec<Place>,
    /// Pairs of a part and a breadboard, as indexes, where some legs may be in holes and it is not known which.
    pub unknown_seats: Vec<(usize, usize)>,
}

impl DiagramFile {
    pub(crate) fn new(parts_place: &Place) -> DiagramFile {
        let (diagram, part_places, wire_places, unknown_seats) = Default::default();
        DiagramFile { diagram, parts_place: parts_place.clone(), part_places, wire_places, unknown_seats }
    }

    pub(crate) fn add_part(&mut self, part: Part, place: &Place) {
        self.diagram.parts.push(part);
        self.part_places.push(place.clone());
    }

    pub(crate) fn add_wire(&mut self, wire: Wire, place: &Place) {
        self.diagram.wires.push(wire);
        self.wire_places.push(place.clone());
    }

    pub(crate) fn check_part_count(&self, count: usize) -> Result<(), Diagnostic> {
        if count > MAX_PARTS {
            return Err(
                Diagnostic::new(format!("{count} parts are more than the limit of 10,000")).at(&self.parts_place)
            );
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    pub parts: Vec<Part>,
    pub wires: Vec<Wire>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub id: String,
    /// The part's type, such as `wokwi-led`.
    pub kind: String,
    /// Numbers and booleans are held as text.
    pub attrs: BTreeMap<String, String>,
    /// Whether the file says that the part runs firmware. Wokwi's files never do: there only the type tells.
    pub is_board: bool,
    /// The corner before the part is turned, in Wokwi's pixels: 96 to an inch.
    pub left: f64,
    pub top: f64,
    /// Degrees clockwise, about the part's centre.
    pub rotation: f64,
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wire {
    pub from: PinName,
    pub to: PinName,
    /// As the file spells it: any text, though meant as a CSS colour. It may be empty.
    pub color: String,
    /// Such as one that stands for a leg in a breadboard's hole.
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PinName {
    pub part: String,
    pub pin: String,
}

impl PinName {
    /// Reads `part:pin`.
    pub(crate) fn read(end: &Node) -> Option<PinName> {
        let (part, pin) = end.as_text()?.split_once(':')?;
        Some(PinName { part: part.trim().into(), pin: pin.trim().into() })
    }
}

/// The single values under `key`, and a keypad's list of labels, which becomes JSON text.
pub(crate) fn read_attrs(
    part: &Node,
    key: &str,
    ignored: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<String, String>, Diagnostic> {
    let mut attrs = BTreeMap::new();
    for (name, value) in part.setting(key)?.map_or(Ok(&[][..]), Node::entries)? {
        match value.as_text() {
            Some(text) => _ = attrs.insert(name.text()?.to_owned(), text.to_owned()),
            None if value.is_blank() => {}
            None if name.is_one_of(&["keys"]) && value.as_list().is_some() => {
                let labels = value.list()?.iter().map(|label| label.as_text().unwrap_or_default().replace('"', "'"));
                attrs.insert("keys".into(), format!(r#"["{}"]"#, labels.collect::<Vec<_>>().join(r#"",""#)));
            }
            None => ignored.push(value.mistake(format!("`{}` is not a single value, and is ignored", name.text()?))),
        }
    }
    Ok(attrs)
}
