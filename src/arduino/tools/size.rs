//! Whether a build fits the board.

use regex::RegexBuilder;
use serde::Deserialize;

use super::Tools;
use crate::{Diagnostic, Error};

const SIZE: &str = "recipe.size.pattern";
const ADVANCED_SIZE: &str = "recipe.advanced_size.pattern";

/// The properties with a pattern for the size tool's output and with the limit, and what they measure.
const LIMITS: [(&str, &str, &str); 2] = [
    ("recipe.size.regex", "upload.maximum_size", "program storage"),
    ("recipe.size.regex.data", "upload.maximum_data_size", "RAM for global variables"),
];

/// What an advanced size recipe prints.
#[derive(Deserialize)]
struct Report {
    severity: Severity,
    #[serde(default)]
    output: String,
    #[serde(default)]
    error: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Info,
    Warning,
    Error,
}

fn too_big(reason: &str, output: String) -> Error {
    Error::Compile { diagnostics: vec![Diagnostic::without_place(format!("the sketch is too big: {reason}"))], output }
}

impl Tools {
    pub fn check_size(&self) -> Result<(), Error> {
        let has = |recipe: &&str| self.properties.get(recipe).is_some_and(|line| !line.is_empty());
        let Some(recipe) = [ADVANCED_SIZE, SIZE].into_iter().find(has) else { return Ok(()) };
        let output = self.run_recipe(recipe, &self.command(recipe, &[])?)?;
        if recipe == SIZE {
            return self.check_limits(output);
        }
        let report: Report = serde_json::from_str(&output)
            .map_err(|error| Error::Setup(format!("cannot read what the platform's {recipe} printed: {error}")))?;
        if report.severity == Severity::Error { Err(too_big(&report.error, report.output)) } else { Ok(()) }
    }

    fn check_limits(&self, output: String) -> Result<(), Error> {
        for (pattern_key, limit_key, memory) in LIMITS {
            let limit = self.properties.expand_key(limit_key)?.and_then(|limit| limit.parse::<u64>().ok());
            // A limit of 0 is no limit.
            let (Some(pattern), Some(limit @ 1..)) = (self.properties.get(pattern_key), limit) else { continue };
            let pattern = RegexBuilder::new(pattern).multi_line(true).build();
            let pattern = pattern.map_err(|error| Error::Setup(format!("the platform's {pattern_key}: {error}")))?;
            let sizes = pattern.captures_iter(&output).filter_map(|found| found.get(1)?.as_str().parse::<u64>().ok());
            let used: u64 = sizes.sum();
            if used > limit {
                return Err(too_big(&format!("it needs {used} bytes of {memory}; the board has {limit}"), output));
            }
        }
        Ok(())
    }
}
