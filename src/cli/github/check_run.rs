//! A check run, which unlike a step has no limit on its annotations.

use mokxi_report::{Annotation, Ending, Locate, Report};
use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};

use super::api::{Api, ApiError, unexpected_answer};
use super::checkout::RESERVED;
use super::job::Job;

const SUMMARY_BYTES: usize = 65_535;
const ANNOTATIONS_PER_REQUEST: usize = 50;

/// Says what was done.
pub fn create(
    api: &Api,
    job: &Job,
    name: Option<&str>,
    report: &Report,
    locate: Locate,
) -> Result<&'static str, ApiError> {
    let name = match (name, report.outcome.shard) {
        (Some(name), Some(shard)) => format!("{name} (shard {shard})"),
        (Some(name), None) => name.into(),
        (None, _) => format!("Mokxi ({})", job.label),
    };
    let conclusion = match report.ending() {
        Ending::Passed => "success",
        Ending::Excused => "neutral",
        Ending::Failed | Ending::Error => "failure",
        Ending::Interrupted => "cancelled",
    };
    let external_id = format!("mokxi-{}-{}", job.run.0, job.run.1);
    if report.exit_code == 0 && has_failed(api, job, &name, &external_id)? {
        return Ok("Another job or step of this run has failed under the check run's name, so that check run stays");
    }

    let summary = mokxi_report::summary(report, locate, SUMMARY_BYTES);
    let output = |annotations: &[Annotation]| {
        let annotations: Vec<_> = annotations.iter().map(annotation).collect();
        json!({ "title": report.tally(), "summary": summary, "annotations": annotations })
    };
    let annotations = mokxi_report::annotations(report, locate);
    let mut batches = annotations.chunks(ANNOTATIONS_PER_REQUEST);
    // Complete from the start, so that a later failure cannot leave it running for ever.
    let check_run = json!({
        "name": name,
        "head_sha": job.commit,
        "external_id": external_id,
        "status": "completed",
        "conclusion": conclusion,
        "output": output(batches.next().unwrap_or_default()),
    });
    let route = format!("/repos/{}/check-runs", job.repository);
    let id = api.post(&route, &check_run)?["id"].as_u64().ok_or_else(unexpected_answer)?;
    for batch in batches {
        api.patch(&format!("{route}/{id}"), &json!({ "output": output(batch) }))?;
    }
    Ok("Made the check run")
}

/// Of the check runs with one name, GitHub shows only the last.
fn has_failed(api: &Api, job: &Job, name: &str, external_id: &str) -> Result<bool, ApiError> {
    let name = utf8_percent_encode(name, RESERVED);
    let route = format!("/repos/{}/commits/{}/check-runs?check_name={name}&filter=all", job.repository, job.commit);
    let is_failure = |run: &Value| {
        run["external_id"] == external_id && ["failure", "cancelled"].iter().any(|bad| run["conclusion"] == *bad)
    };
    Ok(!api.find(&route, "/check_runs", is_failure)?.is_empty())
}

fn annotation(annotation: &Annotation) -> Value {
    // Each needs a file. This is the one that the runner gives to those without.
    let (path, line) = annotation.place.as_ref().map_or((".github", 1), |(path, line)| (path, *line));
    json!({
        "path": path,
        "start_line": line,
        "end_line": line,
        "annotation_level": if annotation.is_error { "failure" } else { "warning" },
        "title": annotation.title,
        "message": annotation.message,
    })
}
