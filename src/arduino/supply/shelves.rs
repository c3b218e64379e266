//! All the places where one build's libraries may come from.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::libraries::Library;
use crate::platform::Installation;

pub struct Shelves {
    locations: Vec<PathBuf>,
    architecture: String,
}

impl Shelves {
    /// `platforms` are the board's platform folder, then that of a core which it borrows.
    pub fn new(
        installation: &Installation,
        sketch_folder: &Path,
        platforms: &[&Path],
        architecture: &str,
    ) -> Result<Shelves, Error> {
        let places = [sketch_folder, &installation.sketchbook].into_iter().chain(platforms.iter().copied());
        Ok(Shelves { locations: places.map(|at| at.join("libraries")).collect(), architecture: architecture.into() })
    }

    /// The library for a header that the preprocessor misses.
    pub fn library_for(&self, header: &str) -> Result<Option<Library>, Error> {
        Library::providing(header, &self.locations, &self.architecture)
    }
}
