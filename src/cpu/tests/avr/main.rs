//! Seeded random AVR programs: the interpreter against simavr, and the faster tiers against the interpreter.

mod far;
mod programs;
mod reference;
mod test_chip;
mod tiers;
mod tools;
