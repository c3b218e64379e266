//! The text of a file, and places in it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, iter};

use crate::Diagnostic;

pub(crate) const MAX_FILE_BYTES: usize = 8 << 20;

pub struct Source {
    path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        let text = text.into();
        let line_starts = iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Source { path: path.into(), text, line_starts })
    }

    /// Reads UTF-8, or whatever a byte-order mark names, with any kind of line end.
    pub fn read(path: &Path) -> Result<Arc<Source>, Diagnostic> {
        Source::read_as(path, path)
    }

    /// Reads a copy of the file that messages call `path`.
    pub(crate) fn read_as(copy: &Path, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        let mut bytes = Vec::new();
        File::open(copy)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::new(format!("{} is larger than the limit of 8 MiB", path.display())));
        }
        Ok(Source::new(path, encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n")))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn place(self: &Arc<Self>, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        Place { source: self.clone(), bytes: start..self.text.ceil_char_boundary(bytes.end.max(start)) }
    }

    /// The place at a line and a column of bytes, both counted from 1.
    pub fn place_at(self: &Arc<Self>, line: usize, column: usize) -> Option<Place> {
        let line = self.line_bytes(line)?;
        let start = line.end.min(line.start + column.saturating_sub(1));
        Some(self.place(start..start))
    }

    fn line_bytes(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        let end = self.line_starts.get(line).map_or(self.text.len(), |next| next - 1);
        Some(start..end - usize::from(self.text[start..end].ends_with('\r')))
    }
}

/// A stretch of a file.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    bytes: Range<usize>,
}

impl Place {
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// The same place in a file that goes by another name.
    pub fn renamed(&self, path: &Path) -> Place {
        Source::new(path, self.source.text()).place(self.bytes.clone())
    }

    pub(crate) fn start(&self) -> usize {
        self.bytes.start
    }

    /// The line on which the place starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts.partition_point(|&start| start <= self.bytes.start)
    }

    /// The text of that line, and the bytes of it that the place covers.
    pub fn excerpt(&self) -> (&str, Range<usize>) {
        let line = self.source.line_bytes(self.line()).unwrap_or_default();
        let within = |at: usize| at.min(line.end) - line.start;
        (&self.source.text[line.clone()], within(self.bytes.start)..within(self.bytes.end))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.path().display(), self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_the_first_line_of_the_place() {
        let place = Source::new("a.yaml", "one\r\ntwo é\r\nthree").place(9..16);
        assert_eq!(place.to_string(), "a.yaml:2");
        assert_eq!(place.excerpt(), ("two é", 4..6));
    }

    #[test]
    fn places_past_the_end_or_inside_a_character_are_moved_to_a_valid_one() {
        let source = Source::new("a", "é\n");
        assert_eq!(source.place(1..1).excerpt(), ("é", 0..2));
        assert_eq!(source.place(9..12).excerpt(), ("", 0..0));
        assert_eq!(source.place_at(1, 80).unwrap().excerpt(), ("é", 2..2));
        assert!(source.place_at(0, 1).is_none() && source.place_at(3, 1).is_none());
    }
}
