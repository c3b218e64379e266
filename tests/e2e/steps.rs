//! Each step, passing and failing, in each of its spellings.

use crate::support::Folder;

#[test]
fn a_wait_ends_at_the_moment_of_its_match() {
    let steps = [r#"write-serial: "W700\nLdone\n""#, "wait-serial: do", "expect-no-serial: don", "wait-serial: ne"];
    Folder::lab().steps(&steps).exits(0).says("ok    0.702 s  wait-serial do");
}

#[test]
fn a_wait_sees_all_after_the_previous_match_and_nothing_before() {
    let lab = Folder::lab();
    lab.steps(&["delay: 100ms", "wait-serial: Ready"]).exits(0).says("ok    0.100 s  wait-serial Ready");
    lab.steps(&["wait-serial: Ready", "wait-serial: Ready"])
        .exits(1)
        .says("timed out after 2 s waiting for \"Ready\" in the serial output")
        .says("mokxi.test.yaml:4:")
        .says("the text was printed at 0.001 s, which is before the output that this step looks at");
}

#[test]
fn a_wait_in_a_wokwi_scenario_sees_only_what_follows_its_start() {
    let scenario = "version: 1\ntimeout: 1s\nsteps:\n  - delay: 100ms\n  - wait-serial: Ready";
    Folder::lab().test(scenario).exits(1).says("before the output that this step looks at");
    Folder::lab().without("wokwi.toml").test_with(scenario, "--firmware firmware.elf").exits(0);
}

#[test]
fn a_wait_can_have_a_timeout_and_a_board() {
    let lab = Folder::lab();
    lab.steps(&["wait-serial: { text: Ready, timeout: 10ms, board: uno }"]).exits(0);
    lab.steps(&[r#"write-serial: "W50\nLlate\n""#, "wait-serial: { text: late, timeout: 40 }"])
        .exits(1)
        .says("expected \"late\" in the serial output, but it did not come within 40 ms (at 0.040 s)");
    lab.steps(&["wait-serial: { text: Ready, board: mega }"]).exits(2).says("`mega`");
}

#[test]
fn slashes_make_a_regular_expression_except_in_version_1() {
    let lab = Folder::lab();
    let print = r#"write-serial: "Ln=10\nL/a.c/\n""#;
    lab.steps(&[print, r"wait-serial: /^n=\d+$/"]).exits(0);
    lab.steps(&[print, "wait-serial: /^n=1$/"]).exits(1).says("the nearest line printed was \"n=10\"");
    lab.test(&format!("version: 1\nsteps:\n  - {print}\n  - wait-serial: /a.c/")).exits(0);
    lab.test("version: 1\ntimeout: 1s\nsteps:\n  - wait-serial: /Re.dy/").exits(1);
}

#[test]
fn scalars_keep_their_spelling() {
    let lab = Folder::lab();
    lab.steps(&[r#"write-serial: "L1.50 0x10 true\n""#, "wait-serial: 1.50", "wait-serial: 0x10", "wait-serial: true"])
        .exits(0);
    lab.steps(&[r#"write-serial: "L1.5\n""#, "wait-serial: 1.50"]).exits(1);
}

#[test]
fn expect_serial_looks_back_and_does_not_wait() {
    let lab = Folder::lab();
    lab.steps(&["wait-serial: Ready", "expect-serial: Ready", "expect-serial: { text: /R.a/, board: uno }"]).exits(0);
    lab.steps(&["expect-serial: Ready"]).exits(1).says("but it has not been printed (at 0.000 s)");
}

#[test]
fn expect_no_serial_looks_at_the_whole_run() {
    let lab = Folder::lab();
    lab.steps(&["delay: 10ms", "expect-no-serial: error"]).exits(0);
    lab.steps(&["wait-serial: Ready", "delay: 10ms", "expect-no-serial: Ready"])
        .exits(1)
        .says("expected no \"Ready\" in the serial output, but it was printed at 0.001 s");
    lab.steps(&[r#"write-serial: "Perror\n""#, "delay: 10ms", "expect-no-serial: /error$/"]).exits(1);
}

#[test]
fn write_serial_sends_text_or_bytes_to_a_port_that_is_not_open_yet() {
    let lab = Folder::lab();
    lab.steps(&["write-serial: [88, 0xff, 128, 10]", "wait-serial: FF80"]).exits(0);
    lab.steps(&[r#"write-serial: { text: "Xé\n", board: uno }"#, "wait-serial: C3A9"]).exits(0);
    lab.steps(&["write-serial: Lno newline", "wait-serial: no newline"]).exits(1);
}

#[test]
fn write_serial_takes_the_ports_real_time() {
    let slow = Folder::sketch(r#"for (int n = 0; n < 96;) n += Serial.read() >= 0; Serial.print("!");"#);
    let write = format!("write-serial: {}", "x".repeat(96));
    slow.steps(&[&write, "delay: 98ms", "expect-no-serial: '!'", "wait-serial: { text: '!', timeout: 5ms }"]).exits(0);
}

#[test]
fn delays_add_up_exactly_and_end_at_the_timeout() {
    let lab = Folder::lab();
    lab.steps(&["delay: 0.1 S"; 20]).exits(0).says("ok    2.000 s").says("1 ran, nothing checked");
    lab.steps(&["delay: 2001"]).exits(1).says("timed out after 2 s waiting for a delay of 2.001 s to end");
}

#[test]
fn a_button_is_pressed_and_released_in_every_spelling() {
    let lab = Folder::lab();
    let spellings = [
        ["press: btn1", "release: btn1"],
        ["press: { part: btn1 }", "release: { part-id: btn1 }"],
        ["set: { part: btn1, pressed: 1 }", "set: { part: btn1, pressed: false }"],
        [
            "set-control: { part-id: btn1, control: pressed, value: true }",
            "set-control: { part-id: btn1, name: pressed, value: '0' }",
        ],
    ];
    for [press, release] in spellings {
        let (down, up) = ("expect-pin: 2=low", "expect-pin: 2=high");
        lab.steps(&["wait-serial: Ready", up, press, down, "expect-led: led2", release, up, "expect-led-off: led2"])
            .exits(0);
    }
}

#[test]
fn a_click_holds_the_button_and_lets_go() {
    let lab = Folder::lab();
    let check = ["expect-pin: 8=high", "expect-pin: 2=high", "expect-led-off: led2"];
    lab.steps(&[&["click: btn1"], &check[..]].concat()).exits(0).says("ok    0.100 s  click");
    lab.steps(&["click: { part: btn1, hold: 1s }"]).exits(0).says("ok    1.000 s  click");
    lab.steps(&["click: { part: btn1, hold: 3s }"]).exits(1).says("timed out");
}

#[test]
fn an_led_is_given_50_ms() {
    let lab = Folder::lab();
    lab.steps(&[r#"write-serial: "W30\nD255\n""#, "expect-led: dimmed"]).exits(0);
    lab.steps(&[r#"write-serial: "W60\nD255\n""#, "expect-led: dimmed"]).exits(1).says("stayed dark for 50 ms");
    lab.steps(&["press: btn1", "expect-led: led2", "expect-led-off: { part: led2 }"])
        .exits(1)
        .says("expected led2 to be dark, but it stayed lit for 50 ms");
}

#[test]
fn an_led_that_was_just_switched_on_is_not_dark() {
    Folder::lab().steps(&["press: btn1", "wait-pin: 8=high", "expect-led-off: led2"]).exits(1).says("stayed lit");
}

#[test]
fn a_potentiometer_takes_a_fraction_or_a_count() {
    let lab = Folder::lab();
    for (position, reading) in [("0", "0"), ("1", "1023"), ("0.25", "25[56]"), ("300", "300")] {
        let (set, wait) =
            (format!("set: {{ part: pot1, position: {position} }}"), format!("wait-serial: /pot={reading}$/"));
        lab.steps(&[&set, r#"write-serial: "A\n""#, &wait]).exits(0);
    }
}

#[test]
fn expect_pin_reads_any_parts_pin_in_every_spelling() {
    let lab = Folder::lab();
    let spellings = [
        "uno:8=LEVEL",
        "D8 = LEVEL",
        "{ pin: uno:8, level: LEVEL }",
        "{ pin: 8, value: LEVEL }",
        "{ part-id: uno, name: 8, expected: LEVEL }",
        "{ part-id: led2, pin: A, value: LEVEL }",
    ];
    for (spelling, (high, low)) in
        spellings.into_iter().zip([("high", "LOW"), ("1", "0"), ("True", "false")].iter().cycle())
    {
        let check = |level| {
            lab.steps(&["press: btn1", "delay: 20ms", &format!("expect-pin: {}", spelling.replace("LEVEL", level))])
        };
        check(high).exits(0);
        check(low).exits(1).says("to be low, but it is high (at 0.020 s)");
    }
}

#[test]
fn a_floating_pin_reads_low_and_a_contended_one_has_no_level() {
    let lab = Folder::lab();
    lab.steps(&["expect-pin: 4=low"]).exits(0).says("(it floats, which reads as low)");
    lab.steps(&["expect-pin: 4=high"]).exits(1).says("but it floats");
    for check in ["expect-pin: 6=low", "expect-pin: 6=high", "wait-pin: { pin: 7, level: low, timeout: 50ms }"] {
        lab.steps(&[r#"write-serial: "S\n""#, "delay: 10ms", check]).exits(1).says("it is contended");
    }
}

#[test]
fn wait_pin_ends_at_the_edge() {
    let lab = Folder::lab();
    lab.steps(&["wait-pin: uno:13=high", "wait-pin: { pin: uno:13, level: low, timeout: 1s }"])
        .exits(0)
        .says("ok    0.25")
        .says("ok    0.50");
    lab.steps(&["wait-pin: { pin: 13, level: high, timeout: 200ms }"])
        .exits(1)
        .says("expected pin 13 to be high, but after 200 ms it is low");
    lab.steps(&["wait-pin: 8=high"]).exits(1).says("timed out after 2 s waiting for pin 8 to be high");
}

#[test]
fn wait_pin_sees_a_pulse_of_two_cycles() {
    let pulse = Folder::sketch("DDRB = 32; delay(33); PORTB |= 32; PORTB &= ~32;");
    pulse.steps(&["wait-pin: 13=high", "wait-pin: 13=low"]).exits(0).says("ok    0.033 s");
}

#[test]
fn expect_toggles_counts_changes() {
    let lab = Folder::lab();
    let toggles =
        |bounds| lab.steps(&["delay: 100ms", &format!("expect-toggles: {{ pin: 13, during: 1s, {bounds} }}")]);
    for bounds in ["count: 4", "min: 4", "max: 4", "min: 4, max: 4"] {
        toggles(bounds).exits(0);
    }
    for (bounds, words) in [("count: 3", "exactly 3"), ("min: 5", "at least 5"), ("max: 3", "at most 3")] {
        toggles(bounds)
            .exits(1)
            .says(&format!("expected pin 13 to change {words} times in 1 s, but it changed 4 times"));
    }
    lab.steps(&["expect-toggles: { pin: 8, during: 3s, count: 0 }"]).exits(1).says("timed out");
}

#[test]
fn expect_probe_checks_a_reading() {
    let lab = Folder::lab();
    let probe = |duty, bounds| {
        let (dim, check) =
            (format!(r#"write-serial: "D{duty}\n""#), format!("expect-probe: {{ part: dimmed, {bounds} }}"));
        lab.steps(&[&dim, "delay: 200ms", &check])
    };
    probe(128, "min: 0.2, max: 0.8").exits(0);
    probe(0, "value: 0").exits(0);
    probe(0, "probe: Brightness, min: 0.5").exits(1).says("expected brightness of dimmed to read at least 0.5");
    probe(128, "max: 0.1").exits(1).says("expected dimmed to read at most 0.1, but it reads 0.");
    probe(128, "min: 0.9").exits(1);
}

#[test]
fn a_step_is_shown_by_its_name_and_a_failure_stops_the_scenario() {
    Folder::lab()
        .steps(&["{ name: the lamp is on, expect-led: led2 }", "delay: 123ms"])
        .exits(1)
        .says("FAIL  0.050 s  the lamp is on")
        .never_says("delay 123ms");
}

#[test]
fn a_wait_for_the_wrong_line_end_says_so() {
    Folder::lab().steps(&[r#"wait-serial: "Ready\n""#]).exits(1).says(r"ends its lines with \r\n, not \n");
}
