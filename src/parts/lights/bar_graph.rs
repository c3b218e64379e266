//! Ten LEDs in one package.

use mokxi_circuit::{Context, Device, Time};

use crate::drawing::{Canvas, Colour, MM, PITCH};
use crate::glow::Leds;
use crate::{LIT_BRIGHTNESS, PartType, Pin, Probe, Values};

macro_rules! bar_graph {
    ($($bar:literal)*) => {
        PartType {
            title: "LED bar graph",
            description: "Ten bars, from the top. Each conducts as an [LED](#led) does, but not in series with another.",
            type_names: &["wokwi-led-bar-graph"],
            pins: &[$(Pin::new(&[concat!("A", $bar)]),)* $(Pin::new(&[concat!("C", $bar)]),)*],
            bare_leds: &[$([concat!("A", $bar), concat!("C", $bar)]),*],
            ignored_attributes: &["color", "offColor", "values"],
            probes: &[
                Probe::new("lit", Values::whole(0..=10), "how many bars are lit"),
                Probe::new("bars", Values::whole(0..=1023), "which are lit: the first is 1, the second 2, the third 4, and so on"),
            ],
            build: |part| {
                let ends: Vec<_> = PART.bare_leds.iter().map(|&names| part.pins(names)).collect();
                Ok(Some(part.circuit.device(BarGraph(Leds::new(ends.clone())), ends.as_flattened())))
            },
            draw,
            ..PartType::BLANK
        }
    };
}

pub static PART: PartType = bar_graph!(1 2 3 4 5 6 7 8 9 10);

#[derive(Clone)]
struct BarGraph(Leds);

impl Device for BarGraph {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.0.follow(circuit);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        let lit = self.0.glows().enumerate().filter(|(_, glow)| glow.brightness(now) > LIT_BRIGHTNESS);
        match probe {
            "lit" => lit.count() as f64,
            "bars" => lit.map(|(bar, _)| f64::from(1 << bar)).sum(),
            _ => unreachable!(),
        }
    }
}

fn draw(canvas: &mut Canvas) {
    let bars = canvas.probe("bars") as u32;
    canvas.board(10.1 * MM, 25.5 * MM, Colour::BLACK);
    for (bar, [anode, cathode]) in PART.bare_leds.iter().enumerate() {
        let colour = match (canvas.given("color"), bar) {
            _ if bars >> bar & 1 == 0 => Colour::INK,
            ("GYR", 0..5) => Colour::GREEN,
            ("BCYR", 0) => Colour::BLUE,
            ("BCYR", 1..5) => Colour::hex(0x3fe0d0),
            ("GYR" | "BCYR", 5..8) => Colour::AMBER,
            _ => canvas.given_colour("color", Colour::RED),
        };
        let y = (bar as f64 + 0.5) * PITCH;
        canvas.rectangle([2.5 * MM, y - 3.3, 5.0 * MM, 6.6], colour);
        for (name, x) in [(anode, 1.27 * MM), (cathode, 8.83 * MM)] {
            canvas.disc((x, y), 1.9, Colour::METAL);
            canvas.pin(name, (x, y));
        }
    }
}
