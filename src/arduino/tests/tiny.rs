//! A small platform of our own. It has no link-time optimisation, and `{cc}` is the one place that names the compiler.

use std::process::Command;

use super::*;

pub const TINY: &str = "acme:tiny:dot";
pub const FOLDER: &str = "sketchbook/hardware/acme/tiny";

/// Puts `MESSAGE` into the flash image.
pub const KEEP_MESSAGE: &str = "void setup() { keep(MESSAGE); }\n";

const PLATFORM: &str = r#"
name=Tiny
cc=avr-gcc
flags=
link_flags=
compile="{cc}" -c -Os -mmcu={build.mcu} -MMD {flags} {includes} "{source_file}" -o "{object_file}"
recipe.c.o.pattern={compile}
recipe.cpp.o.pattern={compile}
recipe.ar.pattern=avr-ar rcs "{archive_file_path}" "{object_file}"
elf={build.path}/{build.project_name}.elf
recipe.c.combine.pattern="{cc}" -mmcu={build.mcu} -o "{elf}" {object_files} "{build.path}/{archive_file}" {link_flags}
"#;

const BOARDS: &str = "dot.name=Dot\ndot.build.mcu=atmega328p\ndot.build.core=tiny\ndot.build.variant=plain\n";

const MAIN: &str = "#include <Arduino.h>
const char *volatile kept;
void keep(const char *text) { kept = text; }
int main() { setup(); }";

impl Workshop {
    /// `more` is added to the platform's `platform.txt`, and `opening` goes before [`KEEP_MESSAGE`] in the sketch.
    pub fn tiny(more: &str, opening: &str) -> Workshop {
        let workshop = Workshop::with_sketch(&format!("{opening}\n{KEEP_MESSAGE}"));
        workshop.write_in_platform("platform.txt", &format!("{PLATFORM}{more}"));
        workshop.write_in_platform("boards.txt", BOARDS);
        workshop.write_in_platform("cores/tiny/Arduino.h", "void setup();\nvoid keep(const char *text);");
        workshop.write_in_platform("cores/tiny/main.cpp", MAIN);
        workshop.write_in_platform("variants/plain/pins.h", "");
        workshop
    }

    pub fn write_in_platform(&self, name: &str, text: &str) {
        self.write(&format!("{FOLDER}/{name}"), text);
    }

    /// Installs a script as the platform's `gcc`, which runs these lines before the real compiler.
    pub fn wrap_compiler(&self, lines: &str) {
        self.write("script", format!("#!/bin/sh\n{lines}\nexec avr-gcc \"$@\"\n"));
        // A file that this process wrote may still be open in another test's child, and then cannot be run.
        self.run("", &["install", "script", &format!("{FOLDER}/gcc")]);
        self.write_in_platform("platform.local.txt", "cc={runtime.platform.path}/gcc");
    }

    pub fn run(&self, folder: &str, command: &[&str]) {
        let status = Command::new(command[0]).args(&command[1..]).current_dir(self.path(folder)).status();
        assert!(status.unwrap().success());
    }

    #[track_caller]
    pub fn build_tiny(&self) -> Build {
        self.build_for(TINY).unwrap_or_else(|error| panic!("{error}\n{error:#?}"))
    }

    #[track_caller]
    pub fn assert_tiny_has(&self, text: &str) -> Build {
        let build = self.build_tiny();
        assert!(flash_has(&build, text), "the firmware lacks `{text}`");
        build
    }

    #[track_caller]
    pub fn tiny_error(&self) -> String {
        self.build_for(TINY).map(|build| build.platform).unwrap_err().to_string()
    }
}
