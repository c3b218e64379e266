//! A water wheel with a Hall sensor.

use mokxi_circuit::{Context, Device, PinId, Time};

use super::{looks, open_drain, setting};
use crate::drawing::Colour;
use crate::{Attribute, PartType, Pin, Values};

const PULSES_A_LITRE: f64 = 450.0;
/// The wheel stands still below this, in litres a minute.
const LEAST_FLOW: f64 = 0.01;
const FLOW: Attribute = Attribute::live(&["flow"], Values::number(0.0..=30.0, "L/min"), "0", "of the water");

pub static PART: PartType = PartType {
    title: "YF-S201 flow meter",
    description: "`SIG` is pulled up, and gives a square wave of 450 pulses a litre: 7.5 Hz for each litre a minute. A \
        new flow counts at once.",
    type_names: &["yfs201"],
    pins: &[Pin::supply(&["VCC"]), Pin::ground(&["GND"]), Pin::new(&["SIG"])],
    attributes: &[FLOW, Attribute::new(&["model"], Values::Choice(&["YF-S201"]), "YF-S201", "no other is simulated")],
    probes: &[setting(FLOW)],
    build: |part| {
        let (output, flow) = (part.pin("SIG"), part.number("flow"));
        part.circuit.drive(output, open_drain(true));
        Ok(Some(part.circuit.device(Wheel { output, flow, is_high: true, next_edge: Time::NEVER }, &[])))
    },
    draw: |canvas| {
        looks::breakout(canvas, Colour::BLACK_BOARD, "YF-S201", &["VCC", "GND", "SIG"], &[("flow", "L/min")]);
    },
    ..PartType::BLANK
};

#[derive(Clone)]
struct Wheel {
    output: PinId,
    flow: f64,
    is_high: bool,
    next_edge: Time,
}

impl Wheel {
    /// `share` is how much of the way between two edges is left to go.
    fn turn(&mut self, share: f64, circuit: &mut Context) {
        self.next_edge = Time::NEVER;
        if self.flow >= LEAST_FLOW {
            let delay = Time((share * self.ticks_between_edges()).ceil() as u64);
            self.next_edge = circuit.now + delay;
            circuit.wake_after(delay);
        }
    }

    fn ticks_between_edges(&self) -> f64 {
        60.0 * Time::SECOND.0 as f64 / (2.0 * PULSES_A_LITRE * self.flow)
    }
}

impl Device for Wheel {
    fn nets_changed(&mut self, circuit: &mut Context) {
        if self.next_edge == Time::NEVER {
            self.turn(1.0, circuit);
        }
    }

    fn set(&mut self, _control: &str, flow: f64, circuit: &mut Context) {
        let share = match self.next_edge {
            Time::NEVER => 1.0,
            edge => edge.0.saturating_sub(circuit.now.0) as f64 / self.ticks_between_edges(),
        };
        self.flow = flow;
        self.turn(share, circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if circuit.now >= self.next_edge {
            self.is_high = !self.is_high;
            circuit.drive(self.output, open_drain(self.is_high));
            self.turn(1.0, circuit);
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.flow
    }
}
