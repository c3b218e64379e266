//! Compiles Arduino sketches as a platform's `platform.txt` and `boards.txt` direct.
//!
//! Every build works out its tabs, libraries and commands afresh. Only the runs of tools are cached, each with all
//! the files that it depended on.

mod builder;
mod cache;
mod cache_folder;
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
use std::sync::mpsc::Sender;

pub use cache_folder::{cache_size, clear_cache, default_cache_folder, hold_cache, size_in_words};
pub use diagnostics::Diagnostic;
pub use files::shortened;
use mokxi_download::Network;
use platform::Installation;
pub use sketch::Sketch;
pub use source::lexer;
pub use supply::{Choices, Event, Pin, Surroundings};
use supply::{Store, Wishes};

/// Compiles a sketch for a board such as `arduino:avr:uno` with what this machine has, keeping what can be reused in
/// the `cache` folder.
pub fn build(sketch: &Sketch, fqbn: &str, cache: &Path) -> Result<Build, Error> {
    build_with(sketch, fqbn, cache, Supply::offline())
}

/// Like [`build`], and downloads what is missing.
pub fn build_with(sketch: &Sketch, fqbn: &str, cache: &Path, supply: Supply) -> Result<Build, Error> {
    let _kept_from_clearing = hold_cache(cache);
    let store = Store::new(cache, supply.network, supply.listener);
    let wishes = Wishes::gather(&sketch.folder, &supply.surroundings, fqbn, supply.pins, &supply.choices, &store)?;
    let installation = Installation { store, wishes, ..Installation::of_user() };
    builder::build(sketch, &installation.wishes.fqbn, cache, &installation)
}

/// How a build gets its platform and libraries.
pub struct Supply<'a> {
    /// The board's platform, and any other that it may borrow from.
    pub pins: &'a [Pin<'a>],
    pub choices: Choices,
    pub surroundings: Surroundings,
    pub network: Network,
    pub listener: Option<Sender<Event>>,
}

impl Supply<'_> {
    fn offline() -> Supply<'static> {
        let network = Network { offline: true, ..Network::default() };
        Supply {
            pins: &[],
            choices: Choices::default(),
            surroundings: Surroundings::default(),
            network,
            listener: None,
        }
    }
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
    /// An option, `libraries.txt` or `sketch.yaml` is wrong.
    Mistake(mokxi_project::Diagnostic),
    /// Something could not be downloaded, or is missing offline.
    Download(mokxi_project::Diagnostic),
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
            Error::Mistake(diagnostic) | Error::Download(diagnostic) => f.write_str(&diagnostic.message),
        }
    }
}

impl std::error::Error for Error {}
