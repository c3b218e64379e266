//! `mokxi lint`.

use crate::support::Folder;

/// A diagram with an Uno. Its parts start on line 2, and a line after them its wires.
fn diagram(parts: &[&str], wires: &[&str]) -> String {
    let part = |part: &&str| {
        let [id, kind, attrs] = part.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{part}") };
        format!(",\n{{ \"id\": \"{id}\", \"type\": \"wokwi-{kind}\", \"attrs\": {attrs} }}")
    };
    let wires: Vec<_> = wires.iter().map(|wire| format!("\n{:?}", wire.split(' ').collect::<Vec<_>>())).collect();
    let parts: String = parts.iter().map(part).collect();
    format!(
        r#"{{ "parts": [{{ "id": "uno", "type": "wokwi-arduino-uno" }}{parts}], "connections": [{}] }}"#,
        wires.join(",")
    )
}

fn project(parts: &[&str], wires: &[&str]) -> Folder {
    Folder::new().with("diagram.json", diagram(parts, wires))
}

#[test]
fn a_tidy_project_has_no_issues_and_is_not_compiled() {
    let blink = Folder::blink().with("blink.ino", "not C++").without("build/blink.hex");
    let blink = blink.with("azure-pipelines.yml", "steps:\n  - script: make");
    let ran = blink.mokxi("lint --warnings-as-errors --offline").exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("No issues found in diagram.json, mokxi.test.yaml\n", ""));
}

#[test]
fn where_hardware_would_differ_is_a_warning_at_its_line() {
    let (led, knob) = ("led led {}", "pot potentiometer {}");
    for (parts, wires, message, line) in [
        (&[led][..], &["led:A uno:13", "led:C uno:GND.1"][..], "`led` has no resistor", 2),
        (&[led], &[], "`led` is wired to nothing", 2),
        (&[knob], &["pot:SIG uno:A0", "pot:GND uno:GND.1"], "`pot:VCC` is not wired", 2),
        (&[knob], &["pot:SIG uno:A0", "pot:VCC uno:5V"], "`pot:GND` is not wired", 2),
        (&[knob, "b breadboard {}"], &["pot:VCC b:tp.1", "pot:GND b:tn.1", "b:tn.9 uno:GND.1"], "`pot:VCC` is not", 2),
        (&[], &["uno:GND.1 uno:AREF", "uno:AREF uno:5V"], "`uno:5V` is shorted to `uno:GND`", 3),
        (&[r#"led led { "colour": "red" }"#], &["led:A uno:13"], "did you mean `color`?", 2),
        (&[r#"r resistor { "value": "10000000000000000" }"#], &["r:1 uno:2"], "so it is 1000000000000\n", 2),
        (&[], &["uno:2 uno:ARFE"], "did you mean `AREF`?", 2),
        (&[], &["uno:2 uon:3"], "did you mean `uno`?", 2),
    ] {
        let folder = project(parts, wires);
        folder.mokxi("lint").exits(0).says(message).says(&format!("diagram.json:{line}:")).says("and 1 warning in");
        folder.mokxi("lint --warnings-as-errors").exits(2);
        folder.mokxi("lint --ignore-warnings").exits(0).never_says(message);
    }
    project(&["led lde {}"], &[]).mokxi("lint").exits(0).says("did you mean `wokwi-led`?");
}

#[test]
fn a_part_that_is_left_out_raises_no_alarm_about_its_neighbours() {
    let wires = ["led:A flux:1", "led:C uno:GND.1", "pot:SIG uno:A0", "pot:VCC flux:2", "pot:GND flux:3"];
    let folder = project(&["led led {}", "pot potentiometer {}", "flux flux {}"], &wires);
    folder.mokxi("lint").exits(0).says("flux is left out").says("0 errors and 1 warning");
}

#[test]
fn every_mistake_in_a_diagram_is_found() {
    let parts =
        [r#"r1 resistor { "value": "red" }"#, "led led {}", "led led {}", r#"p potentiometer { "value": 2000 }"#];
    let ran = project(&parts, &[]).mokxi("lint").exits(2).says("2 errors and 3 warnings");
    ran.says("not `red`").says("two parts have the id `led`").says("takes 0 to 1023, not `2000`");
}

#[test]
fn every_mistake_in_every_scenario_is_found_and_annotated() {
    let first = "steps:\n  - press: bnt1\n  - delay: 1s\n  - wait-seral: a\n";
    let second = "version: 1\nsteps:\n  - delay: soon\n";
    let folder = Folder::new().with_blink_in("app").with("app/mokxi.test.yaml", first).with("app/tests/b.yml", second);
    let ran = folder.on_github("lint app").exits(2).says("did you mean `btn1`?").says("3 errors and 0 warnings");
    let ran = ran.says("\n::error file=app/mokxi.test.yaml,line=2,").says("\n::error file=app/mokxi.test.yaml,line=4,");
    ran.says("\n::error file=app/tests/b.yml,line=3,");
    folder.mokxi("lint app/mokxi.test.yaml").exits(2).says("2 errors");
}

#[test]
fn nothing_to_check_is_no_pass() {
    let folder = Folder::sketch("").with("other.json", diagram(&["led led {}"], &[]));
    folder.mokxi("lint").exits(2).says("there is no diagram and no scenario in the folder .");
    folder.mokxi("lint other.json gone gone.json").exits(2).says("2 errors and 1 warning in other.json");
}

#[test]
#[cfg(unix)]
fn as_wokwi_cli_a_wrong_pin_fails_and_the_exit_code_is_1() {
    use crate::wokwi_cli::wokwi_cli;
    let untidy = project(&["led led {}"], &[]).with("mokxi.test.yaml", "steps: [press: nothing]");
    wokwi_cli(&untidy, "lint --offline .").exits(0).says("wired to nothing");
    wokwi_cli(&untidy, "lint --warnings-as-errors diagram.json").exits(1);
    wokwi_cli(&project(&[], &["uno:2 uno:99"]), "lint").exits(1).says("1 error and 0 warnings");
    let stale = project(&[r#"lcd lcd1602 { "pins": "i2c" }"#], &["lcd:RS uno:2"]);
    wokwi_cli(&stale, "lint").exits(0).says("only if its `pins` is `full` or `none`");
    wokwi_cli(&Folder::new(), "lint").exits(1).says("no diagram.json");
}

#[test]
fn text_that_is_not_understood_warns() {
    let motor = |ratio| project(&[&format!(r#"m stepper-motor {{ "gearRatio": "{ratio}" }}"#)], &[]).mokxi("lint");
    motor("2 to 1").exits(0).says("`gearRatio` cannot be `2 to 1`, so the default counts");
    motor("2:1").exits(0).never_says("gearRatio` cannot");
    let reader = diagram(&[r#"r mfrc522 { "uid": "DE:AD:BE" }"#], &[]).replace("wokwi-mfrc522", "board-mfrc522");
    Folder::new().with("diagram.json", reader).mokxi("lint").exits(0).says("`uid` cannot be `DE:AD:BE`");
}

#[test]
fn a_circuit_that_oscillates_is_not_blamed_on_the_firmware() {
    let ring = project(&["not gate-not {}"], &["not:OUT not:IN"]).with("idle.hex", ":02000000FFCF30\n:00000001FF\n");
    ring.mokxi("run --firmware idle.hex").exits(1).says("changes endlessly").never_says("crashed");
}
