//! Talks to the GitHub Actions runner.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mokxi_project::Diagnostic;
use mokxi_report::Report;

use crate::args;
use crate::console::Console;

/// The reports that were written.
pub struct Files {
    pub junit: Option<PathBuf>,
    pub serial_log: Option<PathBuf>,
}

pub struct Github {
    /// Ends the stretch in which the runner ignores commands. Firmware must not be able to guess it.
    token: String,
}

impl Github {
    pub fn new() -> Github {
        let mut random = [0; 16];
        getrandom::fill(&mut random).expect("the operating system has a random source");
        Github { token: format!("mokxi-{:032x}", u128::from_le_bytes(random)) }
    }

    /// Goes before all other output, any of which may hold the user's text.
    pub fn stop_commands(&self) -> String {
        format!("::stop-commands::{}\n", self.token)
    }

    /// Goes after all other output, at the start of a line. It may spoil a pass.
    pub fn finish(&self, report: &mut Report, files: &Files, console: &mut Console) {
        if let Err(error) = append("GITHUB_STEP_SUMMARY", &mokxi_report::summary(report.outcome)) {
            console.error(report.spoil(error));
        }
        let paths = [("junit", &files.junit), ("serial-log", &files.serial_log)];
        let outputs = paths.map(|(name, path)| {
            format!("{name}<<{0}\n{1}\n{0}\n", self.token, path.clone().unwrap_or_default().display())
        });
        if let Err(error) = append("GITHUB_OUTPUT", &outputs.concat()) {
            console.error(report.spoil(error));
        }
        console.print(&format!("::{}::\n{}", self.token, mokxi_report::annotations(report.outcome, &in_workspace)));
    }
}

/// Adds to the file that the runner names in this variable, if it does.
fn append(variable: &str, text: &str) -> Result<(), Diagnostic> {
    let Some(path) = args::path(&env::var_os(variable)) else { return Ok(()) };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| cannot_write(&path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
}

pub fn workspace() -> PathBuf {
    args::path(&env::var_os("GITHUB_WORKSPACE")).unwrap_or_else(|| ".".into())
}

fn in_workspace(file: &Path) -> Option<String> {
    let file = file.canonicalize().ok()?;
    let folders = file.strip_prefix(workspace().canonicalize().ok()?).ok()?;
    Some(folders.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"))
}
