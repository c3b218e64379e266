//! Puts the user's text into GitHub's Markdown.
//!
//! It always goes in as code. No escaping would do: GitHub finds `@name`, `#1`, addresses and `:emoji:` in the text of
//! the rendered page, and passes over only code.

use std::collections::HashSet;

use crate::text::one_line;

pub fn code(text: &str) -> String {
    let text = one_line(text);
    // The shortest that will do, as GitHub's renderer ignores very long ones.
    let runs: HashSet<_> = text.split(|letter| letter != '`').map(str::len).collect();
    let ticks = "`".repeat((1..).find(|length| !runs.contains(length)).unwrap_or_default());
    // The renderer takes one space off each end.
    let space = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// A table is split into cells before code is looked for. Renderers disagree on two backslashes before a `|`.
pub fn code_in_cell(text: &str) -> String {
    code(text).replace("\\|", "\\x5c|").replace('|', "\\|")
}

/// `text` is printable. It is indented, as enough backticks would close any fence.
pub fn code_block(text: &str) -> String {
    text.trim_end().lines().map(|line| format!("    {line}\n")).collect::<String>() + "\n"
}
