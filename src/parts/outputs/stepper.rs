//! Bipolar stepper motors.

use mokxi_circuit::{Context, Device, Phase, PinId, Time};

use super::{ANY_NUMBER, volts_across};
use crate::drawing::{Canvas, Colour, MM, PITCH, Side, towards};
use crate::{Attribute, PartType, Pin, Probe, Values};

const HALF_STEPS_A_TURN: f64 = 400.0;
const DEGREES: Values = Values::number(0.0..=360.0, "°");
const COIL_VOLTS: f32 = 1.0;
/// The signs of the currents in coils A and B, for each half step clockwise.
pub(super) const FIELDS: [[i8; 2]; 8] = [[1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0]];
/// Where Arduino's libraries take the rotor to be before their first step.
const FIRST_FIELD: usize = 6;

pub static MOTOR: PartType = PartType {
    title: "Stepper motor",
    description: "A bipolar motor of 200 steps a turn, which follows its coils in half steps. It draws no current and \
        has no inertia, so pins can drive it and it misses no step. The Stepper and AccelStepper libraries turn it \
        clockwise with their four pins on `B-`, `B+`, `A+` and `A-`.",
    type_names: &["wokwi-stepper-motor", "stepper"],
    pins: &[Pin::new(&["A-"]), Pin::new(&["A+"]), Pin::new(&["B+"]), Pin::new(&["B-"])],
    attributes: &[Attribute::new(&["gearRatio"], Values::Text, "1:1", "with `2:1`, the shaft turns once in 400 steps")
        .formed(|text| gear_ratio(text).is_some())],
    ignored_attributes: &["arrow", "display", "size"],
    probes: &[
        Probe::new("steps", ANY_NUMBER, "full steps clockwise from where it started"),
        Probe::new("angle", DEGREES, "of the shaft, clockwise"),
    ],
    build: |part| {
        let pins = part.pins(["A+", "A-", "B+", "B-"]);
        let motor = Steppers(vec![Rotor::new(pins, gear_ratio(part.text("gearRatio")).unwrap_or(1.0))]);
        Ok(Some(part.circuit.device(motor, &pins)))
    },
    draw,
    ..PartType::BLANK
};

pub static BIAXIAL: PartType = PartType {
    title: "Stepper motor, biaxial",
    description: "Two stepper motors on one axis. Coils `A1` and `B1` turn the outer shaft, and `A2` and `B2` the inner.",
    type_names: &["wokwi-biaxial-stepper"],
    pins: &[
        Pin::new(&["A1-"]),
        Pin::new(&["A1+"]),
        Pin::new(&["B1+"]),
        Pin::new(&["B1-"]),
        Pin::new(&["A2-"]),
        Pin::new(&["A2+"]),
        Pin::new(&["B2+"]),
        Pin::new(&["B2-"]),
    ],
    ignored_attributes: &[
        "outerHandLength",
        "outerHandColor",
        "outerHandShape",
        "innerHandLength",
        "innerHandColor",
        "innerHandShape",
    ],
    probes: &[
        Probe::new("outerSteps", ANY_NUMBER, "full steps clockwise from where it started"),
        Probe::new("outerAngle", DEGREES, "clockwise"),
        Probe::new("innerSteps", ANY_NUMBER, "full steps clockwise from where it started"),
        Probe::new("innerAngle", DEGREES, "clockwise"),
    ],
    build: |part| {
        let pins = [part.pins(["A1+", "A1-", "B1+", "B1-"]), part.pins(["A2+", "A2-", "B2+", "B2-"])];
        let motors = Steppers(pins.map(|pins| Rotor::new(pins, 1.0)).into());
        Ok(Some(part.circuit.device(motors, pins.as_flattened())))
    },
    draw: draw_biaxial,
    ..PartType::BLANK
};

fn gear_ratio(text: &str) -> Option<f64> {
    let (motor, shaft) = text.split_once(':').unwrap_or((text, "1"));
    Some(motor.trim().parse::<f64>().ok()? / shaft.trim().parse::<f64>().ok()?).filter(|ratio| ratio.is_normal())
}

fn draw(canvas: &mut Canvas) {
    let frames = [("8", 20.4), ("11", 28.2), ("14", 35.2), ("17", 42.3), ("34", 86.0)];
    let side = MM * frames.iter().find(|(size, _)| *size == canvas.given("size")).map_or(57.3, |frame| frame.1);
    let (centre, angle) = ((side / 2.0, side / 2.0), canvas.probe("angle"));
    canvas.size(side + MM, side + 5.0 * MM);
    for (name, (x, y)) in Side::Bottom.row((centre.0 - 13.2, side + 5.0 * MM), PITCH, &["A-", "A+", "B+", "B-"]) {
        canvas.leg(name, (x, side - 2.0), (x, y));
    }
    canvas.panel([0.0, 0.0, side, side], Colour::METAL);
    for corner in [45.0, 135.0, 225.0, 315.0] {
        canvas.knob(towards(centre, corner, side * 0.56), side * 0.04, Colour::INK);
    }
    canvas.knob(centre, side * 0.35, Colour::BLACK_BOARD);
    canvas.line(&[centre, towards(centre, angle, side * 0.3)], side / 36.0, canvas.given_colour("arrow", Colour::SILK));
    canvas.knob(centre, side * 0.07, Colour::METAL);
    let reading = match canvas.given("display") {
        "none" => String::new(),
        "angle" => format!("{angle:.1} deg"),
        _ => format!("{} steps", canvas.probe("steps")),
    };
    canvas.label((centre.0, side * 0.92), side / 20.0, &reading, Colour::INK);
}

fn draw_biaxial(canvas: &mut Canvas) {
    let centre = (106.0, 106.0);
    canvas.size(56.0 * MM, 67.5 * MM);
    canvas.panel([38.0, 60.0, 136.0, 150.0], Colour::BLACK_BOARD);
    canvas.knob(centre, 44.0, Colour::BLACK_BOARD.lighter(0.1));
    canvas.header(Side::Left, (45.0, 28.9 * MM), &["A1-", "A1+", "B1+", "B1-", "A2-", "A2+", "B2+", "B2-"]);
    for (shaft, colour, width) in [("outer", Colour::GOLD, 7.0), ("inner", Colour::METAL, 4.0)] {
        let length = canvas.given(&format!("{shaft}HandLength")).parse::<u8>().unwrap_or(30).clamp(20, 70);
        let tip = towards(centre, canvas.probe(&format!("{shaft}Angle")), f64::from(length) * MM * 0.8);
        let colour = canvas.given_colour(&format!("{shaft}HandColor"), colour);
        canvas.line(&[centre, tip], width, colour);
        canvas.knob(centre, width * 1.3, colour);
    }
}

#[derive(Clone)]
struct Rotor {
    coils: [[PinId; 2]; 2],
    gear_ratio: f64,
    /// The index in [`FIELDS`] that it lines up with, once there has been a current.
    field: Option<usize>,
    half_steps: i64,
}

impl Rotor {
    fn new([a_plus, a_minus, b_plus, b_minus]: [PinId; 4], gear_ratio: f64) -> Rotor {
        Rotor { coils: [[a_plus, a_minus], [b_plus, b_minus]], gear_ratio, field: None, half_steps: 0 }
    }

    fn follow(&mut self, circuit: &Context) {
        let sign = |volts: f32| i8::from(volts >= COIL_VOLTS) - i8::from(volts <= -COIL_VOLTS);
        let currents = self.coils.map(|coil| sign(volts_across(circuit, coil)));
        let Some(field) = FIELDS.iter().position(|&it| it == currents) else { return };
        // A driver that switches both coils on at once holds the rotor, and has not stepped yet.
        let before = *self.field.get_or_insert(if currents.contains(&0) { FIRST_FIELD } else { field });
        // An opposite field has no torque.
        let turn = (field as i64 - before as i64 + 4).rem_euclid(8) - 4;
        if turn != -4 {
            (self.field, self.half_steps) = (Some(field), self.half_steps + turn);
        }
    }

    fn steps(&self) -> f64 {
        self.half_steps as f64 / 2.0
    }

    fn angle(&self) -> f64 {
        (self.half_steps as f64 * 360.0 / (HALF_STEPS_A_TURN * self.gear_ratio)).rem_euclid(360.0)
    }
}

#[derive(Clone)]
struct Steppers(Vec<Rotor>);

impl Device for Steppers {
    fn nets_changed(&mut self, circuit: &mut Context) {
        circuit.wake_in(Phase::Clocked);
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.0.iter_mut().for_each(|rotor| rotor.follow(circuit));
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "steps" | "outerSteps" => self.0[0].steps(),
            "angle" | "outerAngle" => self.0[0].angle(),
            "innerSteps" => self.0[1].steps(),
            "innerAngle" => self.0[1].angle(),
            _ => unreachable!(),
        }
    }
}
