//! An LED.

use mokxi_circuit::{Context, Device, DiodeString, PinId, Strength, Time};

use crate::drawing::{Canvas, Colour};
use crate::{BRIGHTNESS, PartType, Pin, Probe, Values};

pub static PART: PartType = PartType {
    title: "LED",
    description: "It draws no current, so it needs no resistor and pulls no net. It is on while 1.6 V or more lie \
        across it and both ends are driven; a chip's pull-up is too weak. LEDs in series need 1.6 V each, and light \
        only if nothing but resistors is wired to the points between them. Those points read as floating.",
    type_names: &["wokwi-led", "led"],
    pins: &[Pin::new(&["A"]), Pin::new(&["C"])],
    bare_leds: &[["A", "C"]],
    ignored_attributes: &["color", "lightColor", "label", "gamma", "flip", "fps"],
    probes: &[Probe::new(BRIGHTNESS, Values::SHARE, "the share of the last 10 ms that it was on; lit above 0.002")],
    build: |part| {
        let [anode, cathode] = part.pins(["A", "C"]);
        Ok(Some(part.circuit.diode(anode, cathode, |DiodeString { anode, cathode, length }| {
            Box::new(Led { anode, cathode, forward_volts: length as f32 * FORWARD_VOLTS, glow: Glow::default() })
        })))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    let colour = canvas.given_colour("color", Colour::RED);
    let (anode, cathode) = if canvas.given_flag("flip") { (15.0, 25.0) } else { (25.0, 15.0) };
    canvas.size(40.0, 50.0);
    canvas.leg("A", (anode, 28.0), (anode, 42.0));
    canvas.leg("C", (cathode, 28.0), (cathode, 42.0));
    canvas.knob((20.0, 20.0), 11.5, colour.darker(0.25));
    canvas.light((20.0, 20.0), 9.5, canvas.given_colour("lightColor", colour), canvas.probe(BRIGHTNESS));
    canvas.arc((20.0, 20.0), 6.5, (-70.0, -20.0), 1.4, Colour::WHITE.with_opacity(0.6));
    canvas.label((20.0, 1.0), 6.0, canvas.given("label"), Colour::INK);
}

/// An LED is lit above this brightness, which is half of what `analogWrite(pin, 1)` gives.
pub const LIT_BRIGHTNESS: f64 = 0.002;
const FORWARD_VOLTS: f32 = 1.6;

#[derive(Clone)]
struct Led {
    anode: PinId,
    cathode: PinId,
    forward_volts: f32,
    glow: Glow,
}

impl Device for Led {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let (anode, cathode) = (circuit.signal(self.anode), circuit.signal(self.cathode));
        // A chip's pull-up passes too little current to light it: that is a forgotten `pinMode`.
        let has_current = anode.strength.min(cathode.strength) == Strength::Driven;
        self.glow.switch(has_current && anode.volts - cathode.volts >= self.forward_volts, circuit.now);
    }

    fn read(&self, _probe: &str, now: Time) -> f64 {
        self.glow.brightness(now)
    }
}

/// About a millisecond, as a power of two of picoseconds.
const SLICE_LOG2: u32 = 30;
const SLICES: u64 = 10;

/// What the eye sees: the share of the last ten milliseconds for which a light was on.
#[derive(Clone, Default)]
struct Glow {
    is_on: bool,
    since: u64,
    /// A ring, in which `slice` is the one that `since` falls in.
    on_time: [u64; SLICES as usize],
    slice: usize,
}

impl Glow {
    #[inline]
    fn switch(&mut self, is_on: bool, now: Time) {
        if self.since >> SLICE_LOG2 != now.0 >> SLICE_LOG2 {
            self.begin_slice(now.0 >> SLICE_LOG2);
        }
        self.on_time[self.slice] += u64::from(self.is_on) * (now.0 - self.since);
        (self.is_on, self.since) = (is_on, now.0);
    }

    fn begin_slice(&mut self, last: u64) {
        let first = self.since >> SLICE_LOG2;
        let lit = |length: u64| u64::from(self.is_on) * length;
        self.on_time[self.slice] += lit(((first + 1) << SLICE_LOG2) - self.since);
        for _ in 0..(last - first).min(SLICES) {
            self.slice = (self.slice + 1) % SLICES as usize;
            self.on_time[self.slice] = lit(1 << SLICE_LOG2);
        }
        (self.on_time[self.slice], self.since) = (0, last << SLICE_LOG2);
    }

    fn brightness(&self, now: Time) -> f64 {
        let mut glow = self.clone();
        glow.switch(self.is_on, now);
        let window = ((SLICES - 1) << SLICE_LOG2) + now.0 % (1 << SLICE_LOG2);
        glow.on_time.iter().sum::<u64>() as f64 / window as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brightness_is_the_duty_cycle_and_fades_within_eleven_milliseconds() {
        let mut glow = Glow::default();
        for period in 0..500 {
            glow.switch(true, Time::from_micros(period * 100));
            glow.switch(false, Time::from_micros(period * 100 + 25));
        }
        assert!((glow.brightness(Time::from_millis(50)) - 0.25).abs() < 0.005);
        assert_eq!(glow.brightness(Time::from_millis(61)), 0.0);
        glow.switch(true, Time::from_millis(100));
        assert_eq!(glow.brightness(Time::from_millis(111)), 1.0);
    }
}
