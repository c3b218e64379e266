//! Projects with more than one board.

use crate::support::Folder;

/// The blinking pin of `lab` is wired to pin 4 of `echo`, which has the same firmware.
fn two_labs(more_wires: &str) -> Folder {
    let parts = r#"{ "id": "lab", "type": "wokwi-arduino-uno" }, { "id": "echo", "type": "wokwi-arduino-uno" }"#;
    let diagram = format!(r#"{{ "parts": [{parts}], "connections": [["lab:13", "echo:4"]{more_wires}] }}"#);
    Folder::lab().without("wokwi.toml").with("diagram.json", diagram)
}

const BOTH: &str = "--firmware lab=firmware.elf --firmware echo=firmware.elf";

#[test]
fn steps_name_a_board_and_each_line_shows_whose_it_is() {
    let labs = two_labs("");
    let steps = r#"steps:
      - expect-toggles: { pin: echo:4, during: 600ms, count: 2 }
      - write-serial: { board: echo, text: "Lmine\n" }
      - wait-serial: { board: echo, text: mine }
      - expect-no-serial: { board: lab, text: mine }"#;
    labs.test_with(steps, &format!("{BOTH} --serial-log-file serial.log")).exits(0);
    assert_eq!(labs.read("serial.log"), "[lab] Ready\r\n[echo] Ready\r\n[echo] mine\r\n");
}

#[test]
fn an_unnamed_board_is_the_monitors_or_else_the_first() {
    let steps = r#"{ timeout: 50, steps: [write-serial: { board: echo, text: "Lmine\n" }, wait-serial: mine] }"#;
    two_labs("").test_with(steps, BOTH).exits(1).says("> [echo] mine");
    two_labs(r#", ["echo:1", "$serialMonitor:RX"]"#).test_with(steps, BOTH).exits(0);
    two_labs("").test_with("steps: [expect-pin: uno:13=low]", BOTH).exits(2).says("unknown part `uno`");
}

#[test]
fn fail_on_text_and_a_crash_count_on_any_board() {
    let labs = two_labs("").with("erased.hex", ":020000000000FE\n:00000001FF\n");
    let steps = r#"{ fail-on: mine, steps: [write-serial: { board: echo, text: "Lmine\n" }, delay: 50] }"#;
    labs.test_with(steps, BOTH).exits(1).says("fail-on text");
    let crashing = "run --firmware lab=firmware.elf --firmware echo=erased.hex --expect-serial Ready";
    labs.mokxi(crashing).exits(1).says("the firmware of echo crashed");
}
