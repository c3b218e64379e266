//! What a display shows.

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
}

impl Screen {
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Rgba) -> Screen {
        let pixels = (0..width * height).map(|at| pixel(at % width, at / width)).collect();
        Screen { width, height, pixels, ..Screen::default() }
    }
}
