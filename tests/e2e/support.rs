//! Makes a project in a temporary folder, runs `mokxi` in it, and checks what came out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use mokxi_arduino::Sketch;
use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const WOKWI_TOML: &str = "[wokwi]\nversion = 1\nfirmware = 'firmware.elf'\n";

/// Shared by all tests and kept between runs, so that the Arduino core is compiled once.
fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("mokxi-cache")
}

/// Compiles the sketch in a folder for the Uno, to an ELF file.
pub fn compile(folder: &Path) -> Vec<u8> {
    let sketch = Sketch::find(folder).unwrap().unwrap();
    mokxi_arduino::build(&sketch, "arduino:avr:uno", &cache()).unwrap().elf
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// A copy of `examples/blink`.
    pub fn blink() -> Folder {
        Folder::new().with_blink_in(".")
    }

    pub fn with_blink_in(self, place: &str) -> Folder {
        let example = Path::new(REPOSITORY).join("examples/blink");
        let files = ["blink.ino", "build/blink.hex", "diagram.json", "mokxi.test.yaml", "wokwi.toml"];
        files
            .iter()
            .fold(self, |folder, file| folder.with(&format!("{place}/{file}"), fs::read(example.join(file)).unwrap()))
    }

    /// A Wokwi project with the build of `lab/lab.ino`, which says there what it can be told to do.
    pub fn lab() -> Folder {
        static ELF: LazyLock<Vec<u8>> = LazyLock::new(|| compile(&Path::new(REPOSITORY).join("tests/e2e/lab")));
        let folder = Folder::new().with("wokwi.toml", WOKWI_TOML).with("firmware.elf", &*ELF);
        folder.with("diagram.json", include_str!("lab/diagram.json"))
    }

    /// A plain sketch that opens the serial port and then runs `code`, which is on line 4.
    pub fn sketch(code: &str) -> Folder {
        let text =
            format!("#include <avr/wdt.h>\nvoid setup() {{\nSerial.begin(9600);\n{code}\n}}\nvoid loop() {{}}\n");
        Folder::new().with("sketch.ino", text)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn without(self, name: &str) -> Folder {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    #[track_caller]
    pub fn edited(self, name: &str, old: &str, new: &str) -> Folder {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.with(name, text.replace(old, new))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `mokxi` in this folder, untouched by the settings of the CI that may be running the tests.
    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mokxi"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        for variable in ["GITHUB_ACTIONS", "GITHUB_OUTPUT", "GITHUB_WORKSPACE", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(variable);
        }
        command.env("MOKXI_CACHE_DIR", cache()).env("MOKXI_OFFLINE", "1");
        // No address, so that a test which goes online for something else cannot reach Arduino's servers.
        command.env("MOKXI_ARDUINO_MIRROR", "none");
        command
    }

    /// As in a GitHub job whose workspace is this folder. The job summary goes to `summary.md`.
    pub fn github_command(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", self.0.path());
        command.env("GITHUB_STEP_SUMMARY", self.path("summary.md"));
        command
    }

    pub fn mokxi(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    pub fn on_github(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.github_command(arguments))
    }

    /// Runs `mokxi test` on this scenario file.
    pub fn test(&self, scenario: &str) -> Ran {
        self.test_with(scenario, "")
    }

    pub fn test_with(&self, scenario: &str, arguments: &str) -> Ran {
        fs::write(self.path("mokxi.test.yaml"), scenario).unwrap();
        self.mokxi(&format!("test {arguments}"))
    }

    /// Runs these steps with a timeout of two seconds. Step n is on line n + 2.
    pub fn steps(&self, steps: &[&str]) -> Ran {
        self.test(&format!("timeout: 2s\nsteps:\n  - {}\n", steps.join("\n  - ")))
    }

    /// The text of an XPath expression in an XML file, which must be well formed.
    #[track_caller]
    pub fn xpath(&self, file: &str, expression: &str) -> String {
        let mut xmllint = Command::new("xmllint");
        let ran = Ran::from(xmllint.arg("--xpath").arg(format!("string({expression})")).arg(self.path(file)));
        ran.exits(0).stdout.trim_end().into()
    }
}

/// A process that has ended.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Ran {
        command.output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "in:\n{}", self.output());
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert_contains(&self.output(), text);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(!self.output().contains(text), "{text:?} is in:\n{}", self.output());
        self
    }
}

#[track_caller]
pub fn assert_contains(whole: &str, part: &str) {
    assert!(whole.contains(part), "{part:?} is not in:\n{whole}");
}
