//! Comparing a display with a reference image, and showing displays after a failure.

use std::io::Cursor;

use mokxi_parts::Screen;
use mokxi_picture::{read_png, to_png};

use crate::pictures::bytes;
use crate::support::{Folder, Ran, assert_contains};

/// Each byte that is typed is the next column of eight pixels.
const SKETCH: &str = r#"#include <Wire.h>
void send(byte control, byte value) {
  Wire.beginTransmission(0x3C);
  Wire.write(control);
  Wire.write(value);
  Wire.endTransmission();
}
void setup() {
  Serial.begin(115200);
  Wire.begin();
  send(0, 0xA1);
  send(0, 0xC8);
  send(0, 0xAF);
}
void loop() {
  if (Serial.available()) send(0x40, Serial.read());
}
"#;
const DIAGRAM: &str = r#"{
  "parts": [{ "type": "wokwi-arduino-uno", "id": "uno" }, { "type": "board-ssd1306", "id": "oled" }],
  "connections": [["uno:A4", "oled:SDA"], ["uno:A5", "oled:SCL"]]
}"#;
const DRAW_DIAGONAL: &str = "write-serial: [1, 2, 4]\n  - delay: 10ms";

fn diagonal(length: usize) -> Screen {
    Screen::from_fn(128, 64, |x, y| if x == y && x < length { [255; 4] } else { [0, 0, 0, 255] })
}

fn project() -> Folder {
    Folder::new().with("sketch.ino", SKETCH).with("diagram.json", DIAGRAM)
}

fn shoot(folder: &Folder, settings: &str) -> Ran {
    folder.steps(&[DRAW_DIAGONAL, &format!("take-screenshot: {{ part-id: oled, {settings} }}")])
}

fn image(folder: &Folder, name: &str) -> Screen {
    read_png(Cursor::new(bytes(folder, name)), (128, 64)).unwrap()
}

#[test]
fn a_display_must_match_its_reference_within_the_tolerance() {
    let folder = project().with("same.png", to_png(&diagonal(3))).with("refs/other.png", to_png(&diagonal(5)));
    shoot(&folder, "compare-with: same.png, save-to: saved.png").exits(0).says("1 passed");
    assert!(image(&folder, "saved.png") == diagonal(3) && !folder.path("same.actual.png").exists());

    shoot(&folder, "compare-with: refs/other.png").exits(1).says("2 of 8192 pixels differ, the first at x=3, y=3");
    assert!(image(&folder, "refs/other.actual.png") == diagonal(3));
    let marks = image(&folder, "refs/other.diff.png").pixels;
    assert_eq!((0..marks.len()).filter(|&at| marks[at] == [255, 0, 0, 255]).collect::<Vec<_>>(), [3 * 129, 4 * 129]);

    shoot(&folder, "compare-with: refs/other.png, tolerance: 0.024").exits(1);
    shoot(&folder, "compare-with: refs/other.png, tolerance: 0.025%").exits(0).says("2 of 8192 pixels differ");
    for tolerance in ["100", "-1", "nan"] {
        shoot(&folder, &format!("compare-with: same.png, tolerance: {tolerance}")).exits(2).says("not a percentage");
    }
}

#[test]
fn a_comparison_that_cannot_be_made_fails() {
    let small = to_png(&Screen::from_fn(64, 128, |_, _| [0, 0, 0, 255]));
    let folder = project().with("small.png", small).with("text.png", "version https://git-lfs.github.com/spec/v1");
    for (name, reason) in [("gone", "does not exist"), ("small", "64×128 pixels"), ("text", "cannot be read as a PNG")]
    {
        shoot(&folder, &format!("compare-with: {name}.png, tolerance: 99")).exits(1).says(reason);
        assert!(image(&folder, &format!("{name}.actual.png")) == diagonal(3));
    }
}

#[test]
fn a_reference_is_read_first_and_never_replaced() {
    let folder = project().with("old.png", to_png(&diagonal(5)));
    shoot(&folder, "compare-with: old.png, save-to: ./old.png").exits(1).says("2 of 8192");
    shoot(&folder, "compare-with: new.png, save-to: new.png").exits(1).says("new.png does not exist");
    shoot(&folder, "compare-with: new.png, save-to: new.png").exits(0);

    let two_tests = |name| {
        let test = |key| format!("- steps: [take-screenshot: {{ part: oled, {key}: {name} }}]\n");
        format!("tests:\n{}{}", test("save-to"), test("compare-with"))
    };
    folder.test_with(&two_tests("old.png"), "-j 1").exits(1).says("it is a reference image, and would be lost");
    folder.test_with(&two_tests("third.png"), "-j 1").exits(1).says("third.png does not exist");
    assert!(image(&folder, "old.png") == diagonal(5));
}

#[test]
fn a_test_can_compare_with_its_own_earlier_picture() {
    let folder = project().with("before.png", to_png(&diagonal(3)));
    let [save, compare] =
        ["file", "compare-with"].map(|key| format!("screenshot: {{ part: oled, {key}: before.png }}"));
    folder.steps(&[&save, DRAW_DIAGONAL, &compare]).exits(1).says("3 of 8192");
    folder.steps(&[DRAW_DIAGONAL, &save, "delay: 10ms", &compare]).exits(0);
}

#[test]
fn the_summary_shows_a_failed_tests_pixels() {
    let folder = project().with("mokxi.test.yaml", format!("steps:\n  - {DRAW_DIAGONAL}\n  - expect-serial: never"));
    folder.on_github("test").exits(1).never_says("oled shows");
    let blank = |width| " ".repeat(width);
    let rows = format!("oled shows:\n    ┌{}┐\n    │▀▄{}│\n    │  ▀{}│\n", "─".repeat(128), blank(126), blank(125));
    assert_contains(&folder.read("summary.md"), &rows);
}

#[test]
fn a_failure_shows_the_rows_of_a_text_display() {
    let code = "pinMode(2, OUTPUT); pinMode(3, OUTPUT); digitalWrite(2, HIGH); digitalWrite(3, HIGH);";
    let diagram = r#"{
      "parts": [
        { "type": "wokwi-arduino-uno", "id": "uno" },
        { "type": "wokwi-7segment", "id": "digit", "attrs": { "common": "cathode" } }
      ],
      "connections": [["uno:2", "digit:B"], ["uno:3", "digit:C"], ["uno:GND", "digit:COM.1"]]
    }"#;
    let folder = Folder::sketch(code).with("diagram.json", diagram);
    let ran = folder.on_github("run --expect-serial never --timeout 100").exits(1);
    assert_contains(&folder.read("summary.md"), "│1│");
    ran.says("digit shows:").says("│1│");
}
