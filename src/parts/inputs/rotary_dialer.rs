//! A telephone's dial.

use mokxi_circuit::{Context, Device, SwitchId, Time};

use super::player::{Message, Player};
use crate::drawing::{Canvas, Colour, PITCH, Side, towards};
use crate::{Control, PartType, Pin, Probe, Values};

const WIND_UP: Time = Time::from_millis(200);
const BREAK: Time = Time::from_millis(60);
const MAKE: Time = Time::from_millis(40);
const BETWEEN_DIGITS: Time = Time::from_millis(300);

pub static PART: PartType = PartType {
    title: "Rotary dialer",
    description: "`DIAL` is joined to `GND` while a digit is dialled. `PULSE` is joined to it at rest, and breaks for 60 \
        ms in each 100, as often as the digit says, or ten times for 0. The first pulse comes after 200 ms, and the \
        next digit 300 ms after the last. Its contacts do not bounce.",
    type_names: &["wokwi-rotary-dialer"],
    pins: &[Pin::new(&["GND"]), Pin::new(&["DIAL"]), Pin::new(&["PULSE"])],
    controls: &[Control::new(&["dial"], Values::whole(0..=9), "dials this digit, after any that are waiting")],
    probes: &[Probe::new("dialling", Values::Flag, "whether it has yet to finish a digit")],
    build: |part| {
        let [ground, contacts @ ..] = part.pins(["GND", "DIAL", "PULSE"]);
        let switches = contacts.map(|contact| part.circuit.switch(ground, contact));
        Ok(Some(part.circuit.device(Dialer { switches, digits: Player::new() }, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let centre = (133.0, 133.0);
    canvas.size(266.0, 286.0);
    for (name, (x, y)) in Side::Bottom.row((122.0, 286.0), PITCH, &["GND", "DIAL", "PULSE"]) {
        canvas.leg(name, (x, 255.0), (x, y));
    }
    canvas.knob(centre, 131.0, Colour::PLASTIC);
    canvas.knob(centre, 66.0, Colour::METAL.lighter(0.4));
    for pulses in 1..=10_u8 {
        let hole = towards(centre, 88.0 - 28.0 * f64::from(pulses), 99.0);
        canvas.knob(hole, 20.0, Colour::SILK);
        canvas.label(hole, 16.0, &(pulses % 10).to_string(), Colour::INK);
    }
    canvas.line(&[towards(centre, 120.0, 95.0), towards(centre, 120.0, 128.0)], 6.0, Colour::METAL);
}

#[derive(Clone, Copy)]
struct Digit {
    pulses: u32,
}

const AT_REST: [bool; 2] = [false, true];

impl Message for Digit {
    /// Whether `DIAL` and `PULSE` are closed.
    type State = [bool; 2];

    fn state(self, index: u32) -> Option<([bool; 2], Time)> {
        match index {
            0 => Some(([true, true], WIND_UP)),
            _ if index > 2 * self.pulses => (index == 2 * self.pulses + 1).then_some((AT_REST, BETWEEN_DIGITS)),
            _ if index.is_multiple_of(2) => Some(([true, true], MAKE)),
            _ => Some(([true, false], BREAK)),
        }
    }
}

#[derive(Clone)]
struct Dialer {
    switches: [SwitchId; 2],
    digits: Player<Digit>,
}

impl Dialer {
    fn move_contacts(&self, closed: [bool; 2], circuit: &mut Context) {
        self.switches.into_iter().zip(closed).for_each(|(switch, is_closed)| circuit.switch(switch, is_closed));
    }
}

impl Device for Dialer {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.move_contacts(AT_REST, circuit);
    }

    fn set(&mut self, _control: &str, digit: f64, circuit: &mut Context) {
        self.digits.push(Digit { pulses: if digit == 0.0 { 10 } else { digit as u32 } });
        self.wake(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if let Some(closed) = self.digits.advance(circuit) {
            self.move_contacts(closed, circuit);
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(!self.digits.is_idle())
    }
}
