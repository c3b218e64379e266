//! Compiles Arduino sketches with an installed platform, as its `platform.txt` and `boards.txt` direct.
//!
//! Every build works out its tabs, libraries and commands afresh. Only the runs of tools are cached, each with all
//! the files that it depended on.

mod builder;
mod cache;
mod diagnostics;
mod files;
mod libraries;
mod platform;
mod precompiled;
mod sketch;
mod source;
mod supply;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

pub use cache::default_cache_folder;
pub use diagnostics::Diagnostic;
use platform::Installation;
pub use sketch::Sketch;

/// Compiles a sketch for a board such as `arduino:avr:uno`, keeping what can be reused in the `cache` folder.
pub fn build(sketch: &Sketch, fqbn: &str, cache: &Path) -> Result<Build, Error> {
    builder::build(sketch, fqbn, cache, &Installation::of_user())
}

#[derive(Clone, Debug)]
pub struct Build {
    pub elf: Vec<u8>,
    /// What the platform's image recipes and hooks made, by what follows the sketch's name in the file's: `hex`, `bin`,
    /// `uf2`, `merged.bin`, `bootloader.bin`, `partitions.bin`.
    pub images: BTreeMap<String, Vec<u8>>,
    /// The platform's name, version and folder, for the log.
    pub platform: String,
    /// False when everything came from the cache, and neither compiler nor linker was started.
    pub compiled: bool,
}

#[derive(Clone, Debug)]
pub enum Error {
    /// The sketch does not compile, link or fit. There is at least one diagnostic; `output` is all that the tools said.
    Compile { diagnostics: Vec<Diagnostic>, output: String },
    /// The build could not be tried: a missing platform or compiler, an unreadable file, a wrong FQBN.
    Setup(String),
}

impl Error {
    /// For `map_err`: "cannot {verb} {path}: {reason}".
    fn cannot<E: fmt::Display>(verb: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(E) -> Error {
        move |reason| Error::Setup(format!("cannot {verb} {}: {reason}", path.into().display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Compile { diagnostics, .. } => {
                f.write_str(&diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
            }
            Error::Setup(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
