//! In a Mokxi project, a leg that lies on a breadboard's hole is in it, with no wire to say so.
//!
//! The geometry is not published. What is here was measured from the wires of saved projects, in Mokxi's units.
//! Parts turn clockwise about the point of the grid that is nearest their middle.

use crate::{DiagramFile, Node, PinName, Wire};

type Point = (i64, i64);

const PITCH: i64 = 20;
const ROWS: [(&str, i64); 10] = [
    ("j", 80),
    ("i", 100),
    ("h", 120),
    ("g", 140),
    ("f", 160),
    ("e", 220),
    ("d", 240),
    ("c", 260),
    ("b", 280),
    ("a", 300),
];
const RAILS: [(&str, i64); 4] = [("tp", 20), ("tn", 40), ("bp", 340), ("bn", 360)];
/// Their pins are sockets.
const NEVER_SEATED: &[&str] = &["uno", "unor4", "mega2560", "leonardo"];
/// Any other key, such as one for mirroring, might move the legs.
const KNOWN_KEYS: &[&str] = &["id", "type", "props", "x", "y", "rot", "label", "locked", "program"];

struct Shape {
    /// `None` if no saved project shows it turned.
    centre: Option<Point>,
    legs: Vec<(&'static str, Point)>,
}

fn shape(kind: &str) -> Option<Shape> {
    match kind {
        "resistor" => Some(Shape { centre: Some((40, 20)), legs: vec![("1", (0, 20)), ("2", (80, 20))] }),
        "led" => Some(Shape { centre: Some((40, 40)), legs: vec![("A", (20, 60)), ("C", (40, 60))] }),
        "74hc04" | "74hc08" | "74hc32" => Some(chip(14)),
        "l293d" => Some(chip(16)),
        _ => None,
    }
}

/// Its legs count anticlockwise from the bottom left.
fn chip(count: usize) -> Shape {
    const NUMBERS: [&str; 16] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16"];
    let columns = (1..=count as i64 / 2).map(|column| column * PITCH);
    let points = columns.clone().map(|x| (x, 80)).chain(columns.rev().map(|x| (x, 20)));
    Shape { centre: None, legs: NUMBERS.into_iter().zip(points).collect() }
}

/// How far right of and below its corner a part can have a leg.
fn reach(kind: &str) -> f64 {
    const SMALL: &[&str] =
        &["resistor", "led", "rgbled", "pushbutton", "potentiometer", "buzzer", "piezo", "gnd", "vcc"];
    if SMALL.contains(&kind) { 140.0 } else { 340.0 }
}

/// A corner on the grid, and a number of quarter turns.
#[derive(Clone, Copy)]
struct Pose {
    corner: Point,
    turns: i64,
}

impl Pose {
    fn of(part: &Node) -> Option<Pose> {
        let steps = |value: f64, step: i64| (value.abs() < 1e9 && value % step as f64 == 0.0).then_some(value as i64);
        let corner = (steps(part.number_at("x")?, PITCH)?, steps(part.number_at("y")?, PITCH)?);
        let rotation = if part.setting("rot").ok()?.is_some() { part.number_at("rot")? } else { 0.0 };
        let turns = (steps(rotation, 90)? / 90).rem_euclid(4);
        part.unknown_keys(KNOWN_KEYS).ok()?.next().is_none().then_some(Pose { corner, turns })
    }

    fn to_canvas(self, point: Point, centre: Point) -> Point {
        let (x, y) = turned(point, centre, self.turns);
        (self.corner.0 + x, self.corner.1 + y)
    }

    fn to_part(self, (x, y): Point, centre: Point) -> Point {
        turned((x - self.corner.0, y - self.corner.1), centre, 4 - self.turns)
    }
}

fn turned(point: Point, centre: Point, turns: i64) -> Point {
    (0..turns).fold(point, |(x, y), _| (centre.0 - (y - centre.1), centre.1 + (x - centre.0)))
}

struct Breadboard {
    index: usize,
    columns: i64,
    rail_holes: i64,
    centre: Point,
    /// `None` if it is not known where the holes are.
    pose: Option<Pose>,
    /// The lowest and highest x and y of a hole.
    bounds: [(f64, f64); 2],
}

impl Breadboard {
    fn of(index: usize, part: &Node) -> Option<Breadboard> {
        let (columns, rail_holes, centre) = match part.text_at("type")? {
            "breadboard" => (63, 50, (640, 200)),
            "breadboard-half" => (30, 25, (320, 200)),
            _ => return None,
        };
        // The centre of the long one is only good enough for its outline: no saved project shows it turned.
        let pose = Pose::of(part).filter(|pose| pose.turns == 0 || columns == 30);
        let turns = ((part.number_at("rot").unwrap_or_default() / 90.0).round() as i64).rem_euclid(4);
        let [first, last] =
            [(PITCH, RAILS[0].1), (columns * PITCH, RAILS[3].1)].map(|hole| turned(hole, centre, turns));
        let margin = if pose.is_some() { 0 } else { 2 * PITCH };
        let span =
            |corner: f64, a: i64, b: i64| (corner + (a.min(b) - margin) as f64, corner + (a.max(b) + margin) as f64);
        let bounds = [span(part.number_at("x")?, first.0, last.0), span(part.number_at("y")?, first.1, last.1)];
        Some(Breadboard { index, columns, rail_holes, centre, pose, bounds })
    }

    fn is_near(&self, corner: [f64; 2], reach: f64) -> bool {
        // A part that is turned can have a leg before its corner.
        let overhang = reach / 4.0;
        corner.iter().zip(self.bounds).all(|(at, (low, high))| (low - reach..=high + overhang).contains(at))
    }

    fn hole(&self, (x, y): Point) -> Option<String> {
        let column = x / PITCH;
        let named = |rows: &[(&'static str, i64)]| rows.iter().find(|&&(_, at)| at == y).map(|&(name, _)| name);
        if let Some(row) = named(&ROWS) {
            return (1..=self.columns).contains(&column).then(|| format!("{row}{column}"));
        }
        // A rail starts at the second column, and leaves out every sixth hole.
        let (rail, step) = (named(&RAILS)?, column - 2);
        let number = step - step / 6 + 1;
        (step >= 0 && step % 6 != 5 && number <= self.rail_holes).then(|| format!("{rail}{number}"))
    }
}

/// Adds a hidden wire for each leg in a hole. `parts` are the nodes of the diagram's parts.
pub fn seat(parts: &[Node], file: &mut DiagramFile) {
    let breadboards: Vec<_> =
        parts.iter().enumerate().filter_map(|(index, part)| Breadboard::of(index, part)).collect();
    for (index, part) in parts.iter().enumerate() {
        let kind = part.text_at("type").unwrap_or_default();
        let (Some(x), Some(y)) = (part.number_at("x"), part.number_at("y")) else { continue };
        if kind.starts_with("breadboard") || NEVER_SEATED.contains(&kind) {
            continue;
        }
        let placed = shape(kind).zip(Pose::of(part)).filter(|(shape, pose)| shape.centre.is_some() || pose.turns == 0);
        let reach = reach(kind);
        // Where breadboards overlap, a leg is in the one that was drawn last.
        let mut seated_legs = Vec::new();
        for breadboard in breadboards.iter().rev().filter(|breadboard| breadboard.is_near([x, y], reach)) {
            let (Some((shape, pose)), Some(breadboard_pose)) = (&placed, breadboard.pose) else {
                file.unknown_seats.push((index, breadboard.index));
                break;
            };
            for &(leg, point) in &shape.legs {
                let point = pose.to_canvas(point, shape.centre.unwrap_or_default());
                let point = breadboard_pose.to_part(point, breadboard.centre);
                let Some(hole) = breadboard.hole(point).filter(|_| !seated_legs.contains(&leg)) else { continue };
                let end =
                    |part: usize, pin: &str| PinName { part: file.diagram.parts[part].id.clone(), pin: pin.into() };
                let (from, to) = (end(index, leg), end(breadboard.index, &hole));
                file.add_wire(Wire { from, to, is_hidden: true, ..Wire::default() }, &part.place);
                seated_legs.push(leg);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Node, Source, mokxi};

    /// The holes that the legs of a part are in, or `None` if that is not known.
    fn holes(breadboard: (&str, i32, i32, i32), part: (&str, i32, i32, i32)) -> Option<String> {
        let json =
            |id, (kind, x, y, rot)| format!(r#"{{"id": "{id}", "type": "{kind}", "x": {x}, "y": {y}, "rot": {rot}}}"#);
        let text = format!(r#"{{"parts": [{}, {}]}}"#, json("bb", breadboard), json("it", part));
        let file = mokxi::read(&Node::from_json(&Source::new("a", text)).unwrap(), &mut Vec::new()).unwrap().file;
        let holes: Vec<_> =
            file.diagram.wires.iter().map(|wire| format!("{}={}", wire.from.pin, wire.to.pin)).collect();
        file.unknown_seats.is_empty().then(|| holes.join(" "))
    }

    #[test]
    fn legs_are_in_the_holes_below_them() {
        let (long, turned) = (("breadboard", 100, -100, 0), ("breadboard-half", 0, 0, 90));
        for (breadboard, part, expected) in [
            (long, ("resistor", 1140, 0, 0), "1=h52 2=h56"),
            (long, ("resistor", 1140, 0, 180), "1=h56 2=h52"),
            (long, ("resistor", 300, -40, 90), "1=tn10 2=h12"),
            (long, ("resistor", 200, -40, 90), "2=h7"),
            (long, ("resistor", 200, -60, 0), ""),
            (long, ("led", 100, 80, 0), "A=d1 C=d2"),
            (long, ("led", 80, 80, 0), "C=d1"),
            (turned, ("resistor", 280, 100, 0), "1=d12 2=f12"),
            (turned, ("led", 400, 100, 90), "A=i12 C=i13"),
            (
                long,
                ("74hc08", 1240, 40, 0),
                "1=e58 2=e59 3=e60 4=e61 5=e62 6=e63 9=f63 10=f62 11=f61 12=f60 13=f59 14=f58",
            ),
            (long, ("pushbutton", -100, 0, 0), ""),
        ] {
            assert_eq!(holes(breadboard, part).as_deref(), Some(expected), "{part:?}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let half = ("breadboard-half", 0, 0, 0);
        assert_eq!(holes(half, ("pushbutton", 100, 140, 0)), None);
        assert_eq!(holes(half, ("l293d", 100, 140, 180)), None);
        assert_eq!(holes(half, ("resistor", 105, 100, 0)), None);
        assert_eq!(holes(half, ("resistor", 100, 100, 45)), None);
        assert_eq!(holes(("breadboard", 0, 0, 90), ("resistor", 600, -300, 0)), None);
    }
}
