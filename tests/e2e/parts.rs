//! Each folder of `tests/parts` is a project whose firmware drives some parts through their pins.

use std::fs;
use std::path::Path;

use crate::support::{Folder, REPOSITORY, Ran};

/// Its scenario must pass with no warning, and alike however the firmware is run.
fn passes(name: &str) {
    let project = Path::new(REPOSITORY).join("tests/parts").join(name);
    let [interpreted, full] = ["interpreter", "full"].map(|engine| {
        let folder = Folder::new();
        let mut command = folder.command("test --serial-log-file serial.log");
        let ran = Ran::from(command.arg(&project).env("MOKXI_ENGINE", engine));
        let ran = ran.exits(0).never_says("warning").never_says("nothing checked");
        let steps: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("  ok")).map(String::from).collect();
        (steps, fs::read(folder.path("serial.log")).unwrap())
    });
    assert_eq!(interpreted, full);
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
    outputs,
    sensors_analog,
    sensors_dividers,
    sensors_i2c,
    sensors_pulses,
    character_lcds,
    led_wirings,
    segment_displays,
}
