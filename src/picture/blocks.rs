//! A screen as block characters, for where no image can be shown.

use std::collections::BTreeMap;

use mokxi_parts::{Rgba, Screen};

/// A larger screen is scaled down to this many dots each way.
const MOST_DOTS: usize = 128;
/// How far a channel must be from the background's to show.
const CONTRAST: u8 = 40;

/// Two dots to a character, set wherever the screen differs from its commonest colour.
pub fn as_blocks(screen: &Screen) -> Vec<String> {
    let mut counts = BTreeMap::<Rgba, usize>::new();
    screen.pixels.iter().for_each(|&pixel| *counts.entry(pixel).or_default() += 1);
    let Some((background, _)) = counts.into_iter().max_by_key(|&(_, count)| count) else { return Vec::new() };
    let stands_out = |x: usize, y: usize| {
        let differs = |pixel: Rgba| pixel.iter().zip(background).any(|(it, back)| it.abs_diff(back) > CONTRAST);
        x < screen.width && y < screen.height && differs(screen.pixels[y * screen.width + x])
    };
    let step = screen.width.max(screen.height).div_ceil(MOST_DOTS);
    let is_set = |column: usize, row: usize| {
        let shown = (0..step * step).filter(|at| stands_out(column * step + at % step, row * step + at / step));
        3 * shown.count() >= step * step
    };
    let block = |column, line: usize| match (is_set(column, 2 * line), is_set(column, 2 * line + 1)) {
        (true, true) => '█',
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) => ' ',
    };
    let line = |line| (0..screen.width.div_ceil(step)).map(|column| block(column, line)).collect();
    (0..screen.height.div_ceil(2 * step)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_from_the_background_is_set_and_large_screens_shrink() {
        let diagonal = Screen::from_fn(3, 3, |x, y| if x == y { [0, 0, 0, 255] } else { [255; 4] });
        assert_eq!(as_blocks(&diagonal), ["▀▄ ", "  ▀"]);
        let large = as_blocks(&Screen::from_fn(240, 320, |x, _| [0, 0, if x < 30 { 255 } else { 0 }, 255]));
        assert_eq!((large.len(), &large[0]), (54, &("█".repeat(10) + &" ".repeat(70))));
    }
}
