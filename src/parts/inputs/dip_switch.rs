//! A DIP switch, and the bank of switches that a keypad is too.

use mokxi_circuit::{Circuit, Context, Device, DeviceId, SwitchId, Time};

use crate::drawing::{Canvas, Colour, PITCH};
use crate::{Attribute, KEY_DOWN, KEY_UP, PartType, Pin, Probe, Values};

const BITS: Values = Values::whole(0..=255);

macro_rules! pairs {
    ($($switch:literal)*) => {
        &[$(Pin::new(&[concat!($switch, "a")]), Pin::new(&[concat!($switch, "b")])),*]
    };
}

pub static PART: PartType = PartType {
    title: "DIP switch",
    description: "Eight switches that do not bounce. `press` and `release` move one, by its number as the `key`.",
    type_names: &["wokwi-dip-switch-8", "dipswitch"],
    pins: pairs!(1 2 3 4 5 6 7 8),
    attributes: &[Attribute::live(&["value", "keys"], BITS, "0", "a bit for each that is on, from 1 for switch 1")],
    probes: &[Probe::new("value", BITS, "a bit for each that is on")],
    keys: Some(Bank::labels),
    build: |part| {
        let mut bank = Bank { closed: part.number("value") as u16, ..Bank::default() };
        for number in 1..=8 {
            let [a, b] = ["a", "b"].map(|side| part.pin(&format!("{number}{side}")));
            bank.switches.push(part.circuit.switch(a, b));
            bank.labels.push(number.to_string());
        }
        Ok(Some(part.circuit.device(bank, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let closed = canvas.probe("value") as u8;
    canvas.size(82.9, 55.4);
    canvas.panel([0.0, 8.5, 82.9, 38.0], Colour::RED_BOARD);
    for index in 0..8_u8 {
        let (x, number) = (8.1 + f64::from(index) * PITCH, index + 1);
        canvas.leg(&format!("{number}a"), (x, 47.5), (x, 51.3));
        canvas.leg(&format!("{number}b"), (x, 7.5), (x, 3.0));
        canvas.rectangle([x - 2.8, 15.0, 5.6, 19.0], Colour::RED_BOARD.darker(0.5));
        canvas.rectangle([x - 2.4, if closed >> index & 1 == 1 { 15.5 } else { 26.5 }, 4.8, 7.0], Colour::SILK);
        canvas.label((x, 40.0), 4.5, &number.to_string(), Colour::SILK);
    }
}

/// Up to 16 switches, which are set by a mask or as keys.
#[derive(Clone, Default)]
pub(super) struct Bank {
    pub switches: Vec<SwitchId>,
    pub labels: Vec<String>,
    pub closed: u16,
}

impl Bank {
    pub fn labels(circuit: &Circuit, device: DeviceId) -> Vec<String> {
        circuit.device::<Bank>(device).labels.clone()
    }

    fn move_switches(&self, moved: u16, circuit: &mut Context) {
        for (index, &switch) in self.switches.iter().enumerate().filter(|(index, _)| moved >> index & 1 == 1) {
            circuit.switch(switch, self.closed >> index & 1 == 1);
        }
    }
}

impl Device for Bank {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.move_switches(self.closed, circuit);
    }

    fn set(&mut self, control: &str, value: f64, circuit: &mut Context) {
        let before = self.closed;
        self.closed = match control {
            KEY_DOWN => before | 1 << value as u16,
            KEY_UP => before & !(1 << value as u16),
            _ => value as u16,
        };
        self.move_switches(before ^ self.closed, circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.closed.into()
    }
}
