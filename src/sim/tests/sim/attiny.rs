//! The ATtiny85.

use crate::support::Rig;

#[test]
fn registers_timers_and_analog_inputs() {
    assert_eq!(Rig::on("attiny85", "attiny").volts("PB3", 5).volts("PB4", 6).passes(51).unmodelled, [""; 0]);
}

#[test]
fn tiny_debug_prints_and_reads() {
    let outcome = Rig::on("franzininho", "tiny_debug").run(|run| {
        run.wait(20);
        run.type_in("longer than its count.");
        run.wait_for("..", 20);
    });
    assert_eq!(outcome.text, "lLoOnNgGeErR  tThHaAnN  iItTsS  cCoOuUnNtT..");
    assert!(outcome.full.skipped_cycles > 100_000, "{:?}", outcome.full);
}

#[test]
fn usi_in_three_wire_mode() {
    Rig::on("attiny85", "usi").wires(&[("PB1", "PB0")]).passes(9);
}

fn with_an_uno(role: u8, unos_role: u8) -> Rig {
    let rig =
        Rig::on("attiny85", "usi").arguments(&[role]).board("b", &[], Rig::new("wire_peer").arguments(&[unos_role]));
    rig.wires(&[("PB0", "b:SDA"), ("PB2", "b:SCL")])
}

#[test]
fn usi_as_a_two_wire_master() {
    with_an_uno(b'm', b's').passes(6);
}

#[test]
fn usi_as_a_two_wire_slave_that_sleeps_and_stretches_the_clock() {
    let record = with_an_uno(b's', b'm').passes(3);
    assert_eq!(record.other_serial.iter().map(|&(_, byte)| char::from(byte)).collect::<String>(), "0B\r\n");
}
