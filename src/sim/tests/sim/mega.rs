//! The Mega.

use crate::support::Rig;

#[test]
fn what_it_adds_to_the_uno() {
    let rig = Rig::on("mega", "mega").memory(0x3_ffff, &[0x5a]).wires(&[("18", "17"), ("16", "15"), ("14", "19")]);
    let record = rig.volts("A0", 5).volts("A1", 6).volts("A8", 33).volts("A10", 5).passes(56);
    assert_eq!(record.unmodelled, [""; 0]);
}

#[test]
fn the_monitor_follows_the_port_that_it_is_wired_to() {
    let talk = |wires: &[(&str, &str)]| {
        let outcome = Rig::on("mega", "two_ports").wires(wires).run(|run| {
            run.type_in("hi\n");
            run.wait_for("\n", 50);
        });
        outcome.text
    };
    assert_eq!(talk(&[]), "usual HI\n");
    assert_eq!(talk(&[("18", "$serialMonitor:RX"), ("19", "$serialMonitor:TX")]), "other HI\n");
    assert_eq!(talk(&[("18", "$serialMonitor:RX")]), "other ");
}

#[test]
fn a_stack_that_meets_the_variables_is_found_without_symbols() {
    let rig = Rig::on("mega", "recursion");
    let [with, without] =
        [rig.clone(), rig.without_symbols()].map(|rig| rig.run(|run| run.wait(20)).record.fault.unwrap());
    assert!(with.message.contains("into the variables"), "{with:?}");
    assert_eq!(with, without);
}
