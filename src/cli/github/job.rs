//! What the runner says about the job, and what tells this step from others that report on the same commit.

use std::fs;

use mokxi_project::Diagnostic;
use mokxi_report::text::{clipped, one_line};
use serde_json::Value;

use super::{repository_url, variable};
use crate::action::input;

pub struct Job {
    /// `owner/name`
    pub repository: String,
    /// For a pull request its head, as nobody sees the checks of the merge commit that is tested.
    pub commit: String,
    pub pull_request: Option<u64>,
    /// The workflow run's number and attempt. A later one is greater.
    pub run: (u64, u64),
    pub run_url: Option<String>,
    /// Names this job and step for a reader, in the same way on every push.
    pub label: String,
    /// The same, and all else that is known to set the step apart.
    pub identity: String,
}

impl Job {
    pub fn from_environment() -> Result<Job, Diagnostic> {
        let required = |name| variable(name).ok_or_else(|| Diagnostic::new(format!("{name} is not set")));
        let number = |name| variable(name).and_then(|text| text.parse().ok()).unwrap_or(0);
        let event = event()?;
        let head = event["pull_request"]["head"]["sha"].as_str();
        let run = (number("GITHUB_RUN_ID"), number("GITHUB_RUN_ATTEMPT"));
        let label = label()?;
        let step = ["GITHUB_WORKFLOW", "GITHUB_ACTION"].map(|name| variable(name).unwrap_or_default());
        Ok(Job {
            repository: required("GITHUB_REPOSITORY")?,
            commit: head.map_or_else(|| required("GITHUB_SHA"), |head| Ok(head.into()))?,
            pull_request: event["pull_request"]["number"].as_u64(),
            run,
            run_url: repository_url().map(|page| format!("{page}/actions/runs/{}", run.0)),
            identity: format!("{}\n{label}", step.join("\n")),
            label: clipped(&one_line(&label), 200),
        })
    }
}

fn event() -> Result<Value, Diagnostic> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else { return Ok(Value::Null) };
    let unreadable = |error: &dyn std::error::Error| Diagnostic::new(format!("cannot read the event {path}: {error}"));
    serde_json::from_slice(&fs::read(&path).map_err(|error| unreadable(&error))?).map_err(|error| unreadable(&error))
}

/// Inputs that name a build are left out, as its name often changes with each commit.
fn label() -> Result<String, Diagnostic> {
    let matrix_index = variable("MOKXI_ACTION_JOB_INDEX").and_then(|index| index.parse::<u32>().ok());
    let mut parts = vec![
        variable("GITHUB_JOB"),
        // A job without a matrix has the index 0 too.
        matrix_index.filter(|&index| index > 0).map(|index| format!("matrix job {}", index + 1)),
        input(&["shard"])?.map(|shard| format!("shard {}", shard.trim())),
    ];
    for name in ["board", "path", "scenario"] {
        parts.push(input(&[name])?.map(|value| value.trim().into()));
    }
    Ok(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
