//! A Bluetooth serial module, as far as it passes on what a phone sends.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::player::{Message, Player};
use crate::drawing::{Colour, Side};
use crate::{Attribute, PartType, Pin, Poke, Values};

const FRAME_BITS: u32 = 10;

pub static PART: PartType = PartType {
    title: "HC-05 Bluetooth module",
    description: "It is always connected, so `STATE` is high. Each poke is a byte from the phone, and leaves `TXD` as \
        8N1, after any that are waiting. What firmware sends to `RXD` is dropped, and there is no AT mode.",
    type_names: &["hc05"],
    pins: &[
        Pin::new(&["EN", "KEY"]),
        Pin::supply(&["VCC"]),
        Pin::ground(&["GND"]),
        Pin::new(&["TXD"]),
        Pin::new(&["RXD"]),
        Pin::new(&["STATE"]),
    ],
    attributes: &[Attribute::new(&["baud"], Values::whole(1200..=1_382_400), "9600", "bits a second")],
    pokes: &[Poke::new(0..=255, "sends this byte")],
    build: |part| {
        let ([output, state], bit) = (part.pins(["TXD", "STATE"]), Time(Time::SECOND.0 / part.number("baud") as u64));
        part.circuit.drive(output, Drive::High);
        part.circuit.drive(state, Drive::High);
        Ok(Some(part.circuit.device(Hc05 { output, bit, frames: Player::new() }, &[])))
    },
    draw: |canvas| {
        canvas.board(62.0, 120.0, Colour::BLUE_BOARD);
        canvas.chip([11.0, 24.0, 40.0, 44.0], "HC-05");
        canvas.header(Side::Bottom, (7.0, 115.0), &["EN", "VCC", "GND", "TXD", "RXD", "STATE"]);
    },
    ..PartType::BLANK
};

#[derive(Clone, Copy)]
struct Frame {
    byte: u8,
    bit: Time,
}

impl Message for Frame {
    type State = bool;

    fn state(self, index: u32) -> Option<(bool, Time)> {
        let bits = 1 << (FRAME_BITS - 1) | u32::from(self.byte) << 1;
        (index < FRAME_BITS).then(|| (bits >> index & 1 == 1, self.bit))
    }
}

#[derive(Clone)]
struct Hc05 {
    output: PinId,
    bit: Time,
    frames: Player<Frame>,
}

impl Device for Hc05 {
    fn set(&mut self, _control: &str, byte: f64, circuit: &mut Context) {
        self.frames.push(Frame { byte: byte as u8, bit: self.bit });
        self.wake(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if let Some(is_high) = self.frames.advance(circuit) {
            circuit.drive(self.output, Drive::from(is_high));
        }
    }
}
