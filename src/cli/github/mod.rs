//! Talks to the GitHub Actions runner and, when asked to, to GitHub's API.

mod api;
mod check_run;
mod checkout;
mod comment;
mod job;
mod outputs;
mod publish;

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mokxi_project::Diagnostic;
use mokxi_report::{Annotation, Locate, Report};

use crate::console::Console;
use crate::{args, wokwi};
use checkout::Checkouts;
pub use outputs::Files;
use publish::Wishes;

/// GitHub drops a larger summary whole.
const SUMMARY_BYTES: u64 = 1 << 20;

pub struct Github {
    /// Ends the stretch in which the runner ignores commands. Firmware must not be able to guess it.
    token: String,
}

impl Github {
    pub fn if_in_job() -> Option<Github> {
        variable("GITHUB_ACTIONS").is_some_and(|value| value == "true").then(|| Github { token: unguessable() })
    }

    /// Goes before all other output, any of which may hold the user's text.
    pub fn stop_commands(&self) -> String {
        format!("::stop-commands::{}\n", self.token)
    }

    /// Goes after all other output, at the start of a line. It may spoil a pass.
    pub fn finish(&self, report: &mut Report, files: &Files, console: &mut Console) {
        let checkouts = Checkouts::new();
        let locate = &|file: &Path| checkouts.locate(file);
        let wishes = Wishes::from_inputs().map_err(|mistake| console.error(report.spoil(mistake))).unwrap_or_default();
        // These come before the API, which a cancelled job is given no time to wait for.
        if let Err(error) = write_summary(report, locate) {
            console.error(report.spoil(error));
        }
        if let Some(path) = runner_file("GITHUB_OUTPUT")
            && let Err(error) = append(&path, &outputs::text(report, files, &unguessable()))
        {
            console.error(report.spoil(error));
        }

        let warnings = publish::publish(&wishes, report, locate, console);
        warnings.iter().for_each(|warning| console.warning(warning));
        let mut annotations: Vec<_> = warnings.iter().map(|warning| Annotation::warning(warning, locate)).collect();
        // A script that searches the output of `wokwi-cli` for a text must not find it in the note that it is missing.
        if !wokwi::is_called(&Vec::from_iter(env::args_os())) {
            annotations.extend(mokxi_report::annotations(report, locate));
        }
        self.resume_commands(&annotations, console);
    }

    /// Takes the place of [`Github::finish`] for a command that runs no test.
    pub fn annotate(&self, errors: &[Diagnostic], warnings: &[Diagnostic], console: &mut Console) {
        let checkouts = Checkouts::new();
        let warning = |found| Annotation::warning(found, &|file| checkouts.locate(file));
        let errors = errors.iter().map(|error| Annotation { is_error: true, ..warning(error) });
        self.resume_commands(&errors.chain(warnings.iter().map(warning)).collect::<Vec<_>>(), console);
    }

    fn resume_commands(&self, annotations: &[Annotation], console: &mut Console) {
        console.complain(&format!("::{}::\n{}", self.token, mokxi_report::workflow_commands(annotations)));
    }
}

fn unguessable() -> String {
    let mut random = [0; 16];
    getrandom::fill(&mut random).expect("the operating system has a random source");
    format!("mokxi-{:032x}", u128::from_le_bytes(random))
}

fn write_summary(report: &Report, locate: Locate) -> Result<(), Diagnostic> {
    let Some(path) = runner_file("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let earlier = fs::metadata(&path).map_or(0, |file| file.len());
    // The limit is the step's, which may run us again.
    let room = SUMMARY_BYTES.saturating_sub(earlier) as usize / 2;
    let gap = if earlier > 0 && room > 1 { "\n\n" } else { "" };
    append(&path, &format!("{gap}{}", mokxi_report::summary(report, locate, room)))
}

fn runner_file(variable: &str) -> Option<PathBuf> {
    args::path(&env::var_os(variable))
}

fn append(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
}

pub fn workspace() -> PathBuf {
    runner_file("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into())
}

/// One that is set and not empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The repository's page.
fn repository_url() -> Option<String> {
    Some(format!("{}/{}", variable("GITHUB_SERVER_URL")?.trim_end_matches('/'), variable("GITHUB_REPOSITORY")?))
}
