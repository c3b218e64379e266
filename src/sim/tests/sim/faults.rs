//! Firmware that cannot run, or that uses what the model lacks.

use std::path::Path;
use std::process::Command;

use mokxi_firmware::Firmware;
use mokxi_sim::Image;

use crate::support::{Record, Rig, compile, uno};

fn crash(how: u8) -> Record {
    Rig::new("crashes").arguments(&[how]).wires(&[("12", "10")]).run(|run| run.wait(5)).record
}

#[test]
fn erased_flash_is_a_fault() {
    let fault = crash(b'e').fault.unwrap();
    assert_eq!(fault.message, "the CPU ran into erased flash at address 0x5000");
    assert_eq!(fault.code_address, Some(0x5000));
}

#[test]
fn an_undefined_opcode_is_a_fault() {
    let message = crash(b'u').fault.unwrap().message;
    assert!(message.starts_with("the CPU met 0x9419, which is no instruction of the ATmega328P"), "{message}");
}

#[test]
fn a_peripheral_that_feeds_itself_is_a_fault() {
    assert_eq!(crash(b'o').fault.unwrap().message, "the net of `PB2` changes endlessly at one instant");
}

#[test]
fn what_is_not_modelled_is_reported() {
    let record = crash(b'm');
    assert_eq!(record.fault, None);
    assert_eq!(
        record.unmodelled,
        [
            "Timer 2's asynchronous clock, for which there is no crystal",
            "data address 0x0900, where the ATmega328P has nothing"
        ]
    );
}

#[test]
fn firmware_for_a_mega_is_refused() {
    let refusal = |bytes: &[u8]| Image::load(uno(), &Firmware::parse(bytes).unwrap()).err().unwrap();
    let elf = compile("echo", "arduino:avr:mega:cpu=atmega2560");
    assert_eq!(refusal(&elf), "it was built for the atmega2560, not for the board's ATmega328P");

    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mega");
    std::fs::write(&file, elf).unwrap();
    assert!(Command::new("avr-objcopy").args(["-O", "ihex"]).arg(&file).status().unwrap().success());
    assert_eq!(
        refusal(&std::fs::read(file).unwrap()),
        "it was built for a chip whose SRAM ends at 0x21ff, not for the board's ATmega328P"
    );
}
