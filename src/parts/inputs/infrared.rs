//! An infrared remote and receiver, which speak NEC's protocol.

use mokxi_circuit::{Context, Device, Drive, Level, PinId, Time};

use super::player::{Message, Player};
use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::{Control, KEY_DOWN, KEY_UP, PartType, Pin, Poke, Probe, Values};

/// A net that is low during a burst of light.
const AIR: &str = "infrared";
const UNIT_NANOS: u64 = 562_500;
/// From the start of one frame to the next: 108 ms.
const FRAME_UNITS: u64 = 192;
/// Each key's command, in rows of three. An empty label is a gap.
#[rustfmt::skip]
const KEYS: [(&str, u8); 21] = [
    ("power", 162), ("", 0), ("menu", 226),
    ("test", 34), ("plus", 2), ("back", 194),
    ("previous", 224), ("play", 168), ("next", 144),
    ("0", 104), ("minus", 152), ("C", 176),
    ("1", 48), ("2", 24), ("3", 122),
    ("4", 16), ("5", 56), ("6", 90),
    ("7", 66), ("8", 74), ("9", 82),
];

pub static RECEIVER: PartType = PartType {
    title: "IR receiver",
    description: "`DAT` is high, and low during each burst from any remote in the diagram. A control or a poke gives \
        this receiver alone an NEC frame, which takes 68 ms. Frames wait their turn, 108 ms apart. It does not see LEDs.",
    type_names: &["wokwi-ir-receiver", "irreceiver"],
    pins: &[Pin::ground(&["GND"]), Pin::supply(&["VCC"]), Pin::new(&["DAT", "OUT"])],
    controls: &[Control::new(&["command"], Values::whole(0..=255), "sends this command once, to address 0")],
    probes: &[Probe::new("sending", Values::Flag, "whether a frame of its own, or the gap after it, is under way")],
    pokes: &[Poke::new(0..=0xff_ffff, "sends `0xAACC` once: command `CC` to address `AA`, which may have 16 bits")],
    build: |part| {
        let (data, air) = (part.pin("DAT"), part.circuit.medium(AIR));
        let receiver = Receiver { data, air, frames: Player::new(), is_in_burst: false };
        Ok(Some(part.circuit.device(receiver, &[air])))
    },
    draw: draw_receiver,
    ..PartType::BLANK
};

pub static REMOTE: PartType = PartType {
    title: "IR remote",
    description: "It reaches every IR receiver, with no wire. `click: { part: remote, key: power }` sends a key's NEC \
        command to address 0, and a key that is held sends a repeat code every 108 ms. The keys are `power` (162), \
        `menu` (226), `test` (34), `plus` (2), `back` (194), `previous` (224), `play` (168), `next` (144), `minus` \
        (152), `C` (176), and `0` to `9` (104, 48, 24, 122, 16, 56, 90, 66, 74, 82).",
    type_names: &["wokwi-ir-remote", "irremote"],
    pins: &[],
    ignored_attributes: &["key"],
    keys: Some(|_, _| KEYS.iter().map(|(label, _)| label.to_string()).collect()),
    build: |part| {
        let remote = Remote { air: part.circuit.medium(AIR), frames: Player::new(), held: None };
        Ok(Some(part.circuit.device(remote, &[])))
    },
    draw: draw_remote,
    ..RECEIVER
};

fn draw_receiver(canvas: &mut Canvas) {
    canvas.size(61.1, 88.8);
    for (name, (x, y)) in Side::Bottom.row((21.0, 87.8), PITCH, &["GND", "VCC", "DAT"]) {
        canvas.leg(name, (x, 70.0), (x, y));
    }
    canvas.panel([0.0, 0.0, 61.1, 72.0], Colour::BLACK_BOARD);
    canvas.panel([16.5, 10.0, 28.0, 34.0], Colour::METAL);
    canvas.knob((30.5, 27.0), 10.0, Colour::PLASTIC);
    canvas.label((30.5, 58.0), 7.0, "IR", Colour::SILK);
}

fn draw_remote(canvas: &mut Canvas) {
    let held = canvas.device::<Remote>().held;
    canvas.board(151.2, 316.2, Colour::SILK);
    for (key, (label, _)) in KEYS.iter().enumerate().filter(|(_, (label, _))| !label.is_empty()) {
        let centre = (30.6 + 45.0 * (key % 3) as f64, 36.0 + 41.0 * (key / 3) as f64);
        let colour = if *label == "power" { Colour::RED_BOARD } else { Colour::INK };
        canvas.knob(centre, 17.5, if held == Some(key) { Colour::AMBER } else { colour });
        canvas.label(centre, (30.0 / label.len() as f64).min(11.0), label, Colour::SILK);
    }
}

#[derive(Clone, Copy)]
enum Frame {
    /// Sent from the lowest bit.
    Data(u32),
    Repeat,
}

impl Frame {
    /// An address of 8 bits is followed by its inverse, as the command is.
    fn of(code: u32) -> Frame {
        let [command, low, high, _] = code.to_le_bytes();
        Frame::Data(u32::from_le_bytes([low, if high == 0 { !low } else { high }, command, !command]))
    }
}

impl Message for Frame {
    /// Whether there is light.
    type State = bool;

    fn state(self, index: u32) -> Option<(bool, Time)> {
        let units = match (self, index) {
            (_, 0) => 16,
            (Frame::Repeat, 1) => 4,
            (Frame::Repeat, 2) => 1,
            (Frame::Repeat, 3) => FRAME_UNITS - 21,
            (Frame::Data(_), 1) => 8,
            (Frame::Data(_), 2..=66) if index.is_multiple_of(2) => 1,
            (Frame::Data(bits), 3..=65) => 1 + 2 * u64::from(bits >> ((index - 3) / 2) & 1),
            (Frame::Data(bits), 67) => FRAME_UNITS - 89 - 2 * u64::from(bits.count_ones()),
            _ => return None,
        };
        Some((index.is_multiple_of(2), Time::from_nanos(units * UNIT_NANOS)))
    }
}

#[derive(Clone)]
struct Receiver {
    data: PinId,
    air: PinId,
    frames: Player<Frame>,
    is_in_burst: bool,
}

impl Device for Receiver {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let sees_light = self.is_in_burst || circuit.signal(self.air).level == Level::Low;
        circuit.drive(self.data, Drive::from(!sees_light));
    }

    fn set(&mut self, _control: &str, code: f64, circuit: &mut Context) {
        self.frames.push(Frame::of(code as u32));
        self.wake(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.is_in_burst = self.frames.advance(circuit).unwrap_or(self.is_in_burst);
        self.nets_changed(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(!self.frames.is_idle())
    }
}

#[derive(Clone)]
struct Remote {
    air: PinId,
    frames: Player<Frame>,
    held: Option<usize>,
}

impl Device for Remote {
    fn set(&mut self, control: &str, value: f64, circuit: &mut Context) {
        let key = value as usize;
        match control {
            KEY_DOWN => {
                self.held = Some(key);
                self.frames.push(Frame::of(KEYS[key].1.into()));
            }
            KEY_UP => self.held = self.held.filter(|&held| held != key),
            _ => self.frames.push(Frame::of(value as u32)),
        }
        self.wake(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        let mut light = self.frames.advance(circuit);
        if self.frames.is_idle() && self.held.is_some() {
            self.frames.push(Frame::Repeat);
            light = self.frames.advance(circuit);
        }
        if let Some(is_lit) = light {
            circuit.drive(self.air, if is_lit { Drive::Low } else { Drive::Floating });
        }
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(!self.frames.is_idle())
    }
}
