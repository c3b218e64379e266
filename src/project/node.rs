//! A value in a YAML, JSON or TOML file, with its place.

use std::sync::Arc;

use crate::{Diagnostic, Place};

pub(crate) const MAX_NESTING: usize = 128;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Nothing,
    /// Any scalar, as the file spells it: `1.50` is not `1.5`.
    Text(Arc<str>),
    List(Arc<[Node]>),
    /// Every key is text.
    Map(Arc<[(Node, Node)]>),
}

pub(crate) fn too_deep(place: &Place) -> Diagnostic {
    Diagnostic::new(format!("nested deeper than the limit of {MAX_NESTING} levels")).at(place)
}

impl Node {
    pub fn mistake(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.place)
    }

    /// Whether the value is left out or is the empty string.
    pub fn is_blank(&self) -> bool {
        matches!(self.value, Value::Nothing) || self.as_text() == Some("")
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn text(&self) -> Result<&str, Diagnostic> {
        self.as_text().ok_or_else(|| {
            self.expected("text or a number").help("put quotes around text that holds `#`, `: `, brackets or braces")
        })
    }

    pub fn list(&self) -> Result<&[Node], Diagnostic> {
        self.as_list().ok_or_else(|| self.expected("a list"))
    }

    pub fn entries(&self) -> Result<&[(Node, Node)], Diagnostic> {
        if let Value::Map(entries) = &self.value { Ok(entries) } else { Err(self.expected("keys and values")) }
    }

    /// The value of a key that may be spelled in any one of these ways.
    pub fn get(&self, spellings: &[&str]) -> Result<Option<&Node>, Diagnostic> {
        let mut found = self.entries()?.iter().filter(|(key, _)| key.is_one_of(spellings));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => {
                Err(second.mistake(format!("`{}` and `{}` mean the same: keep one", first.text()?, second.text()?)))
            }
            (entry, _) => Ok(entry.map(|(_, value)| value)),
        }
    }

    /// The value of a key, unless it is blank.
    pub fn setting(&self, key: &str) -> Result<Option<&Node>, Diagnostic> {
        Ok(self.get(&[key])?.filter(|value| !value.is_blank()))
    }

    /// The list under a key, which may be left out.
    pub(crate) fn items(&self, key: &str) -> Result<&[Node], Diagnostic> {
        self.setting(key)?.map_or(Ok(&[]), Node::list)
    }

    /// The text under a key, or none if anything else is there.
    pub(crate) fn text_at(&self, key: &str) -> Option<&str> {
        self.setting(key).ok()??.as_text()
    }

    pub(crate) fn number_at(&self, key: &str) -> Option<f64> {
        self.text_at(key)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub(crate) fn require_version_1(&self, of: &str) -> Result<(), Diagnostic> {
        let other = self.setting("version")?.filter(|version| !version.is_one_of(&["1", "1.0"]));
        other.map_or(Ok(()), |version| Err(version.mistake(format!("only version 1 of {of} is known"))))
    }

    pub(crate) fn warn_of_unknown_keys(
        &self,
        valid: &[&str],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        warnings.extend(self.unknown_keys(valid)?.map(|key| key.unknown("key", valid)));
        Ok(())
    }

    pub fn require(&self, spellings: &[&str]) -> Result<&Node, Diagnostic> {
        self.get(spellings)?.ok_or_else(|| self.mistake(format!("`{}` is missing", spellings[0])))
    }

    pub fn is_one_of(&self, names: &[&str]) -> bool {
        self.as_text().is_some_and(|text| names.contains(&text))
    }

    /// Says that this node names no valid `what`.
    pub fn unknown(&self, what: &str, valid: &[&str]) -> Diagnostic {
        Diagnostic::unknown(what, self.as_text().unwrap_or_default(), valid).at(&self.place)
    }

    pub fn unknown_keys(&self, valid: &[&str]) -> Result<impl Iterator<Item = &Node>, Diagnostic> {
        Ok(self.entries()?.iter().map(|(key, _)| key).filter(|key| !key.is_one_of(valid)))
    }

    pub fn allow_keys(&self, valid: &[&str]) -> Result<(), Diagnostic> {
        self.unknown_keys(valid)?.next().map_or(Ok(()), |key| Err(key.unknown("key", valid)))
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.value {
            Value::Nothing => "nothing",
            Value::Text(_) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "keys and values",
        };
        self.mistake(format!("expected {wanted}, found {found}"))
    }
}
