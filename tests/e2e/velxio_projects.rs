//! Velxio's `velxio.toml` and `.vlx`.

use serde_json::{Value, json};

use crate::projects::{blink_hex, printing};
use crate::support::Folder;

fn wire(from: [&str; 2], to: [&str; 2]) -> Value {
    let end = |[part, pin]: [&str; 2]| json!({ "componentId": part, "pinName": pin, "x": 0, "y": 0 });
    json!({ "start": end(from), "end": end(to), "waypoints": [], "color": "#22c55e" })
}

/// An Uno with an LED on pin 13.
fn project() -> Value {
    json!({
        "format": "velxio-project", "version": 1, "activeBoardId": "b1",
        "boards": [{ "id": "b1", "boardKind": "arduino-uno", "x": 0, "y": 0, "activeFileGroupId": "g1" }],
        "fileGroups": { "g1": [{ "name": "sketch.ino", "content": printing("inside") }] },
        "components": [
            { "id": "led", "metadataId": "led", "properties": { "color": "red", "value": false, "lightColor": null } },
            { "id": "r", "metadataId": "resistor-220", "properties": {} },
            { "id": "j", "metadataId": "junction", "properties": {} },
        ],
        "wires": [
            wire(["b1", "13"], ["r", "1"]), wire(["r", "2"], ["led", "A"]),
            wire(["led", "C"], ["j", "J"]), wire(["j", "J"], ["b1", "GND.4"]),
        ],
    })
}

fn configured(settings: &str) -> Folder {
    Folder::new().with("out/a.hex", blink_hex()).with("velxio.toml", format!("[velxio]\nversion = 1\n{settings}"))
}

#[test]
fn a_vlx_file_runs_its_sketch_or_a_build_on_its_circuit() {
    let folder = Folder::new().with("a.vlx", project().to_string()).with("a.hex", blink_hex());
    for path in ["a.vlx", "."] {
        folder.mokxi(&format!("run {path} --timeout 50 --expect-serial inside")).exits(0).never_says("warning");
    }
    let scenario = "timeout: 2s\nsteps: [wait-pin: { pin: b1:13, level: high }, expect-led: led]";
    folder.test_with(scenario, "a.vlx --firmware a.hex").exits(0);
}

#[test]
fn the_active_board_is_the_main_one() {
    let mut project = project();
    let other = json!({ "id": "b0", "boardKind": "arduino-uno", "activeFileGroupId": "g0" });
    project["boards"].as_array_mut().unwrap().insert(0, other);
    project["fileGroups"]["g0"] = json!([{ "name": "sketch.ino", "content": printing("other") }]);
    let run = |project: &Value, text| {
        Folder::new().with("a.vlx", project.to_string()).mokxi(&format!("run --timeout 50 --expect-serial {text}"))
    };
    run(&project, "inside").exits(0);
    run(&project, "other").exits(1).says("[b0] other");
    project["boards"][0]["boardKind"] = "raspberry-pi-3".into();
    run(&project, "inside").exits(2).says("the board `raspberry-pi-3` is not simulated");
}

#[test]
fn velxio_toml_names_the_board_the_build_and_the_circuit() {
    let bare = configured("board = 'arduino-uno'\nfirmware = 'out\\a.hex'\ncolour = 1");
    bare.mokxi("run --expect-serial Ready").exits(0).says("warning: unknown key `colour`");

    let folder = configured("firmware = '/out/a.hex'\nproject = 'c/a.vlx'").with("c/a.vlx", project().to_string());
    folder.steps(&["wait-serial: Ready", "wait-pin: { pin: b1:13, level: high }", "expect-led: led"]).exits(0);
    folder.mokxi("run --compile --timeout 50 --expect-serial inside").exits(0);

    let diagram = r#"{ "parts": [{ "id": "b", "type": "board-velxio-arduino-uno" }] }"#;
    let folder = configured("firmware = 'out/a.hex'\ndiagram = 'd.json'");
    folder.mokxi("run").exits(2).says("cannot read d.json").says("velxio.toml:4:");
    folder.with("d.json", diagram).steps(&["wait-serial: { text: Ready, board: b }"]).exits(0);
}

#[test]
fn the_projects_scenario_runs_unless_another_is_named() {
    let folder = configured("firmware = 'out/a.hex'\nscenario = 'ci/a.yaml'");
    folder.mokxi("run").exits(2).says("ci/a.yaml does not exist").says("velxio.toml:4:");
    let folder = folder.with("ci/a.yaml", "version: 1\nsteps: [expect-serial: never]");
    for command in ["run", "test", "run velxio.toml"] {
        folder.mokxi(command).exits(1).says("never");
    }
    folder.on_github("action").exits(1);
    folder.test("steps: [wait-serial: Ready]").exits(1).says("never");
    folder.mokxi("run --scenario mokxi.test.yaml").exits(0);
}

#[test]
fn what_would_run_as_something_else_is_refused() {
    for (settings, reason) in [
        ("board = 'z80'", "unknown board `z80`"),
        ("language = 'micropython'", "MicroPython is not supported"),
        ("flasher_args = 'a'\nfirmware = 'b'", "keep one"),
        ("scenarios = 'a.yaml'", "write `scenario` under `[velxio]`"),
    ] {
        configured(settings).mokxi("run").exits(2).says(reason).says("velxio.toml:3:");
    }
    let run = |text: String| Folder::new().with("a.vlx", text).mokxi("run").exits(2);
    run(r#"{ "format": "other" }"#.into()).says("`velxio-project`");
    let mut crowded = project();
    crowded["components"] = vec![0; 10_000].into();
    run(crowded.to_string()).says("limit of 10,000");
}

#[test]
fn velxios_own_parts_have_their_pins_properties_and_controls() {
    let mut project = project();
    project["fileGroups"]["g1"][0]["content"] = "void setup() { Serial.begin(9600); pinMode(2, OUTPUT); \
        digitalWrite(2, HIGH); }\nvoid loop() { for (int pin = A0; pin <= A2; pin++) { \
        Serial.print((analogRead(pin) + 5) / 10); Serial.print(','); } Serial.println(); }\n"
        .into();
    project["components"] = json!([
        { "id": "gas", "metadataId": "gas-sensor" },
        { "id": "stick", "metadataId": "analog-joystick" },
        { "id": "slider", "metadataId": "slide-potentiometer", "properties": { "value": 50, "min": 0, "max": 100 } },
        { "id": "dip", "metadataId": "dip-switch-8", "properties": { "values": [1, 0, 1, 0, 0, 0, 0, 0] } },
        { "id": "not", "metadataId": "logic-gate-not" },
        { "id": "nor", "metadataId": "logic-gate-nor" },
        { "id": "chip", "metadataId": "ic-74hc08" },
        { "id": "flop", "metadataId": "flip-flop-d" },
        { "id": "cell", "metadataId": "battery-9v" },
        { "id": "npn", "metadataId": "bjt-bc547" },
        { "id": "relay", "metadataId": "relay", "properties": { "coil_voltage": 5 } },
        { "id": "driver", "metadataId": "motor-driver-l293d" },
    ]);
    let wires = "gas:AOUT b1:A0, stick:HORZ b1:A1, slider:SIG b1:A2, b1:2 not:A, not:Y nor:A, nor:Y chip:2A, \
        flop:Qbar chip:2B, chip:2Y npn:B, npn:E cell:−, npn:C relay:COIL-, cell:+ relay:COIL+, relay:COM b1:5V, \
        relay:NO b1:3, driver:GND.4 b1:GND";
    fn end(text: &str) -> [&str; 2] {
        text.split_once(':').unwrap().into()
    }
    let wires = wires.split(", ").map(|it| it.split_once(' ').unwrap());
    project["wires"] = wires.map(|(from, to)| wire(end(from), end(to))).collect();
    let steps = [
        "wait-serial: '31,51,51,'",
        "set-control: { part-id: gas, control: gasLevel, value: 800 }",
        "set-control: { part-id: stick, control: xAxis, value: -312 }",
        "wait-serial: '80,20,51,'",
        "expect-probe: { part: dip, value: 5 }",
        "expect-pin: b1:3=high",
    ];
    Folder::new().with("a.vlx", project.to_string()).steps(&steps).exits(0).never_says("warning");
}
