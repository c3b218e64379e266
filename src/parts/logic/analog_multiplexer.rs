//! The CD74HC4067 analog multiplexer.

use mokxi_circuit::{Context, Device, PinId, SwitchId, Time};

use super::bits_of;
use crate::drawing::{Canvas, Colour, Side};
use crate::{PartType, Pin, Probe, Values};

macro_rules! pins {
    ($($channel:literal)*) => {
        &[
            Pin::new(&["COM", "SIG"]),
            Pin::new(&["S0"]),
            Pin::new(&["S1"]),
            Pin::new(&["S2"]),
            Pin::new(&["S3"]),
            Pin::new(&["EN"]),
            $(Pin::new(&[concat!("I", $channel), concat!("C", $channel)]),)*
            Pin::supply(&["VCC"]),
            Pin::ground(&["GND"]),
        ]
    };
}

pub static PART: PartType = PartType {
    title: "CD74HC4067 multiplexer",
    description: "Unless `EN` is high, it joins `COM` to the channel that `S0` to `S3` spell, both ways and with no \
        resistance. It breaks before it makes. Floating inputs count as low.",
    type_names: &["board-cd74hc4067", "cd74hc4067"],
    pins: pins!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
    probes: &[Probe::new("channel", Values::whole(-1..=15), "the one that is joined, or -1")],
    build: |part| {
        let (heard @ [enable, address @ ..], common) = (part.pins(["EN", "S0", "S1", "S2", "S3"]), part.pin("COM"));
        let channels: [PinId; 16] = std::array::from_fn(|channel| part.pin(&format!("I{channel}")));
        let switches = channels.map(|channel| part.circuit.switch(common, channel));
        Ok(Some(part.circuit.device(Multiplexer { enable, address, switches, joined: None }, &heard)))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let channels: Vec<_> = (0..16).rev().map(|channel| format!("I{channel}")).collect();
    canvas.board(67.2, 153.6, Colour::BLUE_BOARD);
    canvas.header(Side::Left, (4.8, 43.2), &["COM", "S3", "S2", "S1", "S0", "EN", "VCC", "GND"]);
    canvas.header(Side::Right, (62.4, 4.8), &channels.iter().map(String::as_str).collect::<Vec<_>>());
    canvas.turned(-90.0, (33.6, 76.8), |canvas| canvas.chip([6.6, 67.8, 54.0, 18.0], "HC4067"));
}

#[derive(Clone)]
struct Multiplexer {
    enable: PinId,
    address: [PinId; 4],
    switches: [SwitchId; 16],
    joined: Option<u8>,
}

impl Device for Multiplexer {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let joined = (!circuit.is_high(self.enable)).then(|| bits_of(circuit, &self.address));
        let before = std::mem::replace(&mut self.joined, joined);
        for (channel, is_closed) in [(before, false), (joined, true)] {
            if let Some(channel) = channel.filter(|_| before != joined) {
                circuit.switch(self.switches[usize::from(channel)], is_closed);
            }
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.joined.map_or(-1.0, f64::from)
    }
}
