//! The A4988 stepper driver.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use super::ANY_NUMBER;
use super::stepper::FIELDS;
use crate::drawing::{Canvas, Colour, Side};
use crate::logic::{Edge, Outputs};
use crate::{PartType, Pin, Probe, Values};

/// Positions count sixteenths of a step.
const FULL_STEP: i64 = 16;
const HALF_STEP: i64 = FULL_STEP / 2;

pub static PART: PartType = PartType {
    title: "A4988 stepper driver",
    description: "Each rising edge of `STEP` is a step or a microstep, clockwise while `DIR` is high. `RESET` must be \
        high: wire it to `SLEEP`, which is pulled up. Either of them low sends it to its home position. `2A`, `2B`, \
        `1A` and `1B` go to a motor's `A+`, `A-`, `B+` and `B-`, and are logic levels, so the motor moves to the \
        nearest half step. Timing, current and `VMOT` are not checked.",
    type_names: &["wokwi-a4988", "a4988"],
    pins: &[
        Pin::new(&["ENABLE"]),
        Pin::new(&["MS1"]),
        Pin::new(&["MS2"]),
        Pin::new(&["MS3"]),
        Pin::new(&["RESET"]),
        Pin::new(&["SLEEP"]),
        Pin::new(&["STEP"]),
        Pin::new(&["DIR"]),
        Pin::ground(&["GND", "GND.1", "GND.2"]),
        Pin::supply(&["VDD"]),
        Pin::new(&["1B"]),
        Pin::new(&["1A"]),
        Pin::new(&["2A"]),
        Pin::new(&["2B"]),
        Pin::new(&["VMOT"]),
    ],
    probes: &[
        Probe::new("steps", ANY_NUMBER, "the full steps clockwise that it has driven, to a sixteenth"),
        Probe::new("enabled", Values::Flag, "whether it drives its outputs"),
    ],
    build: |part| {
        let heard @ [enable, reset, sleep, step] = part.pins(["ENABLE", "RESET", "SLEEP", "STEP"]);
        part.circuit.drive(sleep, Drive::PullUp);
        let driver = A4988 {
            enable,
            awake: [reset, sleep],
            step: Edge::new(step),
            direction: part.pin("DIR"),
            resolution: part.pins(["MS1", "MS2", "MS3"]),
            outputs: Outputs::new(part.pins(["2A", "2B", "1A", "1B"])),
            is_enabled: false,
            from_home: 0,
            driven: 0,
        };
        Ok(Some(part.circuit.device(driver, &heard)))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    canvas.board(57.4, 76.7, Colour::GREEN_BOARD);
    canvas.header(Side::Left, (4.8, 4.8), &["ENABLE", "MS1", "MS2", "MS3", "RESET", "SLEEP", "STEP", "DIR"]);
    canvas.header(Side::Right, (52.8, 4.8), &["", "GND.2", "2B", "2A", "1A", "1B", "VDD", "GND.1"]);
    canvas.pad("VMOT", (52.8, 4.8));
    canvas.chip([23.0, 20.0, 15.0, 15.0], "");
}

#[derive(Clone)]
struct A4988 {
    enable: PinId,
    awake: [PinId; 2],
    step: Edge,
    direction: PinId,
    resolution: [PinId; 3],
    outputs: Outputs<4>,
    is_enabled: bool,
    from_home: i64,
    driven: i64,
}

impl A4988 {
    /// It goes to the next position that its resolution has.
    fn take_step(&mut self, circuit: &Context) {
        let size = match self.resolution.map(|pin| circuit.is_high(pin)) {
            [false, false, false] => FULL_STEP,
            [true, false, false] => HALF_STEP,
            [false, true, false] => FULL_STEP / 4,
            [true, true, false] => FULL_STEP / 8,
            [.., true] => 1,
        };
        let sign = if circuit.is_high(self.direction) { 1 } else { -1 };
        let movement = sign * (size - (sign * self.from_home).rem_euclid(size));
        self.from_home += movement;
        self.driven += if self.is_enabled { movement } else { 0 };
    }
}

impl Device for A4988 {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let (has_risen, is_awake) = (self.step.has_risen(circuit), self.awake.iter().all(|&it| circuit.is_high(it)));
        self.is_enabled = is_awake && !circuit.is_high(self.enable);
        if !is_awake {
            self.from_home = 0;
        } else if has_risen {
            self.take_step(circuit);
        }
        let [a, b] = FIELDS[(self.from_home + HALF_STEP / 2).div_euclid(HALF_STEP).rem_euclid(8) as usize];
        let drive = |is_high| if self.is_enabled { Drive::from(is_high) } else { Drive::Floating };
        self.outputs.drive([a > 0, a < 0, b > 0, b < 0].map(drive), circuit);
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "steps" => self.driven as f64 / FULL_STEP as f64,
            "enabled" => f64::from(self.is_enabled),
            _ => unreachable!(),
        }
    }
}
