//! What a build may see of its project and of the machine.

use serde_json::{Value, json};

use crate::projects::printing;
use crate::support::{Folder, Ran};

/// Prints the `WORD` of this header.
fn including(header: &str) -> String {
    format!("#include {header}\n{}", printing("\" WORD \""))
}

fn with_library(folder: Folder, place: &str, version: &str) -> Folder {
    let folder = folder.with(&format!("{place}/Dial.h"), format!("#define WORD \"v{version}\""));
    folder.with(&format!("{place}/library.properties"), format!("name=Dial\nversion={version}"))
}

fn saved(files: Value) -> String {
    json!({ "version": 1, "parts": [{ "id": "uno1", "type": "uno" }], "wires": [], "projects": { "uno1": { "files": files } } })
        .to_string()
}

fn run(folder: &Folder, arguments: &str) -> Ran {
    let mut command = folder.command(&format!("run --timeout 50 {arguments}"));
    Ran::from(command.env("ARDUINO_DIRECTORIES_USER", folder.path(".sketchbook")))
}

#[test]
fn a_sketch_in_a_subfolder_has_the_projects_libraries_after_its_own() {
    let folder = with_library(Folder::new().with("app/app.ino", including("<Dial.h>")), "libraries/Dial", "1");
    run(&folder, "--expect-serial v1").exits(0);
    run(&with_library(folder, "app/libraries/Dial", "2"), "--expect-serial v2").exits(0);
}

#[test]
fn a_warning_tells_when_the_projects_library_is_passed_over() {
    let folder = with_library(Folder::new().with("sketch.ino", including("<Dial.h>")), "libraries/Dial-main", "1");
    run(&folder, "--expect-serial v1").exits(0).never_says("warning");
    let folder = with_library(folder, ".sketchbook/libraries/Dial", "2");
    run(&folder, "--expect-serial v2").exits(0).says("not from the project's libraries/Dial-main");
}

#[test]
fn a_version_comes_from_the_sketchs_list_then_the_projects_then_the_saved_one() {
    let sketch = including("<Dial.h>");
    let diagram = saved(json!({ "sketch.ino": sketch, "libraries.txt": "Dial@1" }));
    let mut folder = Folder::new().with("diagram.mokxi.json", diagram).with("uno1/uno1.ino", sketch);
    for (place, version) in [("a", "1"), ("b", "2"), ("c", "3"), ("Dial", "4")] {
        folder = with_library(folder, &format!(".sketchbook/libraries/{place}"), version);
    }
    run(&folder, "--expect-serial v1").exits(0);
    for (list, entry, version) in
        [("libraries.txt", "Dial@2", 2), ("uno1/libraries.txt", "dial", 2), ("uno1/libraries.txt", "Dial@3", 3)]
    {
        folder = folder.with(list, entry);
        run(&folder, &format!("--expect-serial v{version}")).exits(0);
    }
}

#[test]
fn a_saved_sketch_has_the_libraries_beside_it_only_if_the_folder_is_the_project() {
    let folder = Folder::new().with("a.mokxi.json", saved(json!({ "sketch.ino": including("<Dial.h>") })));
    let folder = with_library(folder, "libraries/Dial", "1");
    run(&folder, "--expect-serial v1").exits(0);
    run(&folder, "a.mokxi.json").exits(1).says("Dial.h: No such file");
}

#[test]
fn a_saved_sketch_cannot_read_the_machines_files() {
    let folder = Folder::new().with("private.h", "#define WORD \"hunter2\"").with("private.txt", "#error hunter2");
    let [header, text] = ["private.h", "private.txt"].map(|name| folder.path(name).display().to_string());
    let blob = format!("asm(\".inc\" \"bin \\\"{text}\\\"\");\n{}", printing(""));
    let mut folder = folder.with("app/sketch.ino", including(&format!("{header:?}")));
    run(&folder, "app --expect-serial hunter2").exits(0);
    let above = "../".repeat(20);
    for sketch in [including(&format!("{header:?}")), including(&format!("<{above}{text}>")), blob] {
        folder = folder.with("a.mokxi.json", saved(json!({ "sketch.ino": sketch })));
        run(&folder, "a.mokxi.json").exits(2).says("a sketch from a file or a link may not").never_says("hunter2");
    }
    let files = json!({
        "sketch.ino": format!("#include <Wire.h>\n#include <SoftwareSerial.h>\n{}", including("\"src/a.h\"")),
        "src/a.h": "#include \"../b.h\"",
        "b.h": "#define WORD \"own\"",
    });
    run(&folder.with("a.mokxi.json", saved(files)), "a.mokxi.json --expect-serial own").exits(0);
}

#[test]
fn a_saved_sketch_gives_the_compiler_no_options_but_definitions() {
    let run_with = |name: &str, text: &str| {
        let folder = Folder::new().with("a.mokxi.json", saved(json!({ "sketch.ino": printing(""), name: text })));
        run(&folder, "").exits(0)
    };
    run_with("build_opt.h", "-DA=1\n-DB").never_says("left out");
    for (name, text) in [
        ("build_opt.h", "-DA=1 -O3"),
        ("sketch.ino.globals.h", "/*@create-file:build.opt@\n-O3\n*/"),
        ("libraries/A/library.properties", "precompiled=true"),
        ("Sketch.yaml.", "profiles:"),
    ] {
        run_with(name, text).says(&format!("{name} in a.mokxi.json is left out"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_platforms_programs_do_not_get_the_actions_inputs() {
    let platform = ".sketchbook/hardware/arduino/avr";
    let hook = "recipe.hooks.prebuild.1.pattern=sh -c \"env > {build.source.path}/seen\"";
    let folder = Folder::sketch("").with(&format!("{platform}/platform.local.txt"), hook);
    for name in ["platform.txt", "boards.txt", "cores", "variants"] {
        let debians = format!("/usr/share/arduino/hardware/arduino/avr/{name}");
        std::os::unix::fs::symlink(debians, folder.path(&format!("{platform}/{name}"))).unwrap();
    }
    let mut command = folder.command("run --timeout 50");
    command.env("ARDUINO_DIRECTORIES_USER", folder.path(".sketchbook"));
    Ran::from(command.env("MOKXI_INPUT_GITHUB_TOKEN", "made-up").env("KEPT", "yes")).exits(0);
    let seen = folder.read("seen");
    assert_eq!([seen.contains("KEPT=yes"), seen.contains("MOKXI_INPUT_")], [true, false]);
}
