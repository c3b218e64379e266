//! Two boards that are wired to each other.

use mokxi_project::{Diagram, Part};
use mokxi_sim::{Bench, ResetCause};

use crate::support::{Outcome, Rig};

/// As `pair.ino` numbers them.
enum Role {
    Idle,
    SpiMaster,
    SpiSlave,
    I2cMaster,
    I2cSlave,
    AskOverSerial,
    AnswerOverSerial,
    Knock,
    FollowByPolling,
    FollowFromSleep,
    ResetTheOther,
}
use Role::*;

const CROSSED: &[(&str, &str)] = &[("3", "b:2"), ("2", "b:3")];

fn pair(first: Role, second: Role, frequency: &str, wires: &[(&str, &str)]) -> Rig {
    let [first, second] = [first, second].map(|role| Rig::new("pair").arguments(&[role as u8]));
    first.board("b", &[("frequency", frequency)], second).wires(wires)
}

fn until_done(rig: Rig) -> Outcome<()> {
    rig.run(|run| run.wait_for(".\n", 200))
}

fn cycles_of_answers(follower: Role, frequency: &str) -> Vec<u32> {
    let text = until_done(pair(Knock, follower, frequency, CROSSED)).text;
    text.trim_end_matches(" .\n").split(' ').map(|cycles| cycles.parse().unwrap()).collect()
}

#[test]
fn spi_works_at_a_quarter_of_the_clock() {
    let wires = [("10", "b:10"), ("11", "b:11"), ("12", "b:12"), ("13", "b:13")];
    assert_eq!(until_done(pair(SpiMaster, SpiSlave, "16m", &wires)).text, "A5 36 67 98 .\n");
}

#[test]
fn i2c_works_between_unrelated_clocks() {
    for frequency in ["16m", "8m", "14745600"] {
        let rig = pair(I2cMaster, I2cSlave, frequency, &[("A4", "b:A4"), ("A5", "b:A5")]);
        assert_eq!(until_done(rig).text, "2 0 42.\n", "{frequency}");
    }
}

#[test]
fn serial_ports_talk_and_each_is_shown_as_its_boards() {
    let outcome = until_done(pair(AskOverSerial, AnswerOverSerial, "16m", &[("0", "b:1"), ("1", "b:0")]));
    assert_eq!(outcome.text, "ping;PING.\n");
    assert!(outcome.record.other_serial.iter().map(|&(_, byte)| byte).eq(*b"PING!.\r\n"));
}

#[test]
fn an_answer_takes_only_the_cycles_of_its_instructions() {
    // Two pin writes of 2 cycles, and each way a cycle on the wire, the synchroniser and up to 3 of polling.
    let polled = cycles_of_answers(FollowByPolling, "16m");
    assert!(polled.len() == 3 && polled.iter().all(|cycles| (10..=22).contains(cycles)), "{polled:?}");
    let [fast, slow] = ["16m", "4m"].map(|frequency| cycles_of_answers(FollowFromSleep, frequency)[2]);
    assert!((100..250).contains(&fast) && (3 * fast..4 * fast).contains(&slow), "{fast} {slow}");
}

#[test]
fn one_board_resets_another() {
    let outcome = pair(ResetTheOther, Idle, "16m", &[("3", "b:RESET")]).run(|run| run.wait(20));
    assert!(matches!(outcome.record.resets[..], [(_, ResetCause::Pin)]));
    assert_eq!(outcome.record.other_serial.iter().filter(|&&(_, byte)| byte == b'.').count(), 2);
}

#[test]
fn boards_that_wait_skip_their_waiting() {
    let outcome = pair(Idle, Idle, "16m", CROSSED).run(|run| run.wait(200));
    assert!(outcome.full.skipped_cycles > 200 * 16_000 / 2, "{:?}", outcome.full);
}

#[test]
fn an_attiny_is_compiled_for_its_diagrams_clock() {
    let fqbn = |kind: &str, frequency: &str| {
        let attrs = [("frequency".into(), frequency.into())].into();
        let parts = vec![Part { id: "board".into(), kind: kind.into(), attrs, ..Part::default() }];
        Bench::new(&Diagram { parts, ..Diagram::default() }).unwrap().boards()[0].fqbn()
    };
    assert!(fqbn("wokwi-attiny85", "").ends_with(",clock=8internal"));
    assert!(fqbn("wokwi-attiny85", "16m").ends_with(",clock=16pll"));
    assert_eq!(fqbn("wokwi-arduino-uno", "1m"), "arduino:avr:uno");
}
