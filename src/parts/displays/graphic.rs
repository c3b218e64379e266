//! What the displays that are made of pixels have in common.

use mokxi_circuit::{PinId, SpiPins};

use crate::{Probe, Rgba, Screen, Values};

pub const BLACK: Rgba = [0, 0, 0, 0xff];
pub const WHITE: Rgba = [0xff; 4];

pub const ON: Probe = Probe::new("on", Values::Flag, "whether the firmware has switched the picture on");

/// The probe that [`count_lit`] answers, for a display of this many pixels.
pub const fn lit(pixels: i64) -> Probe {
    Probe::new("lit", Values::whole(0..=pixels), "how many pixels are not black")
}

pub fn count_lit(screen: &Screen) -> f64 {
    screen.pixels.iter().filter(|pixel| pixel[..3] != [0; 3]).count() as f64
}

/// The bus of a display that cannot be read, and has no reset.
pub fn write_only([sck, mosi, cs]: [PinId; 3]) -> SpiPins {
    SpiPins { sck, mosi: Some(mosi), miso: None, cs: Some(cs), reset: None, samples_on_rising_edge: true }
}
