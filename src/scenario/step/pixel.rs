//! The step that checks one pixel of a display, or one addressable LED.

use mokxi_sim::{Display, Screen};

use super::arguments::{Arguments, number};
use super::{Action, Read, StepReader, at};

pub struct PixelCheck {
    pub display: Display,
    x: usize,
    y: usize,
    colour: u32,
}

pub fn expect(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let part = arguments.main;
    let display = reader.bench.display(part.text()?).map_err(at(part))?;
    let coordinate = |key| arguments.get(&[key])?.map_or(Ok(0), |node| number(node, "a whole number", |_| true));
    let (x, y, node) = (coordinate("x")?, coordinate("y")?, arguments.whole.require(&["color"])?);
    let text = node.text()?.trim();
    let digits = text.strip_prefix('#').or(text.strip_prefix("0x")).unwrap_or(text);
    let is_colour = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let colour = u32::from_str_radix(digits, 16).ok().filter(|_| is_colour).ok_or_else(|| {
        node.mistake(format!("`{text}` is not a colour")).help("write six hexadecimal digits, as in `color: '#ff8000'`")
    })?;
    let goal = format!("pixel ({x}, {y}) of {} to be #{colour:06x}", part.text()?);
    Ok((Action::ExpectPixel(PixelCheck { display, x, y, colour }), goal))
}

impl PixelCheck {
    /// What `screen` has instead, if it fails the check.
    pub fn mismatch(&self, screen: &Screen) -> Option<String> {
        let block = screen.block.unwrap_or(1);
        let (columns, rows) = (screen.width / block, screen.height / block);
        if self.x >= columns || self.y >= rows {
            return Some(format!("there is no such pixel: it has {columns} by {rows}, counted from 0"));
        }
        let found = u32::from_be_bytes(screen.pixels[(self.y * screen.width + self.x) * block]) >> 8;
        (found != self.colour).then(|| format!("it is #{found:06x}"))
    }
}
