//! What a display shows, and how it is compared with a reference image.

pub type Rgba = [u8; 4];

/// A display's face, at the size of Wokwi's screenshot of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    /// Row after row.
    pub pixels: Vec<Rgba>,
    /// The rows of a display of characters or digits.
    pub text: Option<Vec<String>>,
    pub artwork: Option<Artwork>,
    /// Where each LED is a square of pixels: its side.
    pub block: Option<usize>,
}

/// Where a face is a drawing, two renderers agree only in the middle of each dot or segment.
#[derive(Clone, Debug, PartialEq)]
pub struct Artwork {
    pub centres: Vec<(usize, usize)>,
    /// How far a channel may be off. It is too little to reach the other state's colour, or the background's.
    pub slack: u8,
}

impl Screen {
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Rgba) -> Screen {
        let pixels = (0..width * height).map(|at| pixel(at % width, at / width)).collect();
        Screen { width, height, pixels, ..Screen::default() }
    }

    /// The `(x, y)` of each compared point at which `reference`, which has the same size, shows something else.
    pub fn mismatches(&self, reference: &Screen) -> Vec<(usize, usize)> {
        assert_eq!((self.width, self.height), (reference.width, reference.height));
        let slack = self.artwork.as_ref().map_or(0, |artwork| artwork.slack);
        let differs = |&(x, y): &(usize, usize)| {
            let at = y * self.width + x;
            self.pixels[at].iter().zip(reference.pixels[at]).any(|(ours, theirs)| ours.abs_diff(theirs) > slack)
        };
        match &self.artwork {
            Some(artwork) => artwork.centres.iter().copied().filter(differs).collect(),
            None => (0..self.pixels.len()).map(|at| (at % self.width, at / self.width)).filter(differs).collect(),
        }
    }

    /// How many pixels, dots or segments [`Screen::mismatches`] looks at.
    pub fn compared_points(&self) -> usize {
        self.artwork.as_ref().map_or(self.pixels.len(), |artwork| artwork.centres.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_are_compared_exactly_and_artwork_at_its_centres() {
        let mut ours = Screen::from_fn(3, 2, |_, _| [50, 50, 50, 255]);
        let mut reference = ours.clone();
        reference.pixels[1][3] = 254;
        reference.pixels[3][0] = 255;
        reference.pixels[5][2] = 39;
        assert_eq!((ours.mismatches(&reference), ours.compared_points()), (vec![(1, 0), (0, 1), (2, 1)], 6));
        ours.artwork = Some(Artwork { centres: vec![(1, 0), (2, 1)], slack: 10 });
        assert_eq!((ours.mismatches(&reference), ours.compared_points()), (vec![(2, 1)], 2));
    }
}
