//! A momentary button.

use fastrand::Rng;
use mokxi_circuit::{Context, Device, SwitchId, Time};

use crate::drawing::{Canvas, Colour};
use crate::{Attribute, Control, PartType, Pin, Probe, Values};

pub static PART: PartType = PartType {
    title: "Pushbutton",
    description: "It joins its two contacts while it is pressed.",
    type_names: &["wokwi-pushbutton", "wokwi-pushbutton-6mm", "pushbutton"],
    pins: &[Pin::new(&["1.l", "1.r", "1a", "1b"]), Pin::new(&["2.l", "2.r", "2a", "2b"])],
    attributes: &[Attribute::new(&["bounce"], Values::Flag, "1", "bounces for about 1 ms, the same way in every run")],
    ignored_attributes: &["color", "label", "key", "xray"],
    controls: &[Control::new(&["pressed"], Values::Flag, "holds it down")],
    probes: &[Probe::new("pressed", Values::Flag, "whether it is held down")],
    build: |part| {
        let [first, second] = part.pins(["1.l", "2.l"]);
        let button = Pushbutton {
            contacts: part.circuit.switch(first, second),
            bounces: part.flag("bounce"),
            random: Rng::with_seed(part.seed),
            pressed: false,
            changes_left: 0,
        };
        Ok(Some(part.circuit.device(button, &[])))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let is_small = canvas.type_name().ends_with("6mm");
    let (width, side, rows) = if is_small { (28.0, 22.7, [2.2, 21.0]) } else { (67.0, 45.4, [13.0, 32.0]) };
    let (centre, colour) = ((width / 2.0, side / 2.0), canvas.given_colour("color", Colour::RED));
    canvas.size(width, side);
    for (contact, y) in ["1", "2"].into_iter().zip(rows) {
        canvas.leg(&format!("{contact}.l"), (centre.0, y), (0.0, y));
        canvas.leg(&format!("{contact}.r"), (centre.0, y), (width, y));
    }
    canvas.panel([(width - side) / 2.0, 0.0, side, side], Colour::METAL.lighter(0.4));
    canvas.disc(centre, side * 0.38, Colour::PLASTIC);
    if canvas.probe("pressed") != 0.0 {
        canvas.knob(centre, side * 0.27, colour.darker(0.3));
    } else {
        canvas.knob(centre, side * 0.35, colour);
        canvas.arc(centre, side * 0.25, (-75.0, -15.0), side / 28.0, Colour::WHITE.with_opacity(0.55));
    }
    canvas.label((centre.0, side + 8.0), 6.0, canvas.given("label"), Colour::INK);
}

#[derive(Clone)]
struct Pushbutton {
    contacts: SwitchId,
    bounces: bool,
    random: Rng,
    pressed: bool,
    changes_left: u32,
}

impl Pushbutton {
    fn move_contacts(&self, circuit: &mut Context) {
        circuit.switch(self.contacts, self.pressed == self.changes_left.is_multiple_of(2));
    }

    fn await_bounce(&mut self, circuit: &mut Context) {
        if self.changes_left > 0 {
            circuit.wake_after(Time::from_micros(self.random.u64(10..50)));
        }
    }
}

impl Device for Pushbutton {
    fn set(&mut self, _control: &str, value: f64, circuit: &mut Context) {
        if std::mem::replace(&mut self.pressed, value != 0.0) == self.pressed {
            return;
        }
        let was_at_rest = self.changes_left == 0;
        self.changes_left = if self.bounces { 2 * self.random.u32(10..=15) } else { 0 };
        self.move_contacts(circuit);
        if was_at_rest {
            self.await_bounce(circuit);
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.changes_left -= 1;
        self.move_contacts(circuit);
        self.await_bounce(circuit);
    }

    fn read(&self, _probe: &str, _now: Time) -> f64 {
        f64::from(self.pressed)
    }
}
