//! Flip-flops.

use mokxi_circuit::{Context, Device, DeviceId, Drive, Phase, PinId, Time};

use super::gate::draw_block;
use super::{Edge, Outputs};
use crate::{Assembly, PartType, Pin, Probe, Values};

pub static D: PartType = PartType {
    title: "Flip-flop, D",
    description: "It starts low, and `Q` takes the level of `D` when `CLK` rises. At any time, a high `R` clears it, or \
        else a high `S` sets it. All flip-flops that one edge reaches, even through gates, sample before any changes. \
        A floating input counts as low.",
    type_names: &["wokwi-flip-flop-d", "wokwi-flip-flop-dr", "wokwi-flip-flop-dsr"],
    pins: &[
        Pin::new(&["D"]),
        Pin::new(&["CLK"]),
        Pin::new(&["S"]),
        Pin::new(&["R"]),
        Pin::new(&["Q"]),
        Pin::new(&["NOTQ"]),
    ],
    probes: &[Probe::new("q", Values::Flag, "whether `Q` is high")],
    build: |part| {
        let data = part.pin("D");
        Ok(Some(add(part, Some(data))))
    },
    draw: |canvas| draw_block(canvas, "DFF", &["D", "CLK", "S", "R"], &["Q", "NOTQ"], canvas.probe("q")),
    ..PartType::BLANK
};

pub static SR: PartType = PartType {
    title: "Flip-flop, SR",
    description: "It starts low. When `CLK` rises, a high `R` clears it, or else a high `S` sets it.",
    type_names: &["wokwi-flip-flop-sr"],
    pins: &[Pin::new(&["S"]), Pin::new(&["CLK"]), Pin::new(&["R"]), Pin::new(&["Q"]), Pin::new(&["NOTQ"])],
    build: |part| Ok(Some(add(part, None))),
    draw: |canvas| draw_block(canvas, "SR", &["S", "CLK", "R"], &["Q", "NOTQ"], canvas.probe("q")),
    ..D
};

fn add(part: Assembly, data: Option<PinId>) -> DeviceId {
    let (heard @ [clock, set, reset], outputs) = (part.pins(["CLK", "S", "R"]), Outputs::new(part.pins(["Q", "NOTQ"])));
    part.circuit.device(FlipFlop { clock: Edge::new(clock), data, set, reset, outputs, is_set: false }, &heard)
}

#[derive(Clone)]
struct FlipFlop {
    clock: Edge,
    /// Without it, `set` and `reset` wait for the clock.
    data: Option<PinId>,
    set: PinId,
    reset: PinId,
    outputs: Outputs<2>,
    is_set: bool,
}

impl Device for FlipFlop {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let has_risen = self.clock.has_risen(circuit);
        if let Some(data) = self.data.filter(|_| has_risen) {
            self.is_set = circuit.is_high(data);
        }
        if has_risen || self.data.is_some() {
            // While gates take their first levels, `S` may glitch.
            let holds = self.is_set && !circuit.is_powering_on();
            self.is_set = !circuit.is_high(self.reset) && (holds || circuit.is_high(self.set));
        }
        circuit.wake_in(Phase::Clocked);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.outputs.drive([self.is_set, !self.is_set].map(Drive::from), circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.is_set)
    }
}
