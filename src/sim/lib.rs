//! Boards as data, and a diagram wired into one [`Simulation`], which every front end drives.

mod bench;
mod boards;
mod lookup;
mod simulation;
mod turns;

pub use bench::{Bench, Board, DiagramError, LeftOut, LooseWire};
pub use boards::{BOARDS, BoardType};
pub use lookup::{BoardId, LookupError, Probe, Setting, Unknown};
pub use mokxi_chips::{Engine, Fault, ResetCause, Statistics};
pub use mokxi_circuit::{Level, PinId, Time};
pub use mokxi_parts::Values;
pub use simulation::{Crash, Image, Pause, Simulation};
