//! Mistakes in naming a key, and circuits that feed back on themselves.

use crate::support::Folder;

/// `parts` and `wires` are the JSON of each list, without its brackets.
fn bench(parts: &str, wires: &str) -> Folder {
    let board = r#"{ "id": "uno", "type": "wokwi-arduino-uno" }"#;
    Folder::lab().with("diagram.json", format!(r#"{{ "parts": [{board}, {parts}], "connections": [{wires}] }}"#))
}

#[test]
fn a_key_that_is_not_there_is_a_mistake() {
    let parts = r#"{ "id": "pad", "type": "wokwi-membrane-keypad", "attrs": { "columns": "3" } },
        { "id": "remote", "type": "wokwi-ir-remote" }, { "id": "button", "type": "wokwi-pushbutton" }"#;
    for (step, message) in [
        ("click: pad", "`pad` has several keys"),
        ("press: { part: pad, key: A }", "unknown key `A`"),
        ("release: { part: remote, key: pwoer }", "did you mean `power`?"),
        ("click: { part: button, key: 1 }", "`button` has no keys"),
    ] {
        bench(parts, "").steps(&[step]).exits(2).says(message);
    }
}

#[test]
fn a_gate_that_inverts_its_own_input_fails_the_run() {
    let ring = bench(r#"{ "id": "not", "type": "wokwi-gate-not" }"#, r#"["not:OUT", "not:IN"]"#);
    ring.steps(&["delay: 1ms", "expect-pin: uno:5V=high"]).exits(1).says("not:IN");
}

#[test]
fn a_relay_that_breaks_its_own_coil_buzzes() {
    let wires = r#"["uno:5V", "k:P1"], ["k:NC1", "k:COIL1"], ["k:COIL2", "uno:GND.1"]"#;
    let buzzer = bench(r#"{ "id": "k", "type": "wokwi-ks2e-m-dc5" }"#, wires);
    buzzer.steps(&["expect-toggles: { pin: k:NO1, during: 10ms, count: 10 }"]).exits(0);
}

#[test]
fn a_counter_of_flip_flops_and_gates_on_one_clock_divides_it() {
    let parts = r#"{ "id": "clock", "type": "wokwi-clock-generator", "attrs": { "frequency": "8k" } },
        { "id": "q0", "type": "wokwi-flip-flop-d" }, { "id": "q1", "type": "wokwi-flip-flop-d" },
        { "id": "q2", "type": "wokwi-flip-flop-d" }, { "id": "carry", "type": "wokwi-gate-and-2" },
        { "id": "next1", "type": "wokwi-gate-xor-2" }, { "id": "next2", "type": "wokwi-gate-xor-2" }"#;
    let wires = r#"["clock:CLK", "q0:CLK"], ["clock:CLK", "q1:CLK"], ["clock:CLK", "q2:CLK"], ["q0:NOTQ", "q0:D"],
        ["q0:Q", "next1:A"], ["q1:Q", "next1:B"], ["next1:OUT", "q1:D"], ["q0:Q", "carry:A"], ["q1:Q", "carry:B"],
        ["carry:OUT", "next2:A"], ["q2:Q", "next2:B"], ["next2:OUT", "q2:D"]"#;
    let steps = [
        "expect-toggles: { pin: q2:Q, during: 10ms, count: 20 }",
        "expect-toggles: { pin: carry:OUT, during: 10ms, count: 40 }",
    ];
    bench(parts, wires).steps(&steps).exits(0);
}
