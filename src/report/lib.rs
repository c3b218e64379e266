//! Terminal text, JUnit, the job summary and annotations, each made from an outcome alone.
//!
//! Names, serial output and compiler output are the user's. Each goes through [`text`] and then through the
//! escaping of its format, so that it stays text.

mod annotations;
mod case;
mod junit;
mod report;
mod summary;
pub mod terminal;
pub mod text;

pub use annotations::annotations;
pub use junit::junit;
pub use report::Report;
pub use summary::summary;
