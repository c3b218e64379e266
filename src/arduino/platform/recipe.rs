//! The syntax of a recipe: `{references}`, and arguments in quotes.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]+)\}").unwrap());

/// Replaces the references that have a value, and leaves the others, as Arduino's tools do.
pub fn fill(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    REFERENCE.replace_all(text, |found: &Captures| value_of(&found[1]).unwrap_or_else(|| found[0].into())).into_owned()
}

/// Which of the words is a script, as in `bash -c "…"`.
pub fn shell_script(words: &[&str]) -> Option<usize> {
    let is_shell = |word: &str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "dash" | "zsh"));
    words.array_windows().position(|&[program, option]| is_shell(program) && option == "-c").map(|at| at + 2)
}

/// [`fill`] for a shell's script. Each value is quoted to suit its place, so that a path stays a path.
pub fn fill_script(script: &str, words_of: impl Fn(&str) -> Option<Vec<String>>) -> String {
    let replace = |found: &Captures| {
        let Some(words) = words_of(&found[1]) else { return found[0].to_owned() };
        let open_quote = open_quote(&script[..found.get_match().start()]);
        let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c));
        let quote = |word: &String| match open_quote {
            _ if is_plain(word) => word.clone(),
            Some('"') => ['\\', '"', '$', '`'].iter().fold(word.clone(), |word, c| word.replace(*c, &format!("\\{c}"))),
            Some(_) => word.replace('\'', r"'\''"),
            None => format!("'{}'", word.replace('\'', r"'\''")),
        };
        words.iter().map(quote).collect::<Vec<_>>().join(" ")
    };
    REFERENCE.replace_all(script, replace).into_owned()
}

fn open_quote(script: &str) -> Option<char> {
    let (mut characters, mut open) = (script.chars(), None);
    while let Some(character) = characters.next() {
        match (character, open) {
            ('\\', None | Some('"')) => drop(characters.next()),
            ('"' | '\'', None) => open = Some(character),
            _ if open == Some(character) => open = None,
            _ => {}
        }
    }
    open
}

pub fn references(text: &str) -> impl Iterator<Item = &str> {
    REFERENCE.captures_iter(text).map(|found| found.extract::<1>().1[0])
}

pub fn sole_reference(word: &str) -> Option<&str> {
    word.strip_prefix('{')?.strip_suffix('}')
}

/// Splits at spaces; `None` if a quote is left open. Unlike in a shell, a quote counts only around a whole argument
/// and a backslash is an ordinary character, so `-DNAME="x"` and Windows paths pass through.
pub fn split(line: &str) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let (word, after) = if matches!(first, '"' | '\'') {
            let inside = &rest[1..];
            let ends_argument = |&at: &usize| inside[at + 1..].chars().next().is_none_or(char::is_whitespace);
            let end = inside.match_indices(first).map(|(at, _)| at).find(ends_argument)?;
            (&inside[..end], &inside[end + 1..])
        } else {
            rest.split_once(char::is_whitespace).unwrap_or((rest, ""))
        };
        words.push(word);
        rest = after.trim_start();
    }
    words.retain(|word| !word.is_empty());
    Some(words)
}
