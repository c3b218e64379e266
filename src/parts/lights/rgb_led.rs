//! A red, a green and a blue LED with one common leg.

use mokxi_circuit::{Context, Device, DeviceId, Time};

use crate::drawing::{Canvas, Colour};
use crate::glow::Leds;
use crate::{Assembly, Attribute, BRIGHTNESS, PartType, Pin, Probe, Values};

const COLOURS: [&str; 3] = ["red", "green", "blue"];
const COMMON: Attribute =
    Attribute::new(&["common"], Values::Choice(&["anode", "cathode"]), "anode", "which ends the three share");

const RGB_LED: PartType = PartType {
    pins: &[Pin::new(&["R"]), Pin::new(&["G"]), Pin::new(&["B"]), Pin::new(&["COM"])],
    bare_leds: &[["R", "COM"], ["G", "COM"], ["B", "COM"]],
    ignored_attributes: &["fps"],
    probes: &[
        Probe::new(BRIGHTNESS, Values::SHARE, "that of the brightest colour"),
        Probe::new("red", Values::SHARE, "the share of the last 10 ms that red was on"),
        Probe::new("green", Values::SHARE, "the same for green"),
        Probe::new("blue", Values::SHARE, "the same for blue"),
    ],
    build,
    draw,
    ..PartType::BLANK
};

pub static PART: PartType = PartType {
    title: "RGB LED",
    description: "Each colour conducts as an [LED](#led) does, but not in series with another.",
    type_names: &["wokwi-rgb-led"],
    attributes: &[COMMON],
    ..RGB_LED
};

pub static MOKXI: PartType = PartType {
    title: "RGB LED, Mokxi's",
    description: "The same. Without `common`, it is of the kind that suits its wiring.",
    type_names: &["rgbled"],
    pins: &[Pin::new(&["R"]), Pin::new(&["G"]), Pin::new(&["B"]), Pin::new(&["C", "COM"])],
    attributes: &[Attribute { default: "", ..COMMON }],
    ..RGB_LED
};

fn build(part: Assembly) -> Result<Option<DeviceId>, String> {
    let pins @ [colours @ .., common] = part.pins(["R", "G", "B", "COM"]);
    let anode = (part.text("common") != "cathode").then(|| colours.map(|pin| [common, pin]));
    let cathode = (part.text("common") != "anode").then(|| colours.map(|pin| [pin, common]));
    Ok(Some(part.circuit.device(RgbLed(Leds::new(anode.into_iter().chain(cathode).flatten())), &pins)))
}

/// Red, green and blue, for each way round that it may be.
#[derive(Clone)]
struct RgbLed(Leds);

impl Device for RgbLed {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.0.follow(circuit);
    }

    fn read(&self, probe: &str, now: Time) -> f64 {
        let glows = self.0.glows().zip(COLOURS.iter().cycle());
        let asked = glows.filter(|&(_, &colour)| probe == colour || probe == BRIGHTNESS);
        asked.map(|(glow, _)| glow.brightness(now)).fold(0.0, f64::max)
    }
}

fn draw(canvas: &mut Canvas) {
    let brightest = canvas.probe(BRIGHTNESS);
    let channel =
        |name| if brightest > 0.0 { (255.0 * (canvas.probe(name) / brightest).sqrt()) as u8 } else { u8::MAX };
    let [red, green, blue] = COLOURS.map(channel);
    canvas.size(42.1, 72.6);
    for (name, root, tip) in
        [("R", 14.0, (8.5, 44.0)), ("COM", 19.0, (18.0, 54.0)), ("G", 25.0, (26.4, 44.0)), ("B", 30.0, (35.7, 44.0))]
    {
        canvas.leg(name, (root, 26.0), tip);
    }
    canvas.knob((22.0, 20.0), 12.5, Colour::METAL);
    canvas.light((22.0, 20.0), 10.0, Colour([red, green, blue, u8::MAX]), brightest);
}
