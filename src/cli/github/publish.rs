//! Reports through GitHub's API, where the inputs ask for it. Whatever goes wrong there is only a warning.

use mokxi_project::Diagnostic;
use mokxi_report::{Locate, Report, terminal};

use super::api::{Api, Patience};
use super::job::Job;
use super::{check_run, comment, variable};
use crate::action::input;
use crate::console::Console;

/// These would make a silly name for a check run, and were surely meant as a switch.
const NOT_QUITE_BOOLEAN: &[&str] = &["yes", "no", "on", "off", "1", "0"];
const MOST_NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct Wishes {
    /// With the name that was chosen, if one was.
    check_run: Option<Option<String>>,
    comment: bool,
}

impl Wishes {
    pub fn from_inputs() -> Result<Wishes, Diagnostic> {
        let [check_run, comment] = [input(&["check-run"])?, input(&["comment"])?].map(Option::unwrap_or_default);
        let (check_run, comment) = (check_run.trim(), comment.trim());
        let is_name = check_run.len() <= MOST_NAME_BYTES
            && !check_run.contains(char::is_control)
            && !NOT_QUITE_BOOLEAN.contains(&&*check_run.to_lowercase());
        let bad =
            |name, value, help: &str| Diagnostic::new(format!("the input `{name}` cannot be `{value}`")).help(help);
        Ok(Wishes {
            check_run: match boolean(check_run) {
                Some(is_wanted) => is_wanted.then_some(None),
                None if is_name => Some(Some(check_run.into())),
                None => {
                    let help = format!("write `true`, `false`, or a name on one line of up to {MOST_NAME_BYTES} bytes");
                    return Err(bad("check-run", check_run, &help));
                }
            },
            comment: boolean(comment).ok_or_else(|| bad("comment", comment, "write `true` or `false`"))?,
        })
    }
}

fn boolean(text: &str) -> Option<bool> {
    if text.is_empty() { Some(false) } else { text.to_lowercase().parse().ok() }
}

/// Gives the warnings.
pub fn publish(wishes: &Wishes, report: &Report, locate: Locate, console: &mut Console) -> Vec<Diagnostic> {
    if wishes.check_run.is_none() && !wishes.comment {
        return Vec::new();
    }
    let (job, api) = match Job::from_environment().and_then(|job| Ok((job, connect()?))) {
        Ok(both) => both,
        Err(error) => return vec![explained("cannot report to GitHub", error)],
    };
    let check_run = wishes.check_run.as_ref().map(|name| {
        check_run::create(&api, &job, name.as_deref(), report, locate)
            .map_err(|error| explained("cannot write the check run", error.needing("checks: write")))
    });
    let comment = wishes.comment.then(|| {
        comment::keep(&api, &job, report, locate)
            .map_err(|error| explained("cannot write the comment", error.needing("pull-requests: write")))
    });
    let results = check_run.into_iter().chain(comment);
    results.filter_map(|result| result.map(|done| console.complain(&terminal::note(done))).err()).collect()
}

fn connect() -> Result<Api, Diagnostic> {
    let token = input(&["github-token"])?.ok_or_else(|| Diagnostic::new("the input `github-token` is empty"))?;
    // No default: a token for a company's own server must not go to github.com.
    let url = variable("GITHUB_API_URL").ok_or_else(|| Diagnostic::new("GITHUB_API_URL is not set"))?;
    Api::new(&url, token.trim(), Patience::USUAL)
}

fn explained(what: &str, error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("{what}: {}", error.message), ..error }
}
