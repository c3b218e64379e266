//! The folders that may be elsewhere in the next build, and how the cache names what is in them.

use std::cmp::Reverse;
use std::path::Path;

use regex::bytes::{Captures, NoExpand, Regex};
use serde::{Deserialize, Serialize};

use crate::{Error, files, source};

/// What stands for each root in a portable text. No path or argument can hold a NUL.
const MARKS: [&str; 3] = ["\0build\0", "\0sketch\0", "\0cache\0"];
const BUILD: usize = 0;
const SKETCH: usize = 1;
const CACHE: usize = 2;

#[derive(Clone)]
pub struct Roots {
    folders: [String; 3],
    any_folder: Regex,
    tab_directive: Regex,
}

/// The roots that code spells out, as `__FILE__` does, each with where it was.
#[derive(Serialize, Deserialize)]
pub struct Pins(Vec<(usize, String)>);

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("paths in a pattern are escaped")
}

impl Roots {
    pub fn new(build: &Path, sketch: &Path, cache: &Path) -> Result<Roots, Error> {
        let folders = [files::as_text(build)?, files::as_text(sketch)?, files::as_text(cache)?];
        // One may be inside another.
        let mut longest_first = folders.each_ref().map(|folder| regex::escape(folder));
        longest_first.sort_by_key(|folder| Reverse(folder.len()));
        Ok(Roots {
            any_folder: regex(&format!(r#"({})([/\\"'=:,]|$)"#, longest_first.join("|"))),
            tab_directive: regex(&format!(
                r#"(?m)^(#line \d+ "){}"#,
                regex::escape(&source::escaped(&folders[SKETCH]))
            )),
            folders,
        })
    }

    /// A path, argument or message with marks in place of the roots.
    pub fn portable(&self, text: &str) -> String {
        let marked = self.any_folder.replace_all(text.as_bytes(), |found: &Captures| {
            let root = self.folders.iter().position(|folder| folder.as_bytes() == &found[1]);
            [MARKS[root.expect("the pattern is made of the folders")].as_bytes(), &found[2]].concat()
        });
        String::from_utf8_lossy(&marked).into_owned()
    }

    /// The reverse of [`Roots::portable`], for this build.
    pub fn present(&self, text: &str) -> String {
        MARKS.iter().zip(&self.folders).fold(text.into(), |text, (mark, folder)| text.replace(mark, folder))
    }

    /// The joined tabs, whose `#line` directives name the sketch's folder.
    pub fn portable_tabs(&self, text: &[u8]) -> Vec<u8> {
        self.tab_directive.replace_all(text, format!("${{1}}{}", MARKS[SKETCH]).as_bytes()).into_owned()
    }

    pub fn present_tabs(&self, text: &[u8]) -> Vec<u8> {
        let folder = source::escaped(&self.folders[SKETCH]);
        regex(MARKS[SKETCH]).replace_all(text, NoExpand(folder.as_bytes())).into_owned()
    }

    pub fn is_in_build_folder(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().starts_with(&self.folders[BUILD])
    }

    /// The roots that preprocessed code holds. One too many costs only a compilation after a move.
    pub fn pins(&self, code: &[u8]) -> Pins {
        let is_spelled = |&root: &usize| {
            // Compilers differ in how they escape the other characters.
            let parts = self.folders[root].split(|c: char| !matches!(c, ' '..='~') || matches!(c, '"' | '\\'));
            let part = regex::escape(parts.max_by_key(|part| part.len()).unwrap_or_default());
            regex(&format!("{part}|__builtin_FILE|__builtin_source_location")).is_match(code)
        };
        Pins([SKETCH, CACHE].into_iter().filter(is_spelled).map(|root| (root, self.folders[root].clone())).collect())
    }

    pub fn are_where(&self, pins: &Pins) -> bool {
        pins.0.iter().all(|(root, folder)| self.folders[*root] == *folder)
    }
}
