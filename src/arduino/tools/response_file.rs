//! The `@file` from which GCC and binutils read more arguments.

/// Spaces separate arguments, except in quotes or after a backslash.
pub fn split(text: &str) -> Vec<String> {
    let (mut arguments, mut argument, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => argument.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => (quote, argument) = (Some(character), Some(argument.unwrap_or_default())),
            _ if quote.is_none() && character.is_ascii_whitespace() => arguments.extend(argument.take()),
            _ => argument.get_or_insert_default().push(character),
        }
    }
    arguments.extend(argument);
    arguments
}

pub fn join(arguments: &[String]) -> String {
    arguments.iter().map(|argument| format!("\"{}\"\n", argument.replace('\\', r"\\").replace('"', "\\\""))).collect()
}

#[test]
fn any_arguments_come_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut argument = |_| {
            (0..random.usize(..6)).filter_map(|_| random.choice("a é\n'\"\\".chars().collect::<Vec<_>>())).collect()
        };
        let arguments: Vec<String> = (0..3).map(&mut argument).collect();
        assert_eq!(split(&join(&arguments)), arguments);
    }
    assert_eq!(split("-DA='x y'\r\n-I\"a\"/b\\ c"), ["-DA=x y", "-Ia/b c"]);
}
