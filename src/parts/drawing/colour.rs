//! Colours, and the palette that gives all parts one look.

use crate::Rgba;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(pub Rgba);

impl Colour {
    pub const BLUE_BOARD: Colour = Colour::hex(0x1f5fa8);
    pub const GREEN_BOARD: Colour = Colour::hex(0x1e7a4c);
    pub const RED_BOARD: Colour = Colour::hex(0xb5342f);
    pub const BLACK_BOARD: Colour = Colour::hex(0x33373d);
    /// Of chips and sockets.
    pub const PLASTIC: Colour = Colour::hex(0x24262b);
    pub const METAL: Colour = Colour::hex(0xb9bec6);
    pub const GOLD: Colour = Colour::hex(0xd9b656);
    /// Print on a board or a chip.
    pub const SILK: Colour = Colour::hex(0xf4f6f8);
    /// Print on the page, or on anything pale.
    pub const INK: Colour = Colour::hex(0x3a4049);
    pub const BLACK: Colour = Colour::hex(0x000000);
    pub const WHITE: Colour = Colour::hex(0xffffff);
    pub const RED: Colour = Colour::hex(0xf0302a);
    pub const GREEN: Colour = Colour::hex(0x2fc84e);
    pub const BLUE: Colour = Colour::hex(0x2f7bf5);
    pub const AMBER: Colour = Colour::hex(0xffb01f);

    pub const fn hex(rgb: u32) -> Colour {
        Colour((rgb << 8 | 0xff).to_be_bytes())
    }

    /// As CSS spells it.
    pub fn parse(text: &str) -> Option<Colour> {
        let colour = color::parse_color(text.trim()).ok()?;
        Some(Colour(colour.to_alpha_color::<color::Srgb>().to_rgba8().to_u8_array()))
    }

    /// With a share of `other`, from 0 to 1.
    pub fn mixed(self, other: Colour, share: f64) -> Colour {
        let share = share.clamp(0.0, 1.0);
        let mix = |at: usize| f64::from(self.0[at]) * (1.0 - share) + f64::from(other.0[at]) * share;
        Colour(std::array::from_fn(|at| mix(at).round() as u8))
    }

    pub fn darker(self, share: f64) -> Colour {
        self.mixed(Colour::BLACK, share)
    }

    pub fn lighter(self, share: f64) -> Colour {
        self.mixed(Colour::WHITE, share)
    }

    pub fn with_opacity(self, opacity: f64) -> Colour {
        let [red, green, blue, _] = self.0;
        Colour([red, green, blue, (opacity * 255.0).round() as u8])
    }
}
