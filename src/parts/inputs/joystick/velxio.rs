//! The joystick with Velxio's controls as well.

use mokxi_circuit::{Context, Device, Time};

use super::{Contact, Joystick, PRESS};
use crate::{Control, PartType, Values};

const AXIS: Values = Values::number(-512.0..=512.0, "");

pub static PART: PartType = PartType {
    title: "Joystick, Velxio's",
    description: "The same, with Velxio's scale as well: an axis reads 512 more than it is set to, up to 1023.",
    type_names: &["velxio-analog-joystick"],
    ignored_attributes: &["xValue", "yValue"],
    controls: &[
        Control::new(&["xAxis"], AXIS, "`HORZ`"),
        Control::new(&["yAxis"], AXIS, "`VERT`"),
        super::PART.controls[0],
        super::PART.controls[1],
        PRESS,
    ],
    build: |mut part| {
        let pins @ [_, ground] = [part.pin("SEL"), part.circuit.pin()];
        part.circuit.rail(ground, 0.0);
        let button = Contact::between(&mut part, pins);
        let joystick = Joystick { wipers: part.pins(["HORZ", "VERT"]), tilts: [0.0; 2], button };
        Ok(Some(part.circuit.device(InCounts(joystick), &[])))
    },
    ..super::PART
};

#[derive(Clone)]
struct InCounts(Joystick);

impl Device for InCounts {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.0.nets_changed(circuit);
    }

    fn set(&mut self, control: &str, value: f64, circuit: &mut Context) {
        match control.strip_suffix("Axis") {
            Some(axis) => self.0.set(axis, value / 512.0, circuit),
            None => self.0.set(control, value, circuit),
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.0.wake(circuit);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        self.0.read(probe, now)
    }
}
