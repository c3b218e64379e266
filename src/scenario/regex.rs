//! Regular expressions over a stream that is never kept.
//!
//! A wait must end at the byte that completes its match. The library's automata only tell one byte later, and
//! that byte may never come, so this walks the library's NFA itself.

use std::error::Error;

use regex_automata::nfa::thompson::{Config, NFA, State, WhichCaptures};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;
use regex_automata::util::syntax;

/// One byte of each kind that `^`, `$` and `\b` tell apart.
const ANY_NEXT: &[u8] = b"a \r\n";

/// `^` and `$` match at line ends, and `.` stops at them.
#[derive(Clone, Debug)]
pub struct Regex(NFA);

impl Regex {
    pub fn new(pattern: &str) -> Result<Regex, String> {
        let nfa = NFA::compiler()
            .syntax(syntax::Config::new().multi_line(true).crlf(true))
            .configure(Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(10 << 20)))
            .build(pattern)
            .map_err(|error| {
                let explanation = error.source().unwrap_or(&error).to_string();
                let reason = explanation.rsplit("error: ").next().unwrap_or_default();
                format!("not a valid regular expression: {reason}")
            })?;
        if nfa.has_empty() {
            return Err("this regular expression matches empty text, so it would check nothing".into());
        }
        Ok(Regex(nfa))
    }

    pub fn bytes(&self) -> usize {
        self.0.memory_usage()
    }

    pub fn is_in(&self, text: &str) -> bool {
        let mut search = self.search(None);
        text.bytes().any(|byte| search.feed(byte).is_some()) || search.matches_at_end()
    }

    /// Starts a search after the byte `previous`.
    pub fn search(&self, previous: Option<u8>) -> Search {
        let visited = vec![0; self.0.states().len()];
        Search {
            nfa: self.0.clone(),
            previous,
            threads: Vec::new(),
            ready: Vec::new(),
            stack: Vec::new(),
            visited,
            pass: 0,
        }
    }
}

/// Where a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    AtThisByte,
    /// It needed this byte to be sure, as `/=1$/` does to tell `=1` from `=10`.
    BeforeThisByte,
}

pub struct Search {
    nfa: NFA,
    previous: Option<u8>,
    /// The states that the bytes so far have led to.
    threads: Vec<StateID>,
    /// The states that they reach without a byte, and that take one.
    ready: Vec<StateID>,
    stack: Vec<StateID>,
    /// The last pass that visited each state.
    visited: Vec<u64>,
    pass: u64,
}

impl Search {
    pub fn feed(&mut self, byte: u8) -> Option<End> {
        if self.matches_before(Some(byte)) {
            return Some(End::BeforeThisByte);
        }
        self.threads.clear();
        self.threads.extend(self.ready.iter().filter_map(|&id| match self.nfa.state(id) {
            State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
            State::Sparse(transitions) => transitions.matches_byte(byte),
            State::Dense(transitions) => transitions.matches_byte(byte),
            _ => None,
        }));
        self.previous = Some(byte);
        let certain = !self.threads.is_empty() && ANY_NEXT.iter().all(|&next| self.matches_before(Some(next)));
        certain.then_some(End::AtThisByte)
    }

    /// Whether there is a match if nothing more is printed.
    pub fn matches_at_end(&mut self) -> bool {
        self.matches_before(None)
    }

    /// Whether a match ends here, given the byte that comes next. If not, `ready` is filled for that byte.
    fn matches_before(&mut self, next: Option<u8>) -> bool {
        self.pass += 1;
        self.ready.clear();
        self.stack.clone_from(&self.threads);
        self.stack.push(self.nfa.start_anchored());
        while let Some(id) = self.stack.pop() {
            if std::mem::replace(&mut self.visited[id], self.pass) == self.pass {
                continue;
            }
            match self.nfa.state(id) {
                State::Match { .. } => return true,
                State::Look { look, next: then } if self.holds(*look, next) => self.stack.push(*then),
                State::Look { .. } | State::Fail => {}
                State::Union { alternates } => self.stack.extend(alternates),
                State::BinaryUnion { alt1, alt2 } => self.stack.extend([alt1, alt2]),
                State::Capture { next: then, .. } => self.stack.push(*then),
                State::ByteRange { .. } | State::Sparse(_) | State::Dense(_) => self.ready.push(id),
            }
        }
        false
    }

    fn holds(&self, look: Look, next: Option<u8>) -> bool {
        // One byte on each side is all that there is to go by, so words are ASCII.
        let look = match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => other,
        };
        let both = [self.previous.unwrap_or(0), next.unwrap_or(0)];
        let around = &both[usize::from(self.previous.is_none())..1 + usize::from(next.is_some())];
        self.nfa.look_matcher().matches(look, around, usize::from(self.previous.is_some()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex_automata::Input;
    use regex_automata::nfa::thompson::pikevm::PikeVM;

    use super::*;

    /// How many bytes were fed when the match was reported, and where it ended.
    fn first_match(pattern: &str, text: &str) -> Option<(usize, End)> {
        let mut search = Regex::new(pattern).unwrap().search(None);
        text.bytes().enumerate().find_map(|(at, byte)| Some((at + 1, search.feed(byte)?)))
    }

    #[test]
    fn a_match_is_reported_at_its_last_byte() {
        assert_eq!(first_match(r"\d+.C", "t=25°C"), Some((7, End::AtThisByte)));
        assert_eq!(first_match(r"(?i)^ok", "not ok\r\nOK"), Some((10, End::AtThisByte)));
        assert_eq!(first_match(r"a.*b", "a\r\nb"), None);
    }

    #[test]
    fn an_anchor_waits_for_the_byte_that_settles_it() {
        assert_eq!(first_match("=1$", "n=10\r\n"), None);
        assert_eq!(first_match("=1$", "n=1\r\n"), Some((4, End::BeforeThisByte)));
        assert_eq!(first_match(r"\bon\b", "one on!"), Some((7, End::BeforeThisByte)));
    }

    #[test]
    fn a_useless_expression_is_refused() {
        assert_eq!(Regex::new("a(").unwrap_err(), "not a valid regular expression: unclosed group");
        assert!(Regex::new("ready|").unwrap_err().contains("would check nothing"));
        assert!(Regex::new("((a{999}){999}){999}").unwrap_err().contains("limit"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_stream_matches_where_the_whole_text_does(
            pattern in r"(\^|\\b)?([ab .]|\[ab\]\+|\(a\|b \)|\\n)([ab.][*?]?|\\b|\\s){0,3}(\$|\\b)?",
            text in "[ab \r\n]{0,24}",
        ) {
            let whole = PikeVM::builder().syntax(syntax::Config::new().multi_line(true).crlf(true)).build(&pattern).unwrap();
            let earliest = whole.find(&mut whole.create_cache(), Input::new(&text).earliest(true));

            let mut search = Regex::new(&pattern).unwrap().search(None);
            let end = |(at, byte)| Some(at + usize::from(search.feed(byte)? == End::AtThisByte));
            let streamed = text.bytes().enumerate().find_map(end).or_else(|| search.matches_at_end().then_some(text.len()));
            prop_assert_eq!(streamed, earliest.map(|found| found.end()));
        }
    }
}
