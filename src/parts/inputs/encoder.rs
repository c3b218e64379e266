//! The KY-040 rotary encoder.

use mokxi_circuit::{Context, Device, Drive, Time};

use super::contact::{BOUNCE, Contact, IS_PRESSED, PRESS};
use super::player::{Message, Player};
use crate::drawing::{Canvas, Colour, Side, towards};
use crate::logic::Outputs;
use crate::{Attribute, Control, PartType, Pin, Probe, Values};

const EDGE_TO_EDGE: Time = Time::from_micros(2500);
const DEGREES_A_DETENT: f64 = 18.0;
/// Whether `CLK` and `DT` are low, after each edge clockwise from a detent.
const CONTACTS: [[bool; 2]; 4] = [[false, false], [true, false], [true, true], [false, true]];

pub static PART: PartType = PartType {
    title: "Rotary encoder, KY-040",
    description: "`CLK` and `DT` are pulled up, and each goes low once between two detents: `CLK` first, if it turns \
        clockwise. A detent takes 10 ms, and has four clean edges. The Encoder library counts up by 4 for it with its \
        first pin on `DT`. Pressing the knob joins `SW` to `GND`.",
    type_names: &["wokwi-ky-040", "rotary"],
    pins: &[Pin::new(&["CLK"]), Pin::new(&["DT"]), Pin::new(&["SW"]), Pin::supply(&["VCC"]), Pin::ground(&["GND"])],
    attributes: &[Attribute { default: "0", meaning: "whether the button bounces", ..BOUNCE }],
    ignored_attributes: &["detents"],
    controls: &[
        Control::new(
            &["turn"],
            Values::whole(-10_000..=10_000),
            "turns it by this many detents, clockwise if positive",
        ),
        PRESS,
    ],
    probes: &[
        Probe::new("position", Values::number(f64::NEG_INFINITY..=f64::INFINITY, ""), "detents turned so far"),
        IS_PRESSED,
    ],
    build: |mut part| {
        let pins = part.pins(["SW", "GND"]);
        let button = Contact::between(&mut part, pins);
        let outputs = Outputs::new(part.pins(["CLK", "DT"]));
        Ok(Some(part.circuit.device(Encoder { outputs, button, turns: Player::new(), edges: 0 }, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let (centre, angle) = ((38.0, 32.0), canvas.probe("position") * DEGREES_A_DETENT);
    canvas.size(116.5, 70.4);
    canvas.panel([0.0, 0.0, 120.0, 70.4], Colour::BLACK_BOARD);
    canvas.header(Side::Right, (116.0, 7.9), &["CLK", "DT", "SW", "VCC", "GND"]);
    canvas.panel([13.0, 7.0, 50.0, 50.0], Colour::METAL);
    canvas.knob(centre, 19.0 - 3.0 * canvas.probe("pressed"), Colour::METAL.lighter(0.5));
    canvas.line(&[towards(centre, angle, 5.0), towards(centre, angle, 14.0)], 2.5, Colour::INK);
}

/// By a number of detents.
#[derive(Clone, Copy)]
struct Turn(i32);

impl Message for Turn {
    /// Which way the next edge is.
    type State = i32;

    fn state(self, index: u32) -> Option<(i32, Time)> {
        (index < 4 * self.0.unsigned_abs()).then_some((self.0.signum(), EDGE_TO_EDGE))
    }
}

#[derive(Clone)]
struct Encoder {
    outputs: Outputs<2>,
    button: Contact,
    turns: Player<Turn>,
    edges: i64,
}

impl Device for Encoder {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let contacts = CONTACTS[self.edges.rem_euclid(4) as usize];
        self.outputs.drive(contacts.map(|is_low| if is_low { Drive::Low } else { Drive::PullUp }), circuit);
    }

    fn set(&mut self, control: &str, value: f64, circuit: &mut Context) {
        match control {
            "turn" => self.turns.push(Turn(value as i32)),
            _ => self.button.set(control, value, circuit),
        }
        self.wake(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.button.wake(circuit);
        self.edges += i64::from(self.turns.advance(circuit).unwrap_or(0));
        self.nets_changed(circuit);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        if probe == "position" { self.edges as f64 / 4.0 } else { self.button.read(probe, now) }
    }
}
