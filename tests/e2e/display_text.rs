//! What `expect-display` and `wait-display` must not pass, and what they say then. `tests/parts` has what passes.

use crate::parts::project;

#[test]
fn a_part_of_a_row_and_another_row_do_not_pass() {
    let folder = project("character_lcds");
    let check = |step| folder.steps(&["write-serial: t", "wait-serial: written", step]).exits(1);
    check("expect-display: { part: wide, text: ARMED }")
        .says(r#"expected wide to show "ARMED", but it shows "NOT ARMED" / " 21°C ¥ ⓪""#)
        .says("text must be a whole row");
    check("expect-display: { part: wide, row: 1, text: /ARMED/ }");
    check("expect-display: { part: wide, text: not armed }");
    check("expect-display: { part: small, text: ' ' }");
}

#[test]
fn a_half_written_text_does_not_pass_and_a_failure_tells_what_was_shown() {
    project("character_lcds")
        .steps(&["write-serial: c", "wait-display: { part: wide, text: '/19|fla$/', timeout: 100ms }"])
        .exits(1)
        .says(r#"it showed "09" / """#)
        .says(r#"it showed "flash" / """#)
        .says(r#"it shows "end" / """#);
}

#[test]
fn a_number_that_grows_leftwards_passes_no_mixture() {
    let steps = ["write-serial: n", "wait-display: { part: wide, text: 19, timeout: 50ms }"];
    project("character_lcds").steps(&steps).exits(1).says(r#"it shows "10""#);
}

#[test]
fn expecting_does_not_wait_for_a_later_text() {
    let steps = ["write-serial: c", "delay: 8ms", "expect-display: { part: wide, text: 10 }"];
    project("character_lcds").steps(&steps).exits(1).says(r#"it shows "09""#);

    // These letters follow each other with no pause that would end a text.
    let busy =
        |step| project("character_lcds").steps(&["write-serial: u", "wait-display: { part: wide, text: a }", step]);
    busy("wait-display: { part: wide, text: m }").exits(0);
    busy("expect-display: { part: wide, text: m }").exits(1);
}

#[test]
fn segments_pass_neither_a_mixture_nor_text_without_its_marks() {
    let folder = project("segment_displays");
    // A 3 and a 4 together look like a 9.
    let scanned = folder.steps(&["write-serial: s", "wait-display: { part: scanned, text: '/9|153/' }"]);
    scanned.exits(1).says(r#"it showed " 1.53""#).says(r#"it showed " 1.54""#).says("timed out");
    let steps = ["write-serial: tn", "delay: 20ms", "expect-display: { part: clock, text: 1309 }"];
    folder.steps(&steps).exits(1).says(r#"it shows "13:09""#);
}

#[test]
fn a_check_that_could_not_hold_is_a_mistake() {
    let folder = project("segment_displays");
    for (keys, message) in [
        ("part: near, text: 1", "`near` is not a character LCD or a segment display"),
        ("part: clock, text: 1, row: 1", "`clock` has no row 1"),
        ("part: clock, text: ''", "empty text would check nothing"),
        ("part: clock, text: '/1*/'", "matches empty text"),
        ("part: clock, text: WAIT", "seven segments cannot show `W`"),
        ("part: clock, text: 12345", "does not fit in 4x1 characters"),
    ] {
        folder.steps(&[&format!("wait-display: {{ {keys} }}")]).exits(2).says(message);
    }
}
