//! The comment on a pull request.
//!
//! Each step of each job keeps its own. GitHub cannot update a comment only if it is unchanged, so jobs that shared
//! one would lose each other's results.

use mokxi_report::{Locate, Report, markdown};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::api::{Api, ApiError, unexpected_answer};
use super::job::Job;

const BODY_BYTES: usize = 65_536;

/// Says what was done.
pub fn keep(api: &Api, job: &Job, report: &Report, locate: Locate) -> Result<&'static str, ApiError> {
    let Some(pull_request) = job.pull_request else { return Ok("No comment, as this run is for no pull request") };
    let key: String = Sha256::digest(&job.identity)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let marker = format!("<!-- mokxi {key} ");
    let ours = Stamp { run: job.run, failed: report.exit_code != 0 };
    let head = format!("{marker}{} {} {} -->\n", job.run.0, job.run.1, u8::from(ours.failed));
    let foot = foot(job);
    let summary = mokxi_report::summary(report, locate, BODY_BYTES.saturating_sub(head.len() + foot.len()));
    let comment = json!({ "body": head + &summary + &foot });

    let route = format!("/repos/{}/issues/{pull_request}/comments", job.repository);
    let mut earlier = api.find(&route, "", |comment| Stamp::read(comment, &marker).is_some())?;
    if !earlier.is_empty() {
        let login = api.own_login()?;
        // GraphQL and REST do not always agree on this ending, which no person's name can have.
        let logins = [format!("{login}[bot]"), login];
        earlier.retain(|comment| logins.iter().any(|login| comment["user"]["login"] == *login));
    }
    if earlier.is_empty() {
        return api.post(&route, &comment).map(|_| "Commented on the pull request");
    }
    // There are several if jobs that look alike each made one at the same moment.
    earlier.retain(|comment| Stamp::read(comment, &marker).is_some_and(|stamp| stamp <= ours));
    for old in &earlier {
        let id = old["id"].as_u64().ok_or_else(unexpected_answer)?;
        api.patch(&format!("/repos/{}/issues/comments/{id}", job.repository), &comment)?;
    }
    Ok(match earlier.len() {
        0 => "The comment stays, as it shows a later run or a failure in this one",
        _ => "Updated the comment on the pull request",
    })
}

/// What the hidden first line says. A comment never replaces one with a greater stamp.
#[derive(PartialEq, PartialOrd)]
struct Stamp {
    run: (u64, u64),
    failed: bool,
}

impl Stamp {
    /// The user's text cannot stand at the very start of a comment of ours.
    fn read(comment: &Value, marker: &str) -> Option<Stamp> {
        let mut numbers = comment["body"].as_str()?.strip_prefix(marker)?.split(' ').map(|word| word.parse().ok());
        Some(Stamp { run: (numbers.next()??, numbers.next()??), failed: numbers.next()?? != 0 })
    }
}

fn foot(job: &Job) -> String {
    let log = job.run_url.as_ref().map(|url| format!(" · [log]({url})")).unwrap_or_default();
    format!("\nMokxi · {} · commit {}{log}\n", markdown::code(&job.label), job.commit)
}
