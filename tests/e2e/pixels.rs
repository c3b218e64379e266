//! How the pixel and touch steps fail. `tests/parts` has them passing.

use crate::support::Folder;

fn displays() -> Folder {
    let parts = r#""parts": [
        { "id": "strip", "type": "wokwi-led-strip" }, { "id": "lcd", "type": "board-ili9341-cap-touch" },"#;
    Folder::lab().edited("diagram.json", r#""parts": ["#, parts)
}

#[test]
fn a_pixel_of_another_colour_or_off_the_display_fails() {
    let lab = displays();
    lab.steps(&["expect-pixel: { part: strip, x: 7, color: 000000 }"]).exits(0).never_says("nothing checked");
    lab.steps(&["expect-pixel: { part: strip, x: 7, color: 0x000001 }"])
        .exits(1)
        .says("expected pixel (7, 0) of strip to be #000001, but it is #000000");
    lab.steps(&["expect-pixel: { part: strip, x: 8, color: 000000 }"]).exits(1).says("it has 8 by 1");
}

#[test]
fn mistakes_in_pixel_and_touch_steps_are_refused() {
    let lab = displays();
    for (step, message) in [
        ("expect-pixel: { part: strip, color: '#f00' }", "`#f00` is not a colour"),
        ("expect-pixel: { part: strip, x: -1, color: ff0000 }", "`-1` is not a whole number"),
        ("expect-pixel: { part: led2, color: ff0000 }", "`led2` is not a display"),
        ("touch: { part: strip, x: 1, y: 1 }", "`strip` has no touch panel"),
        ("touch: { part: lcd, x: 1, y: 1, wait: soon }", "`soon` is not true or false"),
        ("touch-press: { part: lcd, x: 241, y: 1 }", "takes 0 to 240, not `241`"),
        ("touch-move: { part: lcd, x: 1 }", "`y`"),
        ("touch-release: lcd1", "`lcd`"),
    ] {
        lab.steps(&[step]).exits(2).says(message);
    }
}
