//! Runs the sketches in `tests/firmware` on a simulated Uno, each on every engine.

mod boards;
mod faults;
mod parts;
mod peripherals;
mod power;
mod random;
mod serial;
mod stack;
mod support;
mod waiting;
mod workloads;
