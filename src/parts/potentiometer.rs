//! A knob or slider.

use mokxi_circuit::{Context, Device, Drive, PinId, Time};

use crate::{Attribute, Control, PartType, Pin, Probe, Values};

const FULL_SCALE: f64 = 1023.0;
const SCALE: Values = Values::number(0.0..=FULL_SCALE, "");

pub static PART: PartType = PartType {
    title: "Potentiometer",
    description: "A knob or slider. As in Wokwi, `SIG` gives its share of the supply whatever `GND` and `VCC` are \
        wired to.",
    type_names: &["wokwi-potentiometer", "wokwi-slide-potentiometer", "potentiometer"],
    pins: &[Pin::ground(&["GND", "1"]), Pin::new(&["SIG", "2"]), Pin::supply(&["VCC", "3"])],
    attributes: &[Attribute::new(&["value"], SCALE, "0", "where it starts").saturating()],
    ignored_attributes: &["travelLength"],
    controls: &[Control::new(&["position", "value"], SCALE, "from 0 to 1, or above 1 on the scale of 0 to 1023")],
    probes: &[Probe::new("position", Values::SHARE, "where it stands")],
    build: |part| {
        let knob = Potentiometer { wiper: part.pin("SIG"), position: part.number("value") / FULL_SCALE };
        Ok(Some(part.circuit.device(knob, &[])))
    },
    ..PartType::BLANK
};

#[derive(Clone)]
struct Potentiometer {
    wiper: PinId,
    position: f64,
}

impl Device for Potentiometer {
    fn nets_changed(&mut self, circuit: &mut Context) {
        circuit.drive(self.wiper, Drive::Volts(self.position as f32 * circuit.supply_volts()));
    }

    fn set(&mut self, _control: &str, position: f64, circuit: &mut Context) {
        self.position = if position > 1.0 { position / FULL_SCALE } else { position };
        self.nets_changed(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        self.position
    }
}
