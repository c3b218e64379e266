//! A clock generator.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::gate::draw_block;
use crate::{Attribute, PartType, Pin, Values};

pub static PART: PartType = PartType {
    title: "Clock generator",
    description: "A square wave that starts low. Each edge is an event, so a fast clock slows a run, unless nothing \
        is wired to hear it.",
    type_names: &["wokwi-clock-generator"],
    pins: &[Pin::new(&["CLK"]), Pin::new(&["GND"])],
    attributes: &[Attribute::new(&["frequency"], Values::number(0.0..=1e9, "Hz"), "10k", "`1.3m` is 1.3 MHz")],
    build: |part| {
        let output = part.pin("CLK");
        let edges_a_kilosecond = (part.number("frequency") * 2e3).round() as u128;
        Ok(Some(part.circuit.device(Generator { output, edges_a_kilosecond, is_running: false }, &[output])))
    },
    draw: |canvas| {
        let hertz = canvas.number("frequency");
        let (factor, unit) = [(1e6, "M"), (1e3, "k")].into_iter().find(|it| hertz >= it.0).unwrap_or((1.0, ""));
        let level = f64::from(canvas.device::<Generator>().edges_until(canvas.now()) % 2 == 1);
        draw_block(canvas, &format!("{}{unit}", hertz / factor), &[], &["CLK"], level);
    },
    ..PartType::BLANK
};

const KILOSECOND: u128 = 1000 * Time::SECOND.0 as u128;

#[derive(Clone)]
struct Generator {
    output: PinId,
    edges_a_kilosecond: u128,
    is_running: bool,
}

impl Generator {
    fn edges_until(&self, now: Time) -> u128 {
        u128::from(now.0) * self.edges_a_kilosecond / KILOSECOND
    }

    fn run(&mut self, circuit: &mut Context) {
        let edges = self.edges_until(circuit.now);
        circuit.drive(self.output, Drive::from(edges % 2 == 1));
        self.is_running = self.edges_a_kilosecond > 0;
        if self.is_running {
            let next_edge = ((edges + 1) * KILOSECOND).div_ceil(self.edges_a_kilosecond);
            circuit.wake_after(Time(next_edge.try_into().unwrap_or(u64::MAX)) - circuit.now);
        }
    }
}

impl Device for Generator {
    fn nets_changed(&mut self, circuit: &mut Context) {
        if circuit.is_powering_on() {
            self.pin_watched(circuit);
        }
    }

    fn pin_watched(&mut self, circuit: &mut Context) {
        if !self.is_running {
            self.run(circuit);
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.is_running = false;
        if circuit.is_heard_by_others(self.output) {
            self.run(circuit);
        }
    }
}
