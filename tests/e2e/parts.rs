//! Each folder of `tests/parts` is a project whose firmware drives some parts through their pins.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Folder, REPOSITORY, Ran};

/// A copy of a folder's sketch and diagram.
pub fn project(name: &str) -> Folder {
    let source = Path::new(REPOSITORY).join("tests/parts").join(name);
    let read = |file: &str| fs::read(source.join(file)).unwrap();
    Folder::new().with("sketch.ino", read(&format!("{name}.ino"))).with("diagram.json", read("diagram.json"))
}

/// Its scenario must pass with no warning, and alike however the firmware is run and the buses carry their bytes.
fn passes(name: &str) {
    let project = Path::new(REPOSITORY).join("tests/parts").join(name);
    let run = |engine, diagram: &str| {
        let folder = Folder::new().with("diagram.json", diagram);
        let mut command = folder.command("test --serial-log-file serial.log --diagram-file");
        let ran = Ran::from(command.arg(folder.path("diagram.json")).arg(&project).env("MOKXI_ENGINE", engine));
        let ran = ran.exits(0).never_says("warning").never_says("nothing checked");
        let steps: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("  ok")).map(String::from).collect();
        (steps, fs::read(folder.path("serial.log")).unwrap())
    };
    let diagram = fs::read_to_string(project.join("diagram.json")).unwrap();
    let full = run("full", &diagram);
    assert_eq!(run("interpreter", &diagram), full);
    assert_eq!(run("full", &with_bus_edges(&diagram)), full);
}

/// An LED that listens to an Uno's `SCK` and `SCL` makes its peripherals send edges in place of whole bytes.
fn with_bus_edges(diagram: &str) -> String {
    let mut diagram: Value = serde_json::from_str(diagram).unwrap();
    let parts = diagram["parts"].as_array_mut().unwrap();
    let unos = parts.iter().filter(|part| part["type"] == "wokwi-arduino-uno");
    let ids: Vec<_> = unos.map(|uno| uno["id"].as_str().unwrap().to_owned()).collect();
    let pins: Vec<_> = ids.iter().flat_map(|id| [format!("{id}:13"), format!("{id}:A5")]).enumerate().collect();
    parts.extend(pins.iter().map(|(index, _)| json!({ "id": format!("listener{index}"), "type": "wokwi-led" })));
    let wires = pins.iter().map(|(index, pin)| json!([format!("listener{index}:C"), pin]));
    diagram["connections"].as_array_mut().unwrap().extend(wires);
    diagram.to_string()
}

#[test]
fn a_bmp280_is_a_bme280_with_its_own_id() {
    let folder = project("sensors_i2c").edited("diagram.json", r#""type": "bme280""#, r#""type": "bmp280""#);
    let measure = "write-serial: 76wd0;76r01;76wf504f425;";
    let steps =
        [measure, "wait-serial: =58;", "delay: 10ms", "write-serial: 76wf7;76r06;", "wait-serial: =655AC07EED00;"];
    folder.steps(&steps).exits(0);
}

#[test]
fn a_20x4_lcd_on_i2c_has_a_type_of_its_own() {
    let folder = project("character_lcds").edited("diagram.json", "lcd1602i2c", "lcd2004i2c");
    let rows = [r#"row: 1, text: small"#, r#"row: 3, text: " ""#]
        .map(|keys| format!("expect-display: {{ part: small, {keys} }}"));
    folder.steps(&["write-serial: t", "wait-serial: written", &rows[0], &rows[1]]).exits(0);
}

macro_rules! projects {
    ($($name:ident,)*) => {
        $(#[test]
        fn $name() {
            passes(stringify!($name));
        })*

        #[test]
        fn every_folder_is_listed() {
            for folder in fs::read_dir(Path::new(REPOSITORY).join("tests/parts")).unwrap() {
                let name = folder.unwrap().file_name();
                assert!([$(stringify!($name)),*].iter().any(|listed| name == *listed), "{name:?}");
            }
        }
    };
}

projects! {
    addressable_leds,
    basics,
    mfrc522,
    microsd,
    colour_displays,
    monochrome_displays,
    tv,
    inputs,
    logic,
    modules,
    outputs,
    sensors_analog,
    sensors_dividers,
    sensors_i2c,
    sensors_pulses,
    character_lcds,
    led_wirings,
    segment_displays,
}
