//! Screens as PNG files.

use std::io::{BufRead, Seek};

use mokxi_parts::drawing::Colour;
use mokxi_parts::{Rgba, Screen};
use png::{ColorType, Decoder, DecodingError, Encoder, Transformations};

/// `screen` is not empty.
pub fn to_png(screen: &Screen) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, screen.width as u32, screen.height as u32);
    encoder.set_color(ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(screen.pixels.as_flattened()));
    written.expect("a screen has as many pixels as its size says");
    bytes
}

/// Why an image cannot be compared with a screen.
#[derive(Debug, PartialEq)]
pub enum Unusable {
    Broken(String),
    OtherSize(usize, usize),
}

impl From<DecodingError> for Unusable {
    fn from(error: DecodingError) -> Unusable {
        Unusable::Broken(error.to_string())
    }
}

/// Reads any kind of PNG, if it has this size. So a file cannot ask for more memory than a screen takes.
pub fn read_png(file: impl BufRead + Seek, (width, height): (usize, usize)) -> Result<Screen, Unusable> {
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
    let header = decoder.read_header_info()?;
    if (header.width as usize, header.height as usize) != (width, height) {
        return Err(Unusable::OtherSize(header.width as usize, header.height as usize));
    }
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; width * height * size_of::<Rgba>()];
    let frame = reader.next_frame(&mut bytes)?;
    let rgba = |samples: &[u8]| match *samples {
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => unreachable!("the decoder adds an alpha channel"),
    };
    let pixels = bytes.chunks(frame.color_type.samples()).take(width * height).map(rgba).collect();
    Ok(Screen { width, height, pixels, ..Screen::default() })
}

/// The screen, faded, with its mismatches in red.
pub fn difference(screen: &Screen, mismatches: &[(usize, usize)]) -> Screen {
    let faded = |x, y| Colour(screen.pixels[y * screen.width + x]).with_opacity(1.0).lighter(0.75).0;
    let mut image = Screen::from_fn(screen.width, screen.height, faded);
    // In artwork, one point stands for a whole dot or segment.
    let reach = usize::from(screen.artwork.is_some());
    let around = |middle: usize, end: usize| middle.saturating_sub(reach)..end.min(middle + reach + 1);
    for &(x, y) in mismatches {
        for row in around(y, screen.height) {
            image.pixels[row * screen.width..][around(x, screen.width)].fill(Colour::hex(0xff0000).0);
        }
    }
    image
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use png::BitDepth;

    use super::*;

    #[test]
    fn every_kind_of_png_gives_the_same_pixels() {
        let screen = Screen::from_fn(2, 1, |x, _| [[0, 0, 0, 255], [255; 4]][x]);
        let encoded = |colour, depth, data: &[u8]| {
            let mut bytes = Vec::new();
            let mut encoder = Encoder::new(&mut bytes, 2, 1);
            encoder.set_color(colour);
            encoder.set_depth(depth);
            if colour == ColorType::Indexed {
                encoder.set_palette(&[255, 255, 255, 0, 0, 0]);
            }
            encoder.write_header().unwrap().write_image_data(data).unwrap();
            bytes
        };
        for file in [
            to_png(&screen),
            encoded(ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 255, 255, 255]),
            encoded(ColorType::Grayscale, BitDepth::One, &[0b0100_0000]),
            encoded(ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 255, 255]),
            encoded(ColorType::Indexed, BitDepth::Two, &[0b0100_0000]),
        ] {
            assert_eq!(read_png(Cursor::new(&file), (2, 1)).as_ref(), Ok(&screen));
            assert_eq!(read_png(Cursor::new(&file), (1, 2)), Err(Unusable::OtherSize(2, 1)));
            assert!(matches!(read_png(Cursor::new(&file[..40]), (2, 1)), Err(Unusable::Broken(_))));
        }
    }
}
