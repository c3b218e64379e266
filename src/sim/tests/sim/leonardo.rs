//! The Leonardo.

use mokxi_sim::ResetCause;

use crate::support::{Outcome, Rig};

#[test]
fn what_it_adds_to_the_uno() {
    let rig = Rig::on("leonardo", "leonardo").wires(&[("1", "$serialMonitor:RX")]);
    let record = rig.volts("A5", 5).volts("A4", 6).volts("A0", 7).volts("A8", 33).passes(41);
    assert_eq!(record.unmodelled, [""; 0]);
}

fn usb_serial(how: u8, typed: &str) -> Outcome<()> {
    Rig::on("leonardo", "usb_serial").arguments(&[how]).run(|run| {
        run.type_in(typed);
        run.wait_for(".", 200);
    })
}

#[test]
fn usb_serial_loses_nothing_in_either_direction() {
    let typed = "0123456789".repeat(50) + ".";
    let outcome = usb_serial(0, &typed);
    assert_eq!((outcome.text, outcome.record.unmodelled), (format!("ready {typed}"), vec![]));
}

#[test]
fn the_host_tries_again_if_the_device_is_slow() {
    assert_eq!(usb_serial(b's', "").text, "ready ");
}

#[test]
fn other_interfaces_are_emptied_and_reported() {
    let outcome = usb_serial(b'k', ".");
    assert_eq!(outcome.text, "44444ready .");
    assert_eq!(outcome.record.unmodelled, ["USB interfaces other than the serial port, whose data go nowhere"]);
}

#[test]
fn the_port_opens_again_after_a_reset() {
    let outcome = usb_serial(b'r', "");
    assert!(outcome.text.starts_with("ready ready ready "), "{}", outcome.text);
    assert_eq!(outcome.record.resets[0].1, ResetCause::Watchdog);
}

#[test]
fn waiting_for_usb_input_is_skipped() {
    let outcome = usb_serial(0, "");
    assert!(outcome.full.skipped_cycles > 200 * 16_000 / 2, "{:?}", outcome.full);
}
