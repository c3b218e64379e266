//! What the board, the sketch's files and the options ask a build to use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mokxi_project::{Diagnostic, Place, Source};

use super::{Event, Store, libraries_txt, sketch_yaml};
use crate::{Error, files};

pub const ARDUINO_INDEX: &str = "https://downloads.arduino.cc/packages/package_index.json";

/// The release of a platform that is downloaded when the machine has none and nobody asks for another.
#[derive(Clone, Copy)]
pub struct Pin<'a> {
    /// `vendor:architecture`
    pub id: &'a str,
    pub version: &'a str,
    pub index_url: &'a str,
}

/// The user's options, which win over the sketch's files.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// A profile of `sketch.yaml`.
    pub profile: Option<String>,
    /// Each is `vendor:architecture@version`.
    pub platforms: Vec<String>,
    /// Each is `menu=option`, or several with commas between.
    pub board_options: Vec<String>,
}

/// What the project around a sketch adds to the sketch's own folder.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// Its `libraries.txt` and `libraries/` count after the sketch's own.
    pub project_folder: Option<PathBuf>,
    /// The list of libraries, if neither folder has one.
    pub saved_list: Option<Arc<Source>>,
    /// The sketch may be a stranger's, and has no business with the machine's other files.
    pub is_confined: bool,
}

#[derive(Clone)]
pub struct PlatformWish {
    pub id: String,
    pub version: String,
    pub index_url: String,
    /// Then no other version will do.
    pub is_asked_for: bool,
    pub place: Option<Place>,
}

#[derive(Clone)]
pub struct LibraryWish {
    pub name: String,
    /// By default the newest.
    pub version: Option<String>,
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Wishes {
    /// With its menus. Where one is named twice, the last counts.
    pub fqbn: String,
    /// Where a platform is named twice, the last counts.
    pub platforms: Vec<PlatformWish>,
    pub libraries: Vec<LibraryWish>,
    /// Libraries that the sketch names by their folder.
    pub library_folders: Vec<PathBuf>,
    /// The project's folder, unless it is the sketch's.
    pub outer_folder: Option<PathBuf>,
    pub is_confined: bool,
    /// Libraries that were uploaded to Wokwi, which has no public way to get them.
    pub uploaded_libraries: Vec<LibraryWish>,
}

impl Wishes {
    pub fn gather(
        folder: &Path,
        surroundings: &Surroundings,
        fqbn: &str,
        pins: &[Pin],
        choices: &Choices,
        store: &Store,
    ) -> Result<Wishes, Error> {
        let pinned = pins.iter().map(|pin| PlatformWish {
            id: pin.id.into(),
            version: pin.version.into(),
            index_url: pin.index_url.into(),
            is_asked_for: false,
            place: None,
        });
        let project_folder = surroundings.project_folder.as_deref().map(files::absolute).transpose()?;
        let mut wishes = Wishes {
            fqbn: fqbn.into(),
            platforms: pinned.collect(),
            outer_folder: project_folder.filter(|outer| outer != folder),
            is_confined: surroundings.is_confined,
            ..Wishes::default()
        };
        let tell = |event: Event| store.tell(event);
        sketch_yaml::read(folder, choices.profile.as_deref(), &mut wishes, &tell).map_err(Error::Mistake)?;
        libraries_txt::read(folder, surroundings.saved_list.as_ref(), &mut wishes).map_err(Error::Mistake)?;
        for choice in &choices.platforms {
            wishes.choose_platform(choice).map_err(Error::Mistake)?;
        }
        choices.board_options.iter().for_each(|options| wishes.choose_menus(options));
        Ok(wishes)
    }

    pub fn platform(&self, id: &str) -> Option<&PlatformWish> {
        self.platforms.iter().rfind(|wish| wish.id == id)
    }

    pub(super) fn indexes_of(&self, vendor: &str) -> impl Iterator<Item = &str> {
        let is_vendors = move |wish: &&PlatformWish| wish.id.split(':').next() == Some(vendor);
        self.platforms.iter().rev().filter(is_vendors).map(|wish| &*wish.index_url)
    }

    pub(super) fn choose_menus(&mut self, options: &str) {
        let (board, chosen) = split_menus(&self.fqbn);
        let mut all: Vec<_> = chosen.split(',').filter(|option| !option.is_empty()).collect();
        for option in options.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            all.retain(|earlier| earlier.split('=').next() != option.split('=').next());
            all.push(option);
        }
        self.fqbn = if all.is_empty() { board.into() } else { format!("{board}:{}", all.join(",")) };
    }

    fn choose_platform(&mut self, choice: &str) -> Result<(), Diagnostic> {
        let (id, version) =
            choice.trim().split_once('@').filter(|(_, version)| !version.is_empty()).ok_or_else(|| {
                Diagnostic::new(format!("`{choice}` is not a platform with a version, such as arduino:avr@1.8.6"))
            })?;
        let ids: Vec<_> = self.platforms.iter().map(|wish| &wish.id).collect();
        let known = self.platform(id).ok_or_else(|| Diagnostic::unknown("platform", id, &ids))?.clone();
        self.platforms.push(PlatformWish { version: version.into(), is_asked_for: true, place: None, ..known });
        Ok(())
    }
}

/// `vendor:architecture:board`, and the menus that follow it.
pub(super) fn split_menus(fqbn: &str) -> (&str, &str) {
    fqbn.match_indices(':').nth(2).map_or((fqbn, ""), |(at, _)| (&fqbn[..at], &fqbn[at + 1..]))
}
