//! Logic gates, and the multiplexer of two inputs.

pub mod chips;

use mokxi_circuit::{Context, Device, DeviceId, Drive, Phase, PinId, Time};

use super::{Outputs, bits_of};
use crate::drawing::{Canvas, Colour, Side};
use crate::{Assembly, PartType, Pin, Probe, Values};

/// Bit `n` of a gate's table is its output when its inputs spell `n`, with the first input as the lowest bit.
macro_rules! gate {
    ($title:literal, $type_name:literal, [$($input:literal),*], $table:literal, $symbol:literal, $when:literal) => {
        PartType {
            title: $title,
            description: concat!("`OUT` ", $when, ". It has no delay, and a floating input counts as low."),
            type_names: &[$type_name],
            pins: &[$(Pin::new(&[$input]),)* Pin::new(&["OUT"])],
            probes: &[Probe::new("out", Values::Flag, "whether `OUT` is high")],
            build: |part| Ok(Some(add(part, &[$($input),*], $table))),
            draw: |canvas| draw_block(canvas, $symbol, &[$($input),*], &["OUT"], canvas.probe("out")),
            ..PartType::BLANK
        }
    };
}

pub static BUFFER: PartType = gate!("Gate, buffer", "wokwi-gate-buffer", ["IN"], 0b10, "BUF", "follows `IN`");
pub static NOT: PartType = gate!("Gate, NOT", "wokwi-gate-not", ["IN"], 0b01, "NOT", "is the opposite of `IN`");
pub static AND: PartType = gate!("Gate, AND", "wokwi-gate-and-2", ["A", "B"], 0b1000, "AND", "is high if both are");
pub static NAND: PartType =
    gate!("Gate, NAND", "wokwi-gate-nand-2", ["A", "B"], 0b0111, "NAND", "is low if both are high");
pub static OR: PartType = gate!("Gate, OR", "wokwi-gate-or-2", ["A", "B"], 0b1110, "OR", "is high if either is");
pub static NOR: PartType = gate!("Gate, NOR", "wokwi-gate-nor-2", ["A", "B"], 0b0001, "NOR", "is high if neither is");
pub static XOR: PartType = gate!("Gate, XOR", "wokwi-gate-xor-2", ["A", "B"], 0b0110, "XOR", "is high if they differ");
pub static XNOR: PartType =
    gate!("Gate, XNOR", "wokwi-gate-xnor-2", ["A", "B"], 0b1001, "XNOR", "is high if they are alike");
pub static MULTIPLEXER: PartType = gate!(
    "Multiplexer",
    "wokwi-mux-2",
    ["A", "B", "SEL"],
    0b1100_1010,
    "MUX",
    "follows `B` if `SEL` is high, else `A`"
);

fn add(part: Assembly, inputs: &[&str], table: u8) -> DeviceId {
    let inputs: Vec<_> = inputs.iter().map(|name| part.pin(name)).collect();
    let gate = Gate { inputs: inputs.clone(), output: Outputs::new(part.pins(["OUT"])), table, is_high: false };
    part.circuit.device(gate, &inputs)
}

/// A box with inputs on the left, outputs on the right, and a light for the first output.
pub(super) fn draw_block(canvas: &mut Canvas, symbol: &str, inputs: &[&str], outputs: &[&str], level: f64) {
    const PITCH: f64 = 19.2;
    let height = PITCH * inputs.len().max(2) as f64;
    canvas.size(96.0, height);
    canvas.panel([14.0, 0.0, 68.0, height], Colour::BLUE_BOARD);
    for (side, names, root, tip) in [(Side::Left, inputs, 13.0, 0.0), (Side::Right, outputs, 83.0, 96.0)] {
        let first = (height + PITCH - PITCH * names.len() as f64) / 2.0;
        for (name, (_, y)) in side.row((tip, first), PITCH, names) {
            canvas.leg(name, (root, y), (tip, y));
            canvas.pin_label(side, (root, y), name);
        }
    }
    canvas.label((47.0, height / 2.0), 6.5, symbol, Colour::SILK);
    canvas.light((47.0, height / 2.0 + 11.0), 2.2, Colour::GREEN, level);
}

#[derive(Clone)]
struct Gate {
    inputs: Vec<PinId>,
    output: Outputs<1>,
    table: u8,
    is_high: bool,
}

impl Device for Gate {
    fn nets_changed(&mut self, circuit: &mut Context) {
        circuit.wake_in(Phase::Combinational);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.is_high = self.table >> bits_of(circuit, &self.inputs) & 1 == 1;
        self.output.drive([Drive::from(self.is_high)], circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.is_high)
    }
}
