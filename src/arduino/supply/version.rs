//! Versions as Arduino's indexes write them, and a library's demands on another's.

/// Like a semantic version, but `1.2` is `1.2.0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u64>,
    is_final: bool,
    /// Digits count as a number, so that `rc10` follows `rc9`.
    label_numbers: Vec<u64>,
    label: String,
}

impl Version {
    pub fn new(text: &str) -> Version {
        let numbers_in = |text: &str| -> Vec<u64> {
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
        };
        let text = text.trim().trim_start_matches('v').split('+').next().unwrap_or_default();
        let (release, label) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let mut numbers = numbers_in(release);
        while numbers.pop_if(|last| *last == 0).is_some() {}
        Version { numbers, is_final: label.is_empty(), label_numbers: numbers_in(label), label: label.into() }
    }

    /// For a constraint such as `>=1.2 && !(=1.3.0 || >2)`. One that is empty or malformed allows every version, as in
    /// arduino-cli.
    pub fn satisfies(&self, constraint: &str) -> bool {
        // This also bounds the depth of the recursion.
        const LONGEST: usize = 256;
        let text = constraint.replace(' ', "");
        let mut rest = text.as_str();
        text.len() > LONGEST || self.any_of(&mut rest) != Some(false) || !rest.is_empty()
    }

    fn any_of(&self, rest: &mut &str) -> Option<bool> {
        let first = self.all_of(rest)?;
        Some(if skip(rest, "||") { first | self.any_of(rest)? } else { first })
    }

    fn all_of(&self, rest: &mut &str) -> Option<bool> {
        let first = self.term(rest)?;
        Some(if skip(rest, "&&") { first & self.all_of(rest)? } else { first })
    }

    fn term(&self, rest: &mut &str) -> Option<bool> {
        if skip(rest, "!") {
            return Some(!self.term(rest)?);
        } else if skip(rest, "(") {
            return self.any_of(rest).filter(|_| skip(rest, ")"));
        }
        let operator = [">=", "<=", ">", "<", "=", "^"].into_iter().find(|operator| skip(rest, operator))?;
        let (bound, after) = rest.split_at(rest.find(['&', '|', ')']).unwrap_or(rest.len()));
        *rest = after;
        let bound = Version::new(bound);
        Some(match operator {
            ">=" => *self >= bound,
            "<=" => *self <= bound,
            ">" => *self > bound,
            "<" => *self < bound,
            "=" => *self == bound,
            _ => {
                let fixed = bound.numbers.iter().position(|&number| number != 0).map_or(0, |at| at + 1);
                *self >= bound && self.numbers.starts_with(&bound.numbers[..fixed])
            }
        })
    }
}

fn skip(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}
