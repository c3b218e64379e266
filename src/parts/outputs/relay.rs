//! Relays, bare and on modules.

use mokxi_circuit::{Context, Device, DeviceId, Level, PinId, Time};

use super::solenoid::Armature;
use super::{MILLISECONDS, volts_across};
use crate::drawing::{Canvas, Colour, PITCH, Side};
use crate::inputs::contact::Changeover;
use crate::{Assembly, Attribute, PartType, Pin, Probe, Values};

/// Below the datasheet's figure, as diagrams drive the coil straight from 3.3 V pins.
const COIL_VOLTS: f32 = 2.5;
const ON: Probe = Probe::new("on", Values::Flag, "whether it has pulled in");

pub static MODULE: PartType = PartType {
    title: "Relay module",
    description: "`COM` is joined to `NO` while it is on, and else to `NC`. A floating `IN` leaves it off. Its contacts \
        do not bounce, and move at once, but at most once a millisecond. It runs without a supply.",
    type_names: &["wokwi-relay-module"],
    pins: &[
        Pin::supply(&["VCC"]),
        Pin::ground(&["GND"]),
        Pin::new(&["IN"]),
        Pin::new(&["NO"]),
        Pin::new(&["COM"]),
        Pin::new(&["NC"]),
    ],
    attributes: &[Attribute::new(
        &["transistor"],
        Values::Choice(&["npn", "pnp"]),
        "npn",
        "`npn` is on while `IN` is high, and `pnp` while it is low",
    )],
    probes: &[ON],
    build: |part| {
        let level = if part.text("transistor") == "npn" { Level::High } else { Level::Low };
        Ok(Some(add_module(part, &[""], level, &Armature::default())))
    },
    draw: draw_module,
    ..PartType::BLANK
};

pub static TIMED_MODULE: PartType = PartType {
    title: "Relay module, timed",
    description: "A relay module that is active low by default, and whose contacts take time to move.",
    type_names: &["relay"],
    attributes: &[
        Attribute::new(&["trigger"], Values::Choice(&["low", "high"]), "low", "the level that switches it on"),
        Attribute::new(&["pull_ms"], MILLISECONDS, "10", "how long it takes to pull in"),
        Attribute::new(&["release_ms"], MILLISECONDS, "5", "how long it takes to let go"),
    ],
    ignored_attributes: &["coil"],
    build: |part| Ok(Some(add_timed_module(part, &[""]))),
    ..MODULE
};

macro_rules! channel_pins {
    ($($channel:literal)*) => {
        &[
            Pin::supply(&["VCC"]),
            Pin::ground(&["GND"]),
            $(
                Pin::new(&[concat!("IN", $channel)]),
                Pin::new(&[concat!("NO", $channel)]),
                Pin::new(&[concat!("COM", $channel)]),
                Pin::new(&[concat!("NC", $channel)]),
            )*
        ]
    };
}

const CHANNELS: [&str; 8] = ["1", "2", "3", "4", "5", "6", "7", "8"];

pub static BANK: PartType = PartType {
    title: "Relay module, eight channels",
    description: "Eight timed relay modules on one board.",
    type_names: &["relay8"],
    pins: channel_pins!(1 2 3 4 5 6 7 8),
    probes: &[Probe::new("on", Values::whole(0..=255), "a bit for each that has pulled in, from 1 for `IN1`")],
    build: |part| Ok(Some(add_timed_module(part, &CHANNELS))),
    draw: draw_bank,
    ..TIMED_MODULE
};

pub static KS2E: PartType = PartType {
    title: "Relay, KS2E-M-DC5",
    description: "With 2.5 V or more across its coil, either way round, `P1` is joined to `NO1` and `P2` to `NO2`, and \
        else to `NC1` and `NC2`. The coil draws no current. The contacts do not bounce, and move at once, but at most \
        once a millisecond.",
    type_names: &["wokwi-ks2e-m-dc5"],
    pins: &[
        Pin::new(&["COIL1"]),
        Pin::new(&["COIL2"]),
        Pin::new(&["P1"]),
        Pin::new(&["NO1"]),
        Pin::new(&["NC1"]),
        Pin::new(&["P2"]),
        Pin::new(&["NO2"]),
        Pin::new(&["NC2"]),
    ],
    ignored_attributes: &["bounce"],
    probes: &[ON],
    build: |mut part| {
        let poles = [["P1", "NC1", "NO1"], ["P2", "NC2", "NO2"]].map(|pins| Changeover::new(&mut part, pins)).into();
        let pins = part.pins(["COIL1", "COIL2"]);
        let relay = Relay { coil: Coil::Bare(pins), armature: Armature::default(), poles };
        Ok(Some(part.circuit.device(Relays { relays: vec![relay], has_started: false }, &pins)))
    },
    draw: draw_ks2e,
    ..PartType::BLANK
};

fn add_timed_module(part: Assembly, channels: &[&str]) -> DeviceId {
    let level = if part.text("trigger") == "high" { Level::High } else { Level::Low };
    let armature = Armature::timed(&part);
    add_module(part, channels, level, &armature)
}

fn add_module(mut part: Assembly, channels: &[&str], level: Level, armature: &Armature) -> DeviceId {
    let (mut inputs, mut relays) = (Vec::new(), Vec::new());
    for channel in channels {
        let [input, common, closed, open] = ["IN", "COM", "NC", "NO"].map(|name| format!("{name}{channel}"));
        let (input, pole) = (part.pin(&input), Changeover::new(&mut part, [&common, &closed, &open]));
        inputs.push(input);
        relays.push(Relay { coil: Coil::Switched(input, level), armature: armature.clone(), poles: vec![pole] });
    }
    part.circuit.device(Relays { relays, has_started: false }, &inputs)
}

fn draw_module(canvas: &mut Canvas) {
    canvas.board(128.0, 58.2, Colour::RED_BOARD);
    canvas.header(Side::Left, (4.0, 19.4), &["VCC", "GND", "IN"]);
    canvas.panel([36.0, 6.0, 62.0, 46.0], Colour::BLUE);
    canvas.label((67.0, 29.0), 7.0, "RELAY", Colour::SILK);
    canvas.header(Side::Right, (122.0, 19.4), &["NO", "COM", "NC"]);
    canvas.light((24.0, 50.0), 3.0, Colour::GREEN, canvas.probe("on"));
}

fn draw_bank(canvas: &mut Canvas) {
    let on = canvas.probe("on") as u8;
    canvas.board(316.8, 120.0, Colour::RED_BOARD);
    canvas.header(Side::Bottom, (4.8, 114.0), &["GND"]);
    canvas.header(Side::Bottom, (312.0, 114.0), &["VCC"]);
    for (index, channel) in CHANNELS.iter().enumerate() {
        let x = 24.0 + 4.0 * PITCH * index as f64;
        let [input, open, common, closed] = ["IN", "NO", "COM", "NC"].map(|name| format!("{name}{channel}"));
        canvas.header(Side::Top, (x - PITCH, 6.0), &[&open, &common, &closed]);
        canvas.panel([x - 17.0, 32.0, 34.0, 46.0], Colour::BLUE);
        canvas.light((x, 87.0), 3.0, Colour::GREEN, f64::from(on >> index & 1));
        canvas.header(Side::Bottom, (x, 114.0), &[&input]);
    }
}

fn draw_ks2e(canvas: &mut Canvas) {
    canvas.board(79.4, 37.8, Colour::AMBER);
    for (y, names) in [(5.1, ["NO2", "NC2", "P2", "COIL2"]), (32.7, ["NO1", "NC1", "P1", "COIL1"])] {
        names.into_iter().zip([5.5, 25.0, 45.0, 74.0]).for_each(|(name, x)| canvas.pad(name, (x, y)));
    }
    canvas.label((34.0, 19.0), 5.5, "KS2E-M-DC5", Colour::INK);
    canvas.light((70.0, 19.0), 2.5, Colour::GREEN, canvas.probe("on"));
}

#[derive(Clone)]
enum Coil {
    Bare([PinId; 2]),
    /// By a transistor, while a pin has this level.
    Switched(PinId, Level),
}

#[derive(Clone)]
struct Relay {
    coil: Coil,
    armature: Armature,
    poles: Vec<Changeover>,
}

#[derive(Clone)]
struct Relays {
    relays: Vec<Relay>,
    has_started: bool,
}

impl Device for Relays {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let has_started = std::mem::replace(&mut self.has_started, true);
        for Relay { coil, armature, poles } in &mut self.relays {
            let is_energised = match *coil {
                Coil::Bare(pins) => volts_across(circuit, pins).abs() >= COIL_VOLTS,
                Coil::Switched(pin, level) => circuit.signal(pin).level == level,
            };
            if armature.follow(is_energised, circuit) || !has_started {
                poles.iter().for_each(|pole| pole.throw(armature.is_pulled, true, circuit));
            }
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.nets_changed(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.relays.iter().rev().fold(0.0, |bits, relay| 2.0 * bits + f64::from(relay.armature.is_pulled))
    }
}
