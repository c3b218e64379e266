//! Mistakes in scenario files, which are all found before anything runs, and the keys around the steps.

use crate::support::Folder;

#[test]
fn a_mistake_in_a_step_names_its_line_and_the_way_out() {
    let mistakes = [
        ("wait-seral: Ready", "unknown step `wait-seral`", "did you mean `wait-serial`?"),
        ("wait-serial: { text: a, timout: 1s }", "unknown key `timout`", "did you mean `timeout`?"),
        ("{ wait-serial: a, timeout: 1s }", "unknown key `timeout`", "settings go inside `wait-serial`"),
        ("{ press: btn1, delay: 1s }", "a step has only one action", "start a new step"),
        ("name: only a name", "this step has no action", ""),
        ("press btn1", "a step is an action and its value", ""),
        ("wait-serial:", "found nothing", ""),
        ("wait-serial: [OK]", "found a list", "put quotes around"),
        ("wait-serial: ''", "would check nothing", ""),
        ("wait-serial: /a*/", "would check nothing", ""),
        ("wait-serial: /a(/", "not a valid regular expression: unclosed group", ""),
        ("expect-no-serial: /error/i", "takes no flag", "(?i)"),
        ("wait-serial: a: b", "not valid YAML", ""),
        ("write-serial: [1, 256]", "`256` is not a byte", ""),
        ("delay: soon", "`soon` is not a duration", "500ms"),
        ("press: bnt1", "unknown part `bnt1`", "did you mean `btn1`?"),
        ("click: pot1", "`pot1` is not a button", ""),
        ("release: led2", "`led2` has no controls", ""),
        ("expect-led: btn1", "btn1", "LED"),
        ("set: { part: pot1, positon: 1 }", "unknown control `positon`", "did you mean `position`?"),
        ("set: { part: pot1, position: 2000 }", "2000", ""),
        ("set: { part: pot1 }", "this sets nothing", ""),
        ("set-control: { part-id: btn1, control: pressed }", "`value` is missing", ""),
        ("expect-pin: uno:13", "the level is missing", "uno:13=high"),
        ("expect-pin: { part-id: uno, pin: 13 }", "the level is missing", ""),
        ("expect-pin: 13=2", "`2` is not a level", "high or low"),
        ("expect-pin: { pin: 13, level: 1, value: 0 }", "`level` and `value` mean the same", ""),
        ("expect-pin: { pin: 13, level: 1, timeout: 1s }", "unknown key `timeout`", ""),
        ("expect-pin: uno:A9=high", "unknown pin `A9`", "did you mean"),
        ("expect-toggles: { pin: 13, during: 1s }", "any result would pass", "`count`, `min` or `max`"),
        ("expect-toggles: { pin: 13, during: 1s, min: 0 }", "any result would pass", ""),
        ("expect-toggles: { pin: 13, during: 0, max: 1 }", "would check nothing", ""),
        ("expect-toggles: { pin: 13, count: 1 }", "`during` is missing", ""),
        ("expect-toggles: { pin: 13, during: 1s, min: 5, max: 3 }", "`min` (5) is above `max` (3)", ""),
        ("expect-toggles: { pin: 13, during: 1s, count: 4, max: 3 }", "give either `count`", ""),
        ("expect-toggles: { pin: 13, during: 1s, count: -1 }", "`-1` is not a whole number", ""),
        ("expect-probe: { part: led2 }", "any result would pass", ""),
        ("expect-probe: { part: led2, max: 50 }", "any result would pass", "led2 reads from 0 to 1"),
        ("expect-probe: { part: pot1, min: 0, max: 512 }", "any result would pass", "pot1 reads from 0 to 1"),
        ("expect-probe: { part: led2, max: nan }", "`nan` is not a number", ""),
        ("expect-probe: { part: pot1, min: 512 }", "no result would pass", "pot1 reads from 0 to 1"),
        ("expect-probe: { part: led2, probe: brigtness, min: 1 }", "unknown probe", "did you mean `brightness`?"),
        ("set: { part: btn1, pressed: 0.5 }", "`pressed` of `btn1` takes 1 or 0, not `0.5`", ""),
        ("poke: { part: btn1, code: 1 }", "`btn1` takes no raw codes", ""),
    ];
    let lab = Folder::lab();
    for (step, message, help) in mistakes {
        let ran = lab.steps(&["wait-serial: Ready", step]).exits(2).says(message).says(help);
        ran.says("--> mokxi.test.yaml:4:").says(&format!("4 |   - {step}")).never_says("ok  ");
    }
}

#[test]
fn steps_that_cannot_be_done_are_refused() {
    let lab = Folder::lab();
    let steps = "expect-chip-output";
    for step in steps.split(' ') {
        lab.steps(&[&format!("{step}: {{ part-id: led2 }}")]).exits(2).says(&format!("`{step}` is not supported yet"));
    }
}

#[test]
fn a_mistake_is_found_before_the_sketch_is_compiled_or_any_test_runs() {
    let scenario = "tests:\n  - steps: [delay: 1]\n  - steps: [press: btn1]";
    Folder::sketch("not C++").test(scenario).exits(2).says("mokxi.test.yaml:3:").never_says("Compiling");
}

#[test]
fn a_file_that_would_test_less_than_it_says_is_refused() {
    let files = [
        ("", "no steps and no tests"),
        ("# nothing yet", "no steps and no tests"),
        ("name: a", "no steps and no tests"),
        ("tests: []", "no steps and no tests"),
        ("steps: []", "has no steps"),
        ("tests:\n  - name: a", "has no steps"),
        ("steps: [delay: 1]\ntests: [steps: [delay: 1]]", "not both"),
        ("steps: [delay: 1]\nsteps: [delay: 2]", "`steps` is given twice"),
        ("steps: [delay: 1]\n---\nsteps: [delay: 2]", "a second YAML document"),
        ("fail_on: Ready\nsteps: [delay: 9]", "did you mean `fail-on`?"),
        ("version: 1\nfail_on: Ready\nsteps: [delay: 9]", "did you mean `fail-on`?"),
        ("expect: Done\nsteps: [delay: 9]", "unknown key `expect`"),
        ("tests:\n  - { steps: [delay: 9], failon: Ready }", "did you mean `fail-on`?"),
        ("version: 2\nsteps: [delay: 1]", "only version 1"),
        ("timeout: ten\nsteps: [delay: 1]", "`ten` is not a duration"),
    ];
    let lab = Folder::lab();
    for (file, message) in files {
        lab.test(file).exits(2).says(message).says("mokxi.test.yaml:");
    }
}

#[test]
fn a_wokwi_scenario_may_have_other_keys_and_any_file_may_hold_anchors() {
    let lab = Folder::lab();
    lab.test("name: a\nversion: 1\nauthor: b\nticket: 7\nsteps: [wait-serial: Ready]")
        .exits(0)
        .says("warning: unknown key `ticket`");
    lab.test("x-boot: &boot { wait-serial: Ready }\nsteps: [*boot]").exits(0).never_says("warning");
}

#[test]
fn a_scenario_is_read_in_any_unicode_encoding_and_with_any_line_ends() {
    let scenario = "steps:\r\n  - write-serial: \"L25 °C\\n\"\r\n  - wait-serial: 25 °C\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{scenario}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{scenario}").into_bytes(), utf16, scenario.replace("\r\n", "\r").into_bytes()] {
        Folder::lab().with("mokxi.test.yaml", bytes).mokxi("test").exits(0).says("PASS  1 passed");
    }
    let latin1 = b"steps:\n  - expect-no-serial: 25 \xb0C";
    Folder::lab().with("mokxi.test.yaml", latin1).mokxi("test").exits(2).says("save the file as UTF-8");
}

#[test]
fn a_scenario_past_a_limit_is_refused() {
    let lab = Folder::lab();
    lab.test(&format!("steps: [delay: 1]\n#{}", " ".repeat(8 << 20))).exits(2).says("limit of 8 MiB");
    lab.test(&format!("steps: {}", "[".repeat(100_000))).exits(2).says("limit of 128 levels");
}

#[test]
fn each_test_is_a_fresh_run_and_the_output_keeps_their_order() {
    // The first takes longest, so the others end before it.
    let test = |n: usize| {
        let steps = format!(
            r#"expect-pin: 8=0, press: btn1, write-serial: "F{}\nLend {n}\n", wait-serial: end"#,
            2000 / (n * n * n)
        );
        format!("  - {{ name: number {n}, steps: [{steps}] }}\n")
    };
    let lab = Folder::lab();
    let scenario = "tests:\n".to_owned() + &(1..=8).map(test).collect::<String>();
    let ran = lab.test_with(&scenario, "--verbose --serial-log-file serial.log").exits(0).says("PASS  8 passed");

    let lines = |text: &str, starts: &[&str]| -> Vec<String> {
        let lines = text.lines().map(|line| line.trim_start_matches([' ', '|']));
        lines.filter(|line| starts.iter().any(|start| line.starts_with(start))).map(String::from).collect()
    };
    let expected = |first: fn(usize) -> String| (1..=8).flat_map(move |n| [first(n), format!("end {n}")]);
    assert!(
        lines(&ran.stdout, &["number", "end"]).into_iter().eq(expected(|n| format!("number {n}"))),
        "{}",
        ran.stdout
    );
    assert!(lines(&lab.read("serial.log"), &["Ready", "end"]).into_iter().eq(expected(|_| "Ready".into())));
}

#[test]
fn a_failed_test_does_not_stop_the_others() {
    Folder::lab()
        .test("tests:\n  - steps: [expect-led: led2]\n  - steps: [wait-serial: Ready]")
        .exits(1)
        .says("  FAIL test 1\nFAIL  1 failed; 1 passed");
}

#[test]
fn regular_expressions_share_one_limit_on_memory() {
    let scenario = |suffix: fn(usize) -> usize| {
        let test = |n| format!("  - steps: [delay: 1, expect-no-serial: '/(a{{300}}){{300}}{}/']\n", suffix(n));
        "tests:\n".to_owned() + &(0..100).map(test).collect::<String>()
    };
    let lab = Folder::lab();
    lab.test(&scenario(|n| n)).exits(2).says("limit of 32 MiB").says("--> mokxi.test.yaml:");
    lab.test(&scenario(|_| 0)).exits(0);
}

#[test]
fn a_check_that_is_weaker_than_it_looks_warns_at_its_line() {
    let files = [
        ("steps:\n  - wait-serial: Ready #2 passed", "from `#` on, as a comment"),
        ("steps: [wait-serial: Ready]\nfail-on: #error", "from `#` on, as a comment"),
        ("version: 1\nfail-on: /Re.dy/\nsteps: [wait-serial: Ready]", "slashes and all"),
        ("version: 1\nsteps: [delay: 9, expect-no-serial: /Re.dy/]", "slashes and all"),
        ("steps:\n  - expect-no-serial: Ready", "no time has passed"),
    ];
    let lab = Folder::lab();
    for (file, warning) in files {
        lab.test(file).exits(0).says(warning).says("--> mokxi.test.yaml:2:");
    }
    let sound = "fail-on:\nsteps:\n  - wait-serial: Ready # boot\n  - expect-no-serial: 'Test #2' #quoted";
    lab.test(sound).exits(0).never_says("warning");
}
