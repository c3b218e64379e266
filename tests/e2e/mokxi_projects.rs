//! Projects saved by the Mokxi editor, as a folder or as one file.

use serde_json::{Value, json};

use crate::projects::printing;
use crate::support::{Folder, Ran};

const LIGHTS_THE_LED: &str = "void setup() { pinMode(8, OUTPUT); digitalWrite(8, HIGH); }\nvoid loop() {}\n";

fn part(id: &str, kind: &str, x: i32, y: i32) -> Value {
    json!({ "id": id, "type": kind, "props": {}, "x": x, "y": y, "rot": 0 })
}

fn sketch(text: &str) -> Value {
    json!({ "files": { "sketch.ino": text }, "main": "sketch.ino" })
}

/// An Uno with this sketch, and the one that the editor starts every project with.
fn project(sketch_of_uno: Value) -> Value {
    json!({
        "version": 1, "name": "Hall light!", "parts": [part("uno1", "uno", -700, 0)], "wires": [],
        "projects": { "*": sketch(&printing("unused")), "uno1": sketch_of_uno },
    })
}

fn saved(name: &str, project: &Value) -> Folder {
    Folder::new().with(name, format!("{project:#}"))
}

fn prints(folder: &Folder, path: &str, text: &str) -> Ran {
    folder.mokxi(&format!("run {path} --timeout 50 --expect-serial {text}")).exits(0)
}

#[test]
fn a_sketch_in_a_file_is_compiled_with_its_tabs_and_nothing_is_written_beside_it() {
    let files = json!({ "app.ino": format!("#include \"src/a.h\"\n{}", printing("\" WORD \"")), "src/a.h": "#define WORD \"tab\"" });
    let project = project(json!({ "files": files, "main": "app.ino" }));
    for (name, path) in [("a.mokxi (1).json", "'a.mokxi (1).json'"), ("a.mokxi.json", "."), ("diagram.json", ".")] {
        let folder = saved(name, &project);
        prints(&folder, path, "tab").says(&format!("Compiling {name}/app.ino for Arduino Uno")).never_says("warning");
        prints(&folder, path, "tab").says("Unchanged since");
        assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn lint_accepts_the_props_that_the_editor_writes_by_itself() {
    let lint = |taper: &str| {
        let wires = [("r1:1", "5V"), ("r1:2", "2"), ("pot1:1", "GND.1"), ("pot1:2", "A0"), ("pot1:3", "5V")];
        let mut project = project(sketch(""));
        project["wires"] = wires.map(|(from, to)| json!({ "from": from, "to": format!("uno1:{to}") })).into();
        project["parts"].as_array_mut().unwrap().extend([
            json!({ "id": "r1", "type": "resistor", "props": { "value": 220, "power": "1/4 W" } }),
            json!({ "id": "pot1", "type": "potentiometer", "props": { "value": 10000, "taper": taper } }),
        ]);
        saved("diagram.mokxi.json", &project).mokxi("lint --warnings-as-errors")
    };
    lint("linear").exits(0);
    lint("log").exits(2).says("has no attribute `taper`");
}

#[test]
fn a_compile_error_names_the_tab_and_its_line() {
    let files = json!({ "sketch.ino": printing("a"), "more.ino": "void more() {\r\n  lost();\r\n}" });
    let folder = saved("a.mokxi.json", &project(json!({ "files": files })));
    let ran = folder.on_github("run a.mokxi.json").exits(1).says("--> a.mokxi.json/more.ino:2:").says("lost();");
    ran.never_says("sketches-1");
}

#[test]
fn the_list_of_libraries_is_read_from_a_copy_that_cache_clear_deletes() {
    let files = json!({ "sketch.ino": printing("a"), "libraries.txt": "# None yet\n@1.0" });
    let folder = saved("a.mokxi.json", &project(json!({ "files": files })));
    let with_own_cache = |arguments| Ran::from(folder.command(arguments).env("MOKXI_CACHE_DIR", folder.path(".cache")));
    with_own_cache("run").exits(2).says("name is missing").says("a.mokxi.json/libraries.txt:2:");
    assert!(folder.path(".cache/sketches-1").exists());
    with_own_cache("cache clear").exits(0);
    assert!(!folder.path(".cache/sketches-1").exists());
    folder.with("libraries.txt", "\n\n@2.0").mokxi("run").exits(2).says("libraries.txt:3:");
}

#[test]
fn a_files_name_cannot_leave_the_sketch() {
    for name in ["../a.h", "/a.h", "src/../../a.h", r"..\a.h", "C:a.h", ".. /a.h", ""] {
        let folder = saved("a.mokxi.json", &project(json!({ "files": { "sketch.ino": "", name: "" } })));
        folder.mokxi("run").exits(2).says("is not the name of a file inside a sketch").says("a.mokxi.json:");
    }
    let twins = project(json!({ "files": { "a.h": "", "A.h": "" } }));
    saved("a.mokxi.json", &twins).mokxi("run").exits(2).says("two of the sketch's files");
}

#[test]
fn the_sketch_in_the_folder_beats_its_copy_in_the_diagram() {
    let folder = saved("diagram.mokxi.json", &project(sketch(&printing("saved"))));
    let folder = folder.with("Hall_light_sketch/Hall_light_sketch.ino", printing("unused"));
    prints(&folder, ".", "saved");

    let tab = "Hall_light_uno1/Hall_light_uno1.ino";
    let folder = folder.with(tab, printing("saved")).with("Old_name_uno1/Old_name_uno1.ino", printing("old"));
    prints(&folder, ".", "saved").says(&format!("Compiling {tab}")).never_says("warning");
    let folder = folder.with(tab, printing("edited"));
    prints(&folder, "diagram.mokxi.json", "edited").says("differs from its copy in diagram.mokxi.json");

    for moved in ["Hall_light/Hall_light.ino", "firmware/a.ino", "a.ino"] {
        prints(&saved("diagram.mokxi.json", &project(sketch(""))).with(moved, printing("moved")), ".", "moved");
    }
}

#[test]
fn a_file_that_is_named_runs_its_own_sketch() {
    let folder = saved("a.mokxi.json", &project(sketch(&printing("inside")))).with("a.ino", printing("beside"));
    prints(&folder, "a.mokxi.json", "inside").says("the sketch a.ino differs from its copy");
    prints(&folder, ".", "beside");
    let scenario = |project| format!("project: {project}\ntimeout: 50\nsteps: [wait-serial: inside]");
    folder.test(&scenario("a.mokxi.json")).exits(0);
    folder.test_with(&scenario("."), "a.mokxi.json").exits(2).says("runs another project");
}

#[test]
fn each_board_runs_its_own_sketch() {
    let mut project = project(sketch(&printing("one")));
    project["parts"] = json!([part("uno1", "uno", 0, 0), part("uno2", "uno", 0, 600)]);
    saved("diagram.mokxi.json", &project).mokxi("run").exits(2).says("there is no sketch for uno2");
    project["projects"]["uno2"] = sketch(&printing("two"));
    let folder = saved("diagram.mokxi.json", &project);
    folder.mokxi("run --timeout 50").exits(0).says("[uno2] two").says("diagram.mokxi.json/uno2/sketch.ino");
    let folder = folder.with("whose/a.ino", printing("edited"));
    folder.mokxi("run").exits(2).says("cannot tell which sketch uno1 runs");
    let folder = folder.without("whose/a.ino").with("Hall_light_uno2/a.ino", printing("edited"));
    folder.mokxi("run --timeout 50").exits(0).says("[uno1] one").says("[uno2] edited");
}

#[test]
fn a_board_with_one_of_the_editors_programs_does_not_run_the_placeholder() {
    let mut project = project(json!(null));
    project["projects"] = json!({ "*": sketch(&printing("first")) });
    prints(&saved("a.mokxi.json", &project), ".", "first");
    project["parts"][0]["program"] = json!({ "name": "blink" });
    saved("a.mokxi.json", &project).mokxi("run").exits(2).says("there is no sketch");
}

#[test]
fn an_unknown_board_is_refused_and_an_unknown_part_left_out() {
    let mut project = project(sketch(&printing("on")));
    project["parts"] = json!([part("uno1", "uno", 0, 0), part("it", "abacus", 0, 600)]);
    prints(&saved("a.mokxi.json", &project), ".", "on").says("it is left out: `abacus`");
    project["projects"]["it"] = sketch("");
    saved("a.mokxi.json", &project).mokxi("run").exits(2).says("the board `abacus` is not simulated");
}

#[test]
fn parts_on_a_breadboard_connect_by_their_position() {
    let folder = |led_x, more: &[Value]| {
        let mut project = project(sketch(LIGHTS_THE_LED));
        let parts =
            [part("bb1", "breadboard-half", 0, 0), part("r1", "resistor", 100, 100), part("led1", "led", led_x, 40)];
        project["parts"].as_array_mut().unwrap().extend(parts.iter().chain(more).cloned());
        project["wires"] = json!([{ "from": "uno1:8", "to": "bb1:j5" }, { "from": "uno1:GNDb", "to": "bb1:f10" }]);
        saved("diagram.mokxi.json", &project)
    };
    let on_breadboard = |led_x, more: &[Value]| folder(led_x, more).steps(&["expect-led: led1"]);
    on_breadboard(160, &[]).exits(0);
    on_breadboard(180, &[]).exits(1);
    on_breadboard(160, &[part("it", "abacus", 400, 140), part("btn1", "pushbutton", 900, 0)]).exits(0);
    on_breadboard(160, &[part("btn1", "pushbutton", 400, 140)])
        .exits(2)
        .says("cannot tell which holes of bb1 the `pushbutton` btn1 is in");
    let linted = folder(160, &[part("btn1", "pushbutton", 400, 140)]).mokxi("lint");
    linted.exits(2).says("cannot tell which holes").never_says("wired to nothing");
}

#[test]
fn a_broken_file_or_one_past_a_limit_is_refused() {
    let run = |text: String| Folder::new().with("a.mokxi.json", text).mokxi("run").exits(2);
    run("{\n\"version\": 2 }".into()).says("only version 1").says("a.mokxi.json:2:");
    run(r#"{ "parts": [{ "id": "a", "type": "led", "x": null, "y": 0 }] }"#.into()).says("`x` is not a number");
    run("{}".into()).says("`parts` is missing");
    run(format!("{{\"parts\": [{}{{}}]}}", "{},".repeat(10_000))).says("limit of 10,000");
    run(" ".repeat((8 << 20) + 1)).says("limit of 8 MiB");
}

#[test]
fn a_motor_driver_on_a_breadboard_turns_its_motor() {
    let on_breadboard = |x| {
        let mut project = project(sketch(LIGHTS_THE_LED));
        let parts = [part("bb", "breadboard-half", 0, 0), part("u1", "l293d", x, 140), part("m", "dcmotor", 1500, 0)];
        project["parts"].as_array_mut().unwrap().extend(parts);
        let wires = [("uno1:5V", "a10"), ("uno1:GND", "a9"), ("uno1:8", "a4"), ("m:1", "a5"), ("m:2", "a8")];
        project["wires"] = wires.map(|(from, hole)| json!({ "from": from, "to": format!("bb:{hole}") })).into();
        saved("diagram.mokxi.json", &project).steps(&["delay: 500ms", "expect-probe: { part: m, min: 1000 }"])
    };
    on_breadboard(40).exits(0);
    on_breadboard(60).exits(1);
}

#[test]
fn displays_and_an_rgb_led_take_the_editors_spellings() {
    let scan = "#include <Wire.h>\nvoid setup() { pinMode(8, OUTPUT); digitalWrite(8, HIGH); Serial.begin(9600); \
        Wire.begin(); for (int at = 1; at < 127; at++) { Wire.beginTransmission(at); \
        if (!Wire.endTransmission()) { Serial.print(at); Serial.print('.'); } } }\nvoid loop() {}\n";
    let mut project = project(sketch(scan));
    project["parts"].as_array_mut().unwrap().extend([
        json!({ "id": "lcd", "type": "lcd1602i2c", "props": { "address": 63, "contrast": 0.5 } }),
        json!({ "id": "oled", "type": "ssd1306", "props": { "address": 61 } }),
        json!({ "id": "rgb", "type": "rgbled", "props": { "common": "cathode" } }),
    ]);
    let bus = [("lcd:SDA", "A4"), ("lcd:SCL", "A5"), ("oled:SDA", "A4"), ("oled:SCL", "A5")];
    let wires = bus.into_iter().chain([("rgb:G", "8"), ("rgb:C", "GND")]);
    project["wires"] = wires.map(|(from, to)| json!({ "from": from, "to": format!("uno1:{to}") })).collect();
    let steps = ["wait-serial: '61.63.'", "expect-led: rgb"];
    saved("diagram.mokxi.json", &project).steps(&steps).exits(0).never_says("warning");
}
