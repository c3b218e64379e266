//! Pictures of the circuit and its parts.

use std::fs;

use crate::support::{Folder, Ran, assert_contains};

pub fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path(name)).unwrap()
}

pub fn png_size(folder: &Folder, name: &str) -> [u32; 2] {
    let png = bytes(folder, name);
    assert!(png.starts_with(b"\x89PNG"));
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

fn labels(folder: &Folder, name: &str, text: &str) -> String {
    folder.xpath(name, &format!("count(//*[@aria-label='{text}'])"))
}

/// Only the board's own LED blinks, from 250 ms to 500 ms.
fn is_blink_lit(folder: &Folder, name: &str) -> bool {
    folder.read(name).contains("glow-ffb01f")
}

fn lab_with(parts: &str) -> Folder {
    Folder::lab().edited("diagram.json", r#""parts": ["#, &format!(r#""parts": [{parts},"#))
}

#[test]
fn a_picture_shows_the_present_state_and_is_the_same_in_every_run() {
    let lab = Folder::lab();
    let steps = [
        "delay: 20ms",
        "screenshot: { part: led2, file: shots/dark.svg }",
        "press: btn1",
        "delay: 20ms",
        "take-screenshot: { part-id: led2, save-to: shots/lit.svg }",
        "screenshot: all.PNG",
        "screenshot: all.svg",
    ];
    lab.steps(&steps).exits(0).says("nothing checked");
    assert!(lab.read("shots/lit.svg").contains("url(#glow") && !lab.read("shots/dark.svg").contains("url(#glow"));
    assert_eq!([labels(&lab, "all.svg", "UNO"), labels(&lab, "shots/lit.svg", "UNO")], ["1", "0"]);
    assert!(png_size(&lab, "all.PNG").iter().all(|side| (500..1500).contains(side)));
    let first = [bytes(&lab, "all.PNG"), bytes(&lab, "all.svg")];
    lab.steps(&steps).exits(0);
    assert!(first == [bytes(&lab, "all.PNG"), bytes(&lab, "all.svg")]);
}

#[test]
fn the_option_writes_a_picture_on_every_ending() {
    let lab = Folder::lab();
    lab.mokxi("run --expect-serial Ready --screenshot out/a.svg").exits(0);
    assert!(!is_blink_lit(&lab, "out/a.svg"));
    lab.mokxi("run --expect-serial never --timeout 300 --screenshot-file out/a.svg").exits(1);
    assert!(is_blink_lit(&lab, "out/a.svg"));
    for mistake in ["--firmware gone.hex", "--no-such-option", "--screenshot-part led3", "--screenshot-time 31s"] {
        fs::remove_file(lab.path("out/a.svg")).unwrap();
        lab.mokxi(&format!("run --screenshot out/a.svg {mistake}")).exits(2);
        assert_eq!(labels(&lab, "out/a.svg", "Nothing was simulated."), "1");
    }
}

#[test]
fn a_run_goes_on_until_its_screenshot_time() {
    let lab = Folder::lab();
    for (arguments, is_lit) in [
        ("--expect-serial Ready --screenshot-time 255", true),
        ("--timeout 400 --screenshot-time 245ms", false),
        ("--timeout 600 --screenshot-time 0.495s", true),
        ("--timeout 300 --screenshot-time 300", true),
        ("--timeout 300 --screenshot-time 0", false),
    ] {
        lab.mokxi(&format!("run --screenshot a.svg {arguments}")).exits(0);
        assert_eq!(is_blink_lit(&lab, "a.svg"), is_lit, "{arguments}");
    }
    let late_text = "steps:\n  - wait-serial: Ready\n  - write-serial: \"W50\\nLoops\\n\"\nfail-on: oops";
    lab.test(late_text).exits(0);
    lab.test_with(late_text, "--screenshot-time 100").exits(1).says("fail-on text");
    png_size(&lab, "screenshot.png");
}

#[cfg(unix)]
#[test]
fn wokwi_cli_needs_a_part_and_a_time() {
    use crate::wokwi_cli::wokwi_cli;
    let lab = Folder::lab();
    wokwi_cli(&lab, "--expect-text Ready --screenshot-part led2").exits(0).says("no screenshot is taken");
    assert!(!lab.path("screenshot.png").exists());
    wokwi_cli(&lab, "--timeout 50 --screenshot-part led2 --screenshot-time 60").exits(1).says("after the timeout");
    wokwi_cli(&lab, "--timeout 50 --screenshot-part led2 --screenshot-time 50 --screenshot-file shot").exits(42);
    assert_ne!(png_size(&lab, "screenshot.png"), png_size(&lab, "shot"));
}

#[test]
fn a_file_that_several_tests_name_is_the_last_failed_tests_or_the_last() {
    let lab = Folder::lab();
    let scenario = |check| {
        format!("tests:\n- steps: [delay: 300, screenshot: a.svg, {check}]\n- steps: [delay: 1, screenshot: ./a.svg]")
    };
    lab.test_with(&scenario("expect-serial: Ready"), "-j 2 --screenshot b.svg").exits(0);
    assert!(!is_blink_lit(&lab, "a.svg") && !is_blink_lit(&lab, "b.svg"));
    lab.test_with(&scenario("expect-serial: never"), "-j 2 --screenshot b.svg").exits(1);
    assert!(is_blink_lit(&lab, "a.svg") && is_blink_lit(&lab, "b.svg"));
}

#[test]
fn pictures_are_among_the_files_of_the_step() {
    let lab = Folder::lab().with("tests/a.yaml", "steps: [screenshot: step.png]");
    let mut command = lab.github_command("test . tests/a.yaml --screenshot end.svg");
    Ran::from(command.env("GITHUB_OUTPUT", lab.path("output"))).exits(0);
    for name in ["tests/step.png", "end.svg"] {
        assert_contains(&lab.read("output"), &format!("{}\n", dunce::canonicalize(lab.path(name)).unwrap().display()));
    }
}

#[test]
fn a_velxio_project_saves_in_its_own_folder() {
    let config = "[velxio]\nversion = 1\nfirmware = 'firmware.elf'\n";
    let lab = Folder::lab().without("wokwi.toml").with("velxio.toml", config);
    let lab = lab.with("tests/a.yaml", "version: 1\nsteps: [take-screenshot: { part-id: led2, save-to: shots/a.png }]");
    lab.mokxi("test tests/a.yaml").exits(0);
    png_size(&lab, "shots/a.png");
}

#[test]
fn a_picture_never_replaces_an_input() {
    let lab = Folder::lab().with("notes.bin", "mine");
    for name in ["firmware.elf", "diagram.json", "notes.bin"] {
        let before = bytes(&lab, name);
        lab.steps(&[&format!("screenshot: {name}")]).exits(2).says("would be lost");
        lab.mokxi(&format!("run --screenshot {name}")).exits(2).says("must end in .png or .svg");
        assert!(bytes(&lab, name) == before);
    }
}

#[test]
fn a_step_that_could_check_nothing_is_a_mistake() {
    let lab = Folder::lab();
    for (settings, message) in [
        ("part: led2", "needs `save-to` or `compare-with`"),
        ("part: led2, compare-with: a.png", "`led2` is not a display"),
        ("compare-with: a.png", "needs a display"),
        ("file: a.png, tolerance: 1", "`tolerance` needs `compare-with`"),
        ("file: a.png, part: led3", "did you mean `led2`?"),
        ("file: a.png, compare_with: a.png", "did you mean `compare-with`?"),
    ] {
        lab.steps(&[&format!("screenshot: {{ {settings} }}")]).exits(2).says(message);
    }
}

#[test]
fn text_stays_text_and_hidden_parts_are_left_out() {
    let lab = lab_with(
        r#"{ "type": "wokwi-text", "id": "a", "top": 300, "attrs": { "text": "<b>\" &amp;\n</text>温度\u0001" } },
        { "type": "wokwi-led", "id": "b", "left": 300, "attrs": { "color": "\"/><b/>", "label": "shown" } },
        { "type": "wokwi-led", "id": "c", "left": 350, "hide": true, "attrs": { "label": "hidden" } },
        { "type": "<b>", "id": "d", "left": 400, "rotate": 45 }"#,
    );
    lab.mokxi("run --timeout 1 --screenshot a.svg").exits(0);
    let counts = ["<b>\" &amp;", "shown", "hidden", "not simulated"].map(|text| labels(&lab, "a.svg", text));
    assert_eq!(counts, ["1", "1", "0", "1"]);
    assert_eq!(lab.xpath("a.svg", "//*[local-name()='text']"), "</text>温度");
    assert_eq!(lab.xpath("a.svg", "count(//*[local-name()='b'])"), "0");
}

#[test]
fn a_huge_diagram_gives_a_picture_of_bounded_size() {
    let far = r#"{ "type": "wokwi-led", "id": "far", "left": 1e300, "top": -1e30, "rotate": 1e308 }"#;
    let many = (0..300).map(|index| format!(r#"{{ "type": "wokwi-breadboard", "id": "bb{index}" }},"#));
    let lab = lab_with(&(many.collect::<String>() + far));
    lab.mokxi("run --timeout 1 --screenshot a.svg").exits(0);
    assert!(bytes(&lab, "a.svg").len() < 12 << 20);
    let lab = lab_with(&far.replace("-1e30", "-10"));
    lab.mokxi("run --timeout 1 --screenshot a.png").exits(0);
    assert_eq!(png_size(&lab, "a.png")[0], 4096);
}
