//! Text to look for in serial output.

use std::collections::HashMap;
use std::sync::Arc;
use std::{fmt, slice};

use mokxi_project::{Diagnostic, Node, Place};

use crate::regex::Regex;

/// For all the regular expressions of a file together.
const MAX_REGEX_BYTES: usize = 32 << 20;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Never empty. A regular expression keeps its slashes.
    pub text: Arc<str>,
    pub regex: Option<Regex>,
}

/// Text that fails a test, and its place unless the command line gave it.
#[derive(Debug)]
pub struct FailOn {
    pub pattern: Pattern,
    pub place: Option<Place>,
}

/// Whether `text` has the form `/…/`.
fn looks_like_regex(text: &str) -> bool {
    text.len() > 2 && text.starts_with('/') && text.ends_with('/')
}

impl Pattern {
    pub fn literal(text: &str) -> Pattern {
        Pattern { text: text.into(), regex: None }
    }
}

/// Reads all the patterns of one scenario file.
pub struct PatternReader<'a> {
    allow_regex: bool,
    /// Each is built once, however many tests use it.
    regexes: HashMap<Arc<str>, Regex>,
    regex_bytes: usize,
    pub warn: &'a mut dyn FnMut(Diagnostic),
}

impl PatternReader<'_> {
    pub fn new(allow_regex: bool, warn: &mut dyn FnMut(Diagnostic)) -> PatternReader<'_> {
        PatternReader { allow_regex, regexes: HashMap::new(), regex_bytes: 0, warn }
    }

    pub fn read(&mut self, node: &Node) -> Result<Pattern, Diagnostic> {
        let text = exact_text(node)?;
        self.warn_if_cut_short(node);
        if text.is_empty() {
            Err(node.mistake("empty text would check nothing"))
        } else if self.allow_regex && looks_like_regex(text) {
            Ok(Pattern { text: text.into(), regex: Some(self.regex(text).map_err(|message| node.mistake(message))?) })
        } else if self.allow_regex && text.strip_suffix('i').is_some_and(looks_like_regex) {
            Err(node
                .mistake("a regular expression takes no flag after its last slash")
                .help(r"write `/(?i)…/` to ignore letter case, or `/\/…\/i/` to look for the slashes themselves"))
        } else {
            Ok(Pattern::literal(text))
        }
    }

    /// For a step that no Wokwi file has, so that `/…/` is a regular expression in any file.
    pub fn read_allowing_regex(&mut self, node: &Node) -> Result<Pattern, Diagnostic> {
        let allowed = std::mem::replace(&mut self.allow_regex, true);
        let pattern = self.read(node);
        self.allow_regex = allowed;
        pattern
    }

    /// Reads text that must not be printed.
    pub fn forbidden(&mut self, node: &Node) -> Result<Pattern, Diagnostic> {
        if !self.allow_regex {
            self.warn_of_slashes(node.text()?, Some(&node.place));
        }
        self.read(node)
    }

    /// Reads the value of `fail-on`: one pattern, a list of them, or nothing.
    pub fn fail_on(&mut self, node: Option<&Node>) -> Result<Vec<FailOn>, Diagnostic> {
        let Some(node) = node else { return Ok(Vec::new()) };
        if node.is_blank() {
            self.warn_if_cut_short(node);
            return Ok(Vec::new());
        }
        let items = node.as_list().unwrap_or(slice::from_ref(node));
        items
            .iter()
            .map(|item| Ok(FailOn { pattern: self.forbidden(item)?, place: Some(item.place.clone()) }))
            .collect()
    }

    /// Literal text that must not be printed passes in silence if it was meant as a regular expression.
    pub fn warn_of_slashes(&mut self, forbidden: &str, place: Option<&Place>) {
        if looks_like_regex(forbidden) {
            let literal = Diagnostic::new(format!("`{forbidden}` is looked for as it is, slashes and all"));
            (self.warn)(
                literal.at(place).help("only a scenario file without `version: 1` can hold a regular expression"),
            );
        }
    }

    /// YAML reads `Test #2 passed` as `Test`. A comment that is meant as one has a space after its `#`.
    fn warn_if_cut_short(&mut self, node: &Node) {
        let (line, marked) = node.place.excerpt();
        let is_quoted = line[marked.start..].starts_with(['"', '\'']);
        let comment = line[marked.end..].trim_start_matches([':', ' ', '\t']).strip_prefix('#');
        if !is_quoted && comment.is_some_and(|comment| comment.starts_with(|first: char| !first.is_whitespace())) {
            let cut = node.mistake("YAML reads the rest of this line, from `#` on, as a comment");
            (self.warn)(cut.help("put quotes around text that holds `#`, or a space after a comment's `#`"));
        }
    }

    fn regex(&mut self, text: &str) -> Result<Regex, String> {
        if let Some(known) = self.regexes.get(text) {
            return Ok(known.clone());
        }
        let regex = Regex::new(&text[1..text.len() - 1])?;
        self.regex_bytes += regex.bytes();
        if self.regex_bytes > MAX_REGEX_BYTES {
            return Err("the regular expressions up to here take more memory than the limit of 32 MiB".into());
        }
        self.regexes.insert(text.into(), regex.clone());
        Ok(regex)
    }
}

/// Text whose every byte matters, so that it must not have been damaged in decoding.
pub fn exact_text(node: &Node) -> Result<&str, Diagnostic> {
    let text = node.text()?;
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(node.mistake("this text is not UTF-8").help("save the file as UTF-8"));
    }
    Ok(text)
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.regex.is_some() { f.write_str(&self.text) } else { write!(f, "{:?}", self.text) }
    }
}
