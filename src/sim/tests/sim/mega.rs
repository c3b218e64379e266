//! The Mega.

use crate::support::Rig;

#[test]
fn what_it_adds_to_the_uno() {
    let rig = Rig::on("mega", "mega").memory(0x3_ffff, &[0x5a]).wires(&[("18", "17"), ("16", "15"), ("14", "19")]);
    let record = rig.volts("A0", 5).volts("A1", 6).volts("A8", 33).volts("A10", 5).passes(56);
    assert_eq!(record.unmodelled, [""; 0]);
}

#[test]
fn a_stack_that_meets_the_variables_is_found_without_symbols() {
    let rig = Rig::on("mega", "recursion");
    let [with, without] =
        [rig.clone(), rig.without_symbols()].map(|rig| rig.run(|run| run.wait(20)).record.fault.unwrap());
    assert!(with.message.contains("into the variables"), "{with:?}");
    assert_eq!(with, without);
}
