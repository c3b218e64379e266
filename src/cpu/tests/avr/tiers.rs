//! Compiled code and skipping must be in the interpreter's state whenever they pause.

use std::sync::Arc;

use fastrand::Rng;
use mokxi_cpu::avr::Avr;
use mokxi_cpu::{Engine, Program, Statistics};

use crate::test_chip::{TestChip, program};
use crate::{far, programs};

/// Runs `cycles` cycles on the interpreter and on `engine`, comparing at random moments.
fn compare(seed: u64, program: &Arc<Program<Avr>>, engine: Engine, cycles: u64) -> Statistics {
    let mut random = Rng::with_seed(seed);
    let longest_gap = [None, Some(300), Some(5000), Some(40_000)][random.usize(..4)];
    // The reference has a copy of its own, or it would tell the compiler which instructions are about to use the bus.
    let copy = Arc::new(Program::new(program.isa().clone(), program.code().into()));
    let mut expected = TestChip::new(&copy, Engine::Interpreter, longest_gap);
    let mut actual = TestChip::new(program, engine, longest_gap);
    let longest_run_log2 = [9, 17, 17, 17][random.usize(..4)];
    while expected.cpu.cycle() < cycles {
        let longest = 1 << random.u32(1..longest_run_log2);
        let pause = expected.cpu.cycle() + random.u64(1..longest);
        expected.run_until(pause);
        actual.run_until(pause);
        assert_eq!(actual.state(), expected.state(), "seed {seed}");
        assert!(actual.cpu.ram() == expected.cpu.ram(), "seed {seed}: the RAM differs at cycle {pause}");
    }
    actual.cpu.statistics()
}

#[test]
fn compiled_code_agrees_on_orderly_programs() {
    for seed in 0..40 {
        let statistics = compare(seed, &program(&programs::orderly(seed)), Engine::Full, 3_000_000);
        assert!(statistics.compiled_cycles > 300_000, "seed {seed}: {statistics:?}");
    }
}

#[test]
fn compiled_code_agrees_with_a_22_bit_program_counter() {
    for seed in 0..8 {
        let statistics = compare(seed, &program(&far::program(seed)), Engine::Full, 5_000_000);
        assert!(statistics.compiled_cycles > 500_000, "seed {seed}: {statistics:?}");
    }
}

#[test]
fn compiled_code_agrees_when_pointers_go_anywhere() {
    let runs = (0..120).map(|seed| compare(seed, &program(&programs::wild(seed)), Engine::Compiled, 1_000_000));
    assert!(runs.filter(|statistics| statistics.compiled_cycles > 100_000).count() > 60);
}

#[test]
fn skipping_agrees_on_loops_that_may_or_may_not_wait() {
    let runs = (0..1000).map(|seed| compare(seed, &program(&programs::waiting(seed)), Engine::Full, 200_000));
    assert!(runs.filter(|statistics| statistics.skipped_cycles > 50_000).count() > 150);
}

#[test]
fn compiled_code_agrees_on_nested_loops() {
    let runs = (0..100).map(|seed| compare(seed, &program(&programs::nested(seed)), Engine::Compiled, 1_000_000));
    assert!(runs.filter(|statistics| statistics.compiled_cycles > 300_000).count() > 70);
}

#[test]
fn skipping_agrees_on_longer_loops() {
    let runs = (0..600).map(|seed| compare(seed, &program(&programs::waiting_at_length(seed)), Engine::Full, 200_000));
    assert!(runs.filter(|statistics| statistics.skipped_cycles > 50_000).count() > 150);
}

#[test]
fn threads_that_share_a_program_agree_while_it_is_compiled() {
    for seed in 0..12 {
        let generate = [programs::orderly, programs::nested][seed as usize % 2];
        let (shared, start) = (&program(&generate(seed)), &std::sync::Barrier::new(4));
        let run = move |thread| {
            start.wait();
            compare(4 * seed + thread, shared, Engine::Full, 3_000_000).compiled_cycles
        };
        let compiled: u64 = std::thread::scope(|scope| {
            let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || run(thread)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        assert!(compiled > 1_000_000, "seed {seed}: {compiled}");
    }
}

/// The test runs itself again, in a process that cannot have executable memory.
#[test]
#[cfg(target_os = "linux")]
fn the_interpreter_runs_alone_without_executable_memory() {
    const IS_CHILD: &str = "MOKXI_TEST_WITHOUT_EXECUTABLE_MEMORY";
    let is_child = std::env::var_os(IS_CHILD).is_some();
    let statistics = compare(0, &program(&programs::orderly(0)), Engine::Full, 3_000_000);
    assert_eq!(statistics.compiled_cycles == 0, is_child, "{statistics:?}");
    if !is_child {
        let mut command = std::process::Command::new(crate::tools::build("without_executable_memory", &[]));
        command.arg(std::env::current_exe().unwrap()).arg("without_executable_memory").env(IS_CHILD, "1");
        let output = command.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
}
