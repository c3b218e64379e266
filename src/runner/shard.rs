//! One machine's share of a suite.

use std::fmt;
use std::str::FromStr;

use mokxi_project::Diagnostic;

/// Written `2/4`. Tests are dealt out in turn, which spreads a file of slow ones over all shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1 to `count`.
    number: usize,
    count: usize,
}

impl Shard {
    /// `index` counts the tests of all files, from 0.
    pub(crate) fn holds(self, index: usize) -> bool {
        index % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Shard, Diagnostic> {
        let parse = |(number, count): (&str, &str)| number.trim().parse().ok().zip(count.trim().parse().ok());
        match text.split_once('/').and_then(parse) {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err(Diagnostic::new(format!("the shard `{text}` is not K/N with K from 1 to N"))
                .help("the four shards of a suite are 1/4, 2/4, 3/4 and 4/4")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
