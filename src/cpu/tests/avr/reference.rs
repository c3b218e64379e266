//! Compares registers, flags, stack pointer and cycle count with simavr's after every instruction.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use mokxi_cpu::Engine;

use crate::test_chip::{TestChip, program};
use crate::{far, programs, tools};

const STEPS: usize = 2000;

fn hex(bytes: impl Iterator<Item = u8>) -> String {
    bytes.map(|byte| format!(" {byte:02x}")).collect()
}

#[test]
fn every_instruction_agrees_with_simavr() {
    let tracer = tools::build("simavr_trace", &["-lsimavr"]);
    compare(&tracer, "atmega328p", (0..200).map(programs::orderly), &programs::all_patterns());
    compare(&tracer, "atmega2560", (0..40).map(far::program), far::PATTERNS);
}

/// The programs together must run each of `patterns` often.
fn compare(tracer: &Path, chip: &str, flashes: impl Iterator<Item = Vec<u8>>, patterns: &[(&str, &str)]) {
    let image = tracer.with_extension("bin");

    let mut executed = BTreeMap::<u16, u32>::new();
    for (seed, flash) in flashes.enumerate() {
        fs::write(&image, &flash).unwrap();
        let output =
            Command::new(tracer).args([&STEPS.to_string(), chip]).stdin(File::open(&image).unwrap()).output().unwrap();
        let trace = String::from_utf8(output.stdout).unwrap();
        let mut expected = trace.lines();

        let TestChip { mut cpu, mut bus } = TestChip::new(&program(&flash), Engine::Interpreter, None);
        for _ in 0..STEPS {
            let (instruction, at) = (cpu.next_instruction().instruction, cpu.pc() as usize * 2);
            *executed.entry(u16::from_le_bytes([flash[at], flash[at + 1]])).or_default() += 1;
            cpu.step(&mut bus);
            let (sreg, registers) = (cpu.status_register(&mut bus), hex((0..32).map(|number| cpu.register(number))));
            let (cycle, pc, sp) = (cpu.cycle(), cpu.pc(), cpu.stack_pointer());
            let actual = format!("cycle {cycle} pc {pc:x} sp {sp:04x} sreg {sreg:02x} r{registers}");
            assert_eq!(Some(&*actual), expected.next(), "{chip}, seed {seed}, after {instruction:?}");
        }
        assert_eq!(Some(&*hex(cpu.ram().iter().copied())), expected.next(), "seed {seed}: the RAM");
    }

    for (name, pattern) in patterns {
        let runs: u32 =
            executed.iter().filter(|&(&word, _)| programs::matches(pattern, word)).map(|(_, runs)| runs).sum();
        assert!(runs >= 300, "`{name}` ran only {runs} times");
    }
}
