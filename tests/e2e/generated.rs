//! Files that are made from the code's own tables, and `mokxi parts`.

use std::path::Path;
use std::{env, fs};

use crate::support::{Folder, REPOSITORY};

#[test]
fn generated_files_are_current() {
    let files = [
        ("docs/parts.md", mokxi_parts::reference::page()),
        ("dist/schemas/scenario.schema.json", format!("{:#}\n", mokxi_scenario::schema())),
        ("dist/schemas/diagram.schema.json", format!("{:#}\n", mokxi_sim::diagram_schema())),
    ];
    for (name, text) in files {
        let path = Path::new(REPOSITORY).join(name);
        if env::var_os("REGENERATE").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_current = fs::read_to_string(path).is_ok_and(|found| found == text);
        assert!(is_current, "{name} is stale: run `REGENERATE=1 cargo test --test e2e generated`");
    }
}

#[test]
fn parts_lists_the_types_and_describes_one() {
    let folder = Folder::new();
    folder.mokxi("parts").exits(0).says("wokwi-pushbutton, wokwi-pushbutton-6mm");
    let knob = folder.mokxi("parts slide-potentiometer").exits(0);
    knob.says("GND (or 1) for ground").says("position (or value)  control").says("0 to 1023");
    folder.mokxi("parts wokwi-lde").exits(2).says("did you mean `wokwi-led`?");
}
