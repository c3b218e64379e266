//! All the places where one build's libraries may come from.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use mokxi_project::Diagnostic;

use super::library_index::{AtHand, LIBRARY_INDEX, LibraryIndex, name_key};
use super::store::Archive;
use super::wishes::LibraryWish;
use super::{Event, Store, Version, well_known};
use crate::cache::Digest;
use crate::libraries::Library;
use crate::platform::{Installation, Properties};
use crate::{Error, files};

/// Each list holds the folders of libraries.
pub struct Shelves<'a> {
    store: &'a Store,
    architecture: String,
    project: Vec<PathBuf>,
    /// Those that the project lists or includes, with what they depend on.
    named: Mutex<Vec<PathBuf>>,
    sketchbook: Vec<PathBuf>,
    platforms: Vec<PathBuf>,
    /// Then a public library with the same header may be the wrong one.
    lacks_uploaded_library: bool,
    index: OnceLock<LibraryIndex>,
}

/// A library on this machine.
struct Installed {
    folder: PathBuf,
    /// By [`name_key`].
    name: String,
    version: String,
}

impl Installed {
    fn all_in<'a>(folders: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<Installed>, Error> {
        let read = |folder: &PathBuf| {
            let properties = Properties::read_optional(&folder.join("library.properties"))?;
            let name = name_key(properties.get("name").unwrap_or(&files::name(folder)));
            Ok(Installed {
                folder: folder.clone(),
                name,
                version: properties.get("version").unwrap_or_default().into(),
            })
        };
        folders.into_iter().map(read).collect()
    }

    fn is_called(&self, name: &str) -> bool {
        [&self.name, &name_key(&files::name(&self.folder))].contains(&&name_key(name))
    }

    fn fulfils(&self, wish: &LibraryWish) -> bool {
        self.is_called(&wish.name)
            && wish.version.as_ref().is_none_or(|it| Version::new(it) == Version::new(&self.version))
    }
}

impl<'a> Shelves<'a> {
    /// Gets the libraries that the project lists. `platforms` are the board's platform folder, then that of a core
    /// which it borrows.
    pub fn new(
        installation: &'a Installation,
        sketch_folder: &Path,
        platforms: &[&Path],
        architecture: &str,
    ) -> Result<Shelves<'a>, Error> {
        let wishes = &installation.wishes;
        let libraries_in = |folder: &Path| files::subfolders(&folder.join("libraries"));
        let outer = wishes.outer_folder.as_deref().map(libraries_in).transpose()?.unwrap_or_default();
        let mut shelves = Shelves {
            store: &installation.store,
            architecture: architecture.into(),
            project: [wishes.library_folders.clone(), libraries_in(sketch_folder)?, outer].concat(),
            named: Mutex::default(),
            sketchbook: libraries_in(&installation.sketchbook)?,
            platforms: platforms.iter().map(|folder| libraries_in(folder)).collect::<Result<Vec<_>, _>>()?.concat(),
            lacks_uploaded_library: false,
            index: OnceLock::new(),
        };
        for wish in &wishes.uploaded_libraries {
            if !Installed::all_in(&shelves.project)?.iter().any(|own| own.is_called(&wish.name)) {
                shelves.lacks_uploaded_library = true;
                let message = format!("the library {} was uploaded to Wokwi, and cannot be downloaded", wish.name);
                let help = format!("unpack it into `libraries/{}` beside the sketch", wish.name);
                shelves.store.tell(Event::Warning(Diagnostic::new(message).help(help).at(&wish.place)));
            }
        }
        if !wishes.libraries.is_empty() {
            shelves.stock(&wishes.libraries)?;
        }
        Ok(shelves)
    }

    /// The folders of the libraries that are no download and no platform's.
    pub fn local_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.project.iter().chain(&self.sketchbook)
    }

    /// The library for a header that the preprocessor misses.
    pub fn library_for(&self, header: &str) -> Result<Option<Library>, Error> {
        if let Some(library) = self.best_at_hand(header)? {
            let own = Library::providing(header, &self.project, &self.architecture)?;
            if let Some(own) = own.filter(|own| own.folder != library.folder) {
                let [taken, own] = [&library, &own].map(|it| files::shortened(&it.folder).display().to_string());
                let passed_over =
                    Diagnostic::new(format!("{header} is taken from {taken}, not from the project's {own}"));
                let help = "a library whose name and architectures fit better comes first";
                self.store.tell(Event::Warning(passed_over.help(help)));
            }
            return Ok(Some(library));
        }
        let Some(name) = well_known::library_with(header).filter(|_| !self.lacks_uploaded_library) else {
            return Ok(None);
        };
        // The user's choice of this library stands, even in a version that lacks the header.
        if self.at_hand()?.settled.contains(&name_key(name)) {
            return Ok(None);
        }
        let archives = self.download(&[LibraryWish { name: name.into(), version: None, place: None }])?;
        let pin = format!("{}@{}", archives[0].name, archives[0].version);
        let note =
            format!("Using {} for {header}; to keep this version, add `{pin}` to libraries.txt", titles(&archives));
        self.store.tell(Event::Note(note));
        self.best_at_hand(header)
    }

    /// A library that the project names hides the sketchbook, where another version of it may be.
    fn best_at_hand(&self, header: &str) -> Result<Option<Library>, Error> {
        let named = self.named.lock().unwrap();
        let is_named = Library::providing(header, &named, &self.architecture)?.is_some();
        let folders = [&self.project[..], if is_named { &named } else { &self.sketchbook }, &self.platforms].concat();
        Library::providing(header, &folders, &self.architecture)
    }

    fn stock(&self, wishes: &[LibraryWish]) -> Result<(), Error> {
        let project = Installed::all_in(&self.project)?;
        let elsewhere = Installed::all_in(self.sketchbook.iter().chain(&self.platforms))?;
        let mut missing = Vec::new();
        for wish in wishes {
            let mut same = wishes.iter().filter(|other| name_key(&other.name) == name_key(&wish.name));
            let version = same.find_map(|other| other.version.as_ref());
            let mistake = |message| Error::Mistake(Diagnostic::new(message).at(&wish.place));
            match (version, &wish.version) {
                (Some(_), None) => continue,
                (Some(first), Some(second)) if Version::new(first) != Version::new(second) => {
                    return Err(mistake(format!("{} is asked for in two versions, {first} and {second}", wish.name)));
                }
                _ => {}
            }
            let found = project.iter().find(|own| own.is_called(&wish.name));
            let Some(found) = found.or_else(|| elsewhere.iter().find(|library| library.fulfils(wish))) else {
                missing.push(wish.clone());
                continue;
            };
            let folder = files::shortened(&found.folder);
            let using =
                format!("{} {}", wish.name, found.version).trim_end().to_owned() + &format!(" in {}", folder.display());
            self.store.tell(match found.fulfils(wish) {
                true => Event::Note(format!("Using {using}")),
                false => Event::Warning(
                    Diagnostic::new(format!("the project's own {using} is used instead")).at(&wish.place),
                ),
            });
            self.named.lock().unwrap().push(found.folder.clone());
        }
        if !missing.is_empty() {
            self.store.tell(Event::Note(format!("Using {}", titles(&self.download(&missing)?))));
        }
        Ok(())
    }

    fn at_hand(&self) -> Result<AtHand, Error> {
        let settled = Installed::all_in(self.project.iter().chain(self.named.lock().unwrap().iter()))?;
        let installed = Installed::all_in(self.platforms.iter().chain(&self.sketchbook))?;
        Ok(AtHand {
            settled: settled.into_iter().map(|library| library.name).collect(),
            installed: installed.into_iter().map(|library| (library.name, library.version)).collect(),
        })
    }

    /// Adds the wished libraries, which come first in the result, and those that they depend on.
    fn download(&self, wishes: &[LibraryWish]) -> Result<Vec<Archive>, Error> {
        let (store, at_hand) = (self.store, self.at_hand()?);
        let asked: Vec<_> = wishes.iter().map(|wish| (&wish.name, &wish.version)).collect();
        let question = Digest::of(&("libraries", asked, &at_hand));
        let is_complete = |archives: &Vec<Archive>| archives.iter().all(|archive| store.has(archive));
        let archives = match store.answers.get(question).filter(is_complete) {
            Some(archives) => archives,
            None => {
                let names: Vec<_> = wishes.iter().map(|wish| &*wish.name).collect();
                let index = self.index(&names.join(", "))?;
                let archives = index.resolve(wishes, &at_hand, |archive| store.is_offline() && store.has(archive));
                // A header is no mistake of the user's.
                let archives =
                    archives.map_err(if wishes[0].place.is_some() { Error::Mistake } else { Error::Download })?;
                store.fetch(&archives)?;
                if !store.is_offline() {
                    store.answers.put(question, &archives)?;
                }
                archives
            }
        };
        self.named.lock().unwrap().extend(archives.iter().map(|archive| store.folder_of(archive)));
        Ok(archives)
    }

    /// Offline it is the one seen last, so that any mix of the libraries in the cache works.
    fn index(&self, wanted: &str) -> Result<&LibraryIndex, Error> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let key = Digest::of(&LIBRARY_INDEX);
        let index = if self.store.is_offline() {
            self.store.answers.get(key).ok_or_else(|| self.store.missing_offline(wanted))?
        } else {
            let index = self.store.index(LIBRARY_INDEX, wanted)?;
            self.store.answers.put(key, &index)?;
            index
        };
        Ok(self.index.get_or_init(|| index))
    }
}

fn titles(archives: &[Archive]) -> String {
    archives.iter().map(Archive::title).collect::<Vec<_>>().join(", ")
}
