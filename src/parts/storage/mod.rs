//! Memory cards and their readers. None of them touches a file of the host.

mod disk;
pub mod fat;
pub mod microsd;
mod sd_registers;

pub use disk::{BLOCK_BYTES, Block, Disk};
