//! These tests compile real sketches with the AVR core that Debian installs.

mod caching;
#[cfg(unix)]
mod ci;
mod errors;
#[cfg(unix)]
mod hooks;
#[cfg(unix)]
mod installed;
mod libraries;
#[cfg(unix)]
mod linking;
mod platforms;
mod prototypes;
mod sketches;
#[cfg(unix)]
mod tiny;

use std::fs;
use std::path::PathBuf;

use mokxi_firmware::Firmware;
use tempfile::TempDir;

use crate::platform::Installation;
use crate::{Build, Diagnostic, Error, Sketch, builder};

const UNO: &str = "arduino:avr:uno";

/// Prints whatever `MESSAGE` is defined as, so that a test can look for it in the flash image.
const PRINT_MESSAGE: &str = "void setup() { Serial.print(MESSAGE); }\nvoid loop() {}\n";

/// A folder with a sketch in `app`, and beside it a cache, a sketchbook and Arduino's data folder.
struct Workshop {
    root: TempDir,
}

impl Workshop {
    fn new(files: &[(&str, &str)]) -> Workshop {
        let workshop = Workshop { root: TempDir::with_prefix("café {build.mcu} 'n' ").unwrap() };
        files.iter().for_each(|(name, text)| workshop.write(name, text));
        workshop
    }

    fn with_sketch(text: &str) -> Workshop {
        Workshop::new(&[("app/app.ino", text)])
    }

    /// A sketch that prints `MESSAGE` after these opening lines.
    fn printing(opening: &str, files: &[(&str, &str)]) -> Workshop {
        Workshop::new(&[files, &[("app/app.ino", &format!("{opening}\n{PRINT_MESSAGE}"))]].concat())
    }

    fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(&self.root).unwrap().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn installation(&self) -> Installation {
        Installation { data: self.path("data"), sketchbook: self.path("sketchbook"), ..Installation::of_user() }
    }

    fn build_for(&self, fqbn: &str) -> Result<Build, Error> {
        self.build_in("app", fqbn)
    }

    fn build_in(&self, folder: &str, fqbn: &str) -> Result<Build, Error> {
        let sketch = Sketch::find(&self.path(folder))?.unwrap();
        builder::build(&sketch, fqbn, &self.path("cache"), &self.installation())
    }

    #[track_caller]
    fn build(&self) -> Build {
        match self.build_for(UNO) {
            Ok(build) => build,
            Err(error) => panic!("{error}\n{error:#?}"),
        }
    }

    #[track_caller]
    fn assert_flash_has(&self, text: impl AsRef<[u8]>) -> Build {
        let build = self.build();
        assert!(flash_has(&build, &text), "the firmware lacks `{}`", text.as_ref().escape_ascii());
        build
    }

    #[track_caller]
    fn first_diagnostic(&self) -> Diagnostic {
        match self.build_for(UNO).map(|build| build.platform) {
            Err(Error::Compile { diagnostics, .. }) => diagnostics[0].clone(),
            other => panic!("expected a compile error, not {other:?}"),
        }
    }

    #[track_caller]
    fn setup_error(&self, fqbn: &str) -> String {
        match self.build_for(fqbn).map(|build| build.platform) {
            Err(Error::Setup(message)) => message,
            other => panic!("expected a set-up error, not {other:?}"),
        }
    }
}

fn flash(build: &Build) -> Vec<u8> {
    Firmware::parse(&build.elf).unwrap().segments.swap_remove(0).data
}

fn flash_has(build: &Build, text: impl AsRef<[u8]>) -> bool {
    flash(build).windows(text.as_ref().len()).any(|window| window == text.as_ref())
}

fn message(text: &str) -> String {
    format!("#define MESSAGE \"{text}\"\n")
}
