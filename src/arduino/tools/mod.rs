//! Runs a platform's recipes, or takes their results from the cache.

mod command;
mod compile;
mod confinement;
mod hooks;
mod inputs;
mod keys;
mod link;
mod moves;
mod response_file;
mod roots;
mod scan;
mod size;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

pub use compile::{Role, Unit, sources_in};
use inputs::{Memo, Observer};
use moves::Moves;
use roots::Roots;
use tempfile::TempDir;

use crate::cache::{Cache, Digest};
use crate::platform::Properties;
use crate::{Error, Sketch, files};

/// The tools of one build.
pub struct Tools {
    pub properties: Properties,
    cache: Cache,
    roots: Roots,
    observer: Observer,
    /// `{build.path}`. No other build sees it, so nothing that a killed build left behind is ever read.
    scratch: TempDir,
    sketch_folder: PathBuf,
    /// If the sketch is confined, where its headers may be besides the include path.
    readable_folders: Option<Vec<PathBuf>>,
    /// The ELF file's name, without `.elf`.
    project_name: String,
    programs: Memo<Option<Digest>>,
    /// Stands for the programs that the compiler starts in turn.
    compiler_stages: Digest,
    moves: Mutex<Moves>,
    compiled: AtomicBool,
}

impl Tools {
    pub fn new(mut properties: Properties, sketch: &Sketch, cache: &Path) -> Result<Tools, Error> {
        let temporary = files::absolute(&std::env::temp_dir())?;
        let scratch = TempDir::with_prefix_in("mokxi-", &temporary).map_err(Error::cannot("write to", &temporary))?;
        fs::create_dir_all(cache).map_err(Error::cannot("write to the cache folder", cache))?;
        let roots = Roots::new(scratch.path(), &sketch.folder, &files::absolute(cache)?)?;
        let project_name = files::name(&sketch.main);
        properties.set_path("build.path", scratch.path())?;
        properties.set_path("build.project_name", project_name.as_ref())?;
        properties.set_path("build.source.path", &sketch.folder)?;
        properties.set_path("sketch_path", &sketch.folder)?;
        let mut tools = Tools {
            properties,
            cache: Cache::new(cache),
            observer: Observer::new(&roots),
            roots,
            scratch,
            sketch_folder: sketch.folder.clone(),
            readable_folders: None,
            project_name,
            programs: Memo::default(),
            compiler_stages: Digest::of_bytes(&[]),
            moves: Mutex::default(),
            compiled: AtomicBool::new(false),
        };
        tools.compiler_stages = tools.identify_compiler_stages()?;
        Ok(tools)
    }

    pub fn build_folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Whether the compiler, the archiver or the linker was started.
    pub fn compiled(&self) -> bool {
        self.compiled.load(Ordering::Relaxed)
    }

    /// The path for a file that is to be made in the build folder.
    fn output_path(&self, name: impl AsRef<Path>) -> Result<String, Error> {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(Error::cannot("write", &path))?;
        files::as_text(&path)
    }

    fn moves(&self) -> MutexGuard<'_, Moves> {
        self.moves.lock().expect("nothing panics with the lock held")
    }

    /// Caches a result, unless a file changed during this build: the result may come from its old or its new text.
    fn remember(&self, key: Digest, result: &impl serde::Serialize) -> Result<(), Error> {
        if self.observer.saw_change() { Ok(()) } else { self.cache.put(key, result) }
    }
}

impl Drop for Tools {
    /// A build that fails adds to the cache too.
    fn drop(&mut self) {
        if self.compiled() {
            self.cache.prune();
        }
    }
}

/// The results of parallel work, or its first error: by order, not by time, so that every run reports the same.
pub fn in_order<T>(results: Vec<Result<T, Error>>) -> Result<Vec<T>, Error> {
    results.into_iter().collect()
}
