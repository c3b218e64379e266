//! Turns a sketch's tabs into C++.

mod declarations;
pub mod lexer;
mod marker;
mod prototypes;
mod signature;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use lexer::{Kind, Token};
pub use marker::{Include, Marker, Move};
use prototypes::{Place, Prototype};

use crate::{Error, files};

pub fn defines_setup(text: &[u8]) -> bool {
    let code: Vec<Token> = lexer::tokens(text).filter(|token| token.kind != Kind::Directive).collect();
    let mut definitions = declarations::split(&code).into_iter().filter(|declaration| declaration.body.is_some());
    definitions.any(|definition| definition.name.is_some_and(|name| code[name].is("setup")))
}

/// A sketch's `.ino` files, the main one first.
pub struct Tabs(Vec<Tab>);

struct Tab {
    path: String,
    text: Vec<u8>,
}

/// Bytes of a tab, and what replaces them.
type Edit = (Range<usize>, Vec<u8>);

impl Tabs {
    pub fn read(paths: &[PathBuf]) -> Result<Tabs, Error> {
        let read = |path: &PathBuf| Ok(Tab { path: files::as_text(path)?, text: files::read_text(path)? });
        paths.iter().map(read).collect::<Result<_, _>>().map(Tabs)
    }

    /// The tabs as one source file, still without prototypes.
    pub fn joined(&self) -> Vec<u8> {
        self.join(&[])
    }

    /// The tabs as one source file, given what the preprocessor made of [`Tabs::joined`].
    pub fn with_prototypes(&self, preprocessed: &[u8]) -> Vec<u8> {
        self.join(&prototypes::needed(preprocessed))
    }

    fn join(&self, prototypes: &[Prototype]) -> Vec<u8> {
        let mut edits = vec![Vec::new(); self.0.len()];
        let tokens: Vec<LazyLock<Vec<Token>, _>> =
            self.0.iter().map(|tab| LazyLock::new(|| lexer::tokens(&tab.text).collect())).collect();
        let tab_of = |place: &Place| self.0.iter().position(|tab| tab.path == *place.file);
        for prototype in prototypes {
            // A sketch's own `#line` can name a place that is in no tab.
            let Some(tab) = tab_of(&prototype.before) else { continue };
            let Some(next) = token_at(&tokens[tab], &prototype.before) else { continue };

            // C++ allows a default argument only once, so it moves from the definition to the prototype.
            let mut text = &prototype.without_defaults;
            if let Some(home) = tab_of(&prototype.definition).filter(|_| prototype.with_defaults != *text)
                && let Some(erasures) = self.0[home].erase_defaults(&tokens[home], prototype)
            {
                edits[home].extend(erasures);
                text = &prototype.with_defaults;
            }
            edits[tab].push(self.0[tab].insert_before(next, &prototype.definition, text));
        }

        let mut joined = Vec::new();
        // A sketch that includes it itself may mean to define something first.
        let includes_core = |token: &Token| Include::parse(token.text).is_some_and(|found| found.name == "Arduino.h");
        if !tokens.first().is_some_and(|main| main.iter().any(includes_core)) {
            joined.extend(b"#include <Arduino.h>\n");
        }
        for (tab, edits) in self.0.iter().zip(edits) {
            tab.write(edits, &mut joined);
        }
        joined
    }
}

impl Tab {
    fn write(&self, mut edits: Vec<Edit>, out: &mut Vec<u8>) {
        edits.sort_by_key(|(range, _)| range.start);
        out.extend(line_directive(1, &self.path));
        let mut done = 0;
        for (range, replacement) in edits {
            if let Some(unchanged) = self.text.get(done..range.start) {
                out.extend([unchanged, &replacement].concat());
                done = range.end;
            }
        }
        out.extend(&self.text[done..]);
        // The second line end is for a last line that ends in a backslash.
        out.extend(b"\n\n");
    }

    /// Errors in the prototype land on its definition, and what follows keeps its line and column.
    fn insert_before(&self, next: &Token, definition: &Place, prototype: &[u8]) -> Edit {
        let column = self.text[..next.start].iter().rev().take_while(|&&byte| byte != b'\n').count();
        let (away, back) = (line_directive(definition.line, &definition.file), line_directive(next.line, &self.path));
        (next.start..next.start, [b"\n", &away[..], prototype, b"\n", &back, &vec![b' '; column]].concat())
    }

    /// `None` where a macro or an `#if` hides the default arguments.
    fn erase_defaults(&self, tokens: &[Token], prototype: &Prototype) -> Option<Vec<Edit>> {
        let first = tokens.partition_point(|token| token.line < prototype.definition.line);
        let on_line = (first..tokens.len()).take_while(|&at| tokens[at].line == prototype.definition.line);
        let mut lists = on_line.filter(|&at| tokens[at].text == prototype.name).map(|at| &tokens[at + 1..]);
        let defaults = lists.find_map(|rest| {
            let list = &rest[..lexer::group_end(rest, 0).min(rest.len())];
            let defaults = signature::defaults(list);
            let is_plain = list.iter().all(|token| token.kind != Kind::Directive);
            (is_plain && !defaults.is_empty())
                .then(|| defaults.into_iter().map(|range| list[range.start].start..list[range.end - 1].end()))
        })?;
        let blank = |&byte: &u8| if byte == b'\n' { byte } else { b' ' };
        Some(defaults.map(|range| (range.clone(), self.text[range].iter().map(blank).collect())).collect())
    }
}

/// The token that a declaration starts with.
fn token_at<'a>(tokens: &'a [Token<'a>], place: &Place) -> Option<&'a Token<'a>> {
    let rest = &tokens[tokens.partition_point(|token| token.line < place.line)..];
    let on_line = rest.iter().enumerate().take_while(|(_, token)| token.line == place.line);
    let mut after_ends = on_line.filter(|(_, token)| token.ends_statement()).map(|(at, _)| at + 1);
    rest.get(place.ends_before.checked_sub(1).and_then(|last| after_ends.nth(last)).unwrap_or(0))
}

fn line_directive(line: u32, path: &str) -> Vec<u8> {
    format!("#line {line} \"{}\"\n", escaped(path)).into_bytes()
}

/// A path as it stands between the quotes of a `#line`.
pub fn escaped(path: &str) -> String {
    path.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
