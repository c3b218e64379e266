//! From source files to object files and archives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::scan::Scan;
use super::{Tools, in_order};
use crate::cache::Digest;
use crate::source::Tabs;
use crate::{Error, files};

/// Debian's avr-gcc takes `-g` to mean stabs, from which no lines can be read, and some platforms leave out `-g`. The
/// code is the same either way.
pub const DEBUG_FORMAT: &str = "-gdwarf-2";

/// The AVR core uses `DECIMAL_DIG`, which GCC 5's `float.h` gives only to C. Later versions of that header replace
/// this with the same definition.
const CORE_FLAG: &str = "-DDECIMAL_DIG=__DECIMAL_DIG__";

/// A file to compile.
#[derive(Clone)]
pub struct Unit {
    pub path: PathBuf,
    /// From the build folder, laid out as Arduino's tools do, since hooks look there.
    pub object: PathBuf,
    pub role: Role,
}

#[derive(Clone)]
pub enum Role {
    /// The joined tabs, which have no file. They are compiled as if they were at the unit's path.
    Tabs(Arc<Tabs>),
    Sketch,
    Library {
        /// Searched for this library's headers only.
        utility_folder: Option<PathBuf>,
    },
    Core,
}

/// A run of the compiler that makes one file, and is skipped if the cache has that.
pub(super) struct Job {
    pub command: Command,
    pub output: String,
    pub scan: Scan,
    /// `None` if it must run every time.
    pub key: Option<Digest>,
}

/// An object file or archive in the cache.
#[derive(Serialize, Deserialize)]
struct Compiled {
    #[serde(with = "serde_bytes")]
    contents: Vec<u8>,
    /// Each source's name in the debug information, with its portable path.
    sources: Vec<(String, String)>,
}

fn recipe_for(source: &Path) -> Option<&'static str> {
    match files::extension(source) {
        "c" => Some("recipe.c.o.pattern"),
        "cpp" | "cc" | "cxx" => Some("recipe.cpp.o.pattern"),
        "S" => Some("recipe.S.o.pattern"),
        _ => None,
    }
}

pub fn sources_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    Ok(files::list(folder, depth)?.into_iter().filter(|path| recipe_for(path).is_some() && !path.is_dir()).collect())
}

impl Tools {
    /// Returns the files to hand to the linker: the objects in their order, or an archive of them if one is named.
    pub fn compile(&self, units: &[Unit], includes: &[PathBuf], archive: Option<&Path>) -> Result<Vec<String>, Error> {
        let jobs = in_order(units.par_iter().map(|unit| self.plan(unit, includes)).collect())?;
        let objects: Vec<String> = jobs.iter().map(|job| job.output.clone()).collect();
        let run_all = || in_order(jobs.par_iter().map(|job| self.run_job(job)).collect());
        let Some(archive) = archive.filter(|_| !jobs.is_empty()) else { return run_all().map(|_| objects) };

        let command = self.archive_recipe("recipe.ar.pattern", archive, ("object_file", &objects))?;
        let keys: Option<Vec<Digest>> = jobs.iter().map(|job| job.key).collect();
        let path = self.output_path(archive)?;
        self.restore_or_make(keys.map(|keys| Digest::of(&(self.key(&command), keys))), &path, || {
            let mut sources = run_all()?.concat();
            sources.sort();
            sources.dedup();
            self.run_compiler(&command)?;
            Ok(sources)
        })?;
        Ok(vec![path])
    }

    pub(super) fn archive_recipe(
        &self,
        recipe: &str,
        archive: &Path,
        objects: (&str, &[String]),
    ) -> Result<Command, Error> {
        let (name, path) = (files::as_text(archive)?, self.output_path(archive)?);
        self.command(recipe, &[objects, ("archive_file", &[name]), ("archive_file_path", &[path])])
    }

    /// For the tabs, the command's input is still without prototypes.
    pub(super) fn compile_command(
        &self,
        unit: &Unit,
        includes: &[PathBuf],
        is_discovering: bool,
    ) -> Result<Command, Error> {
        let own_recipe = format!("recipe.{}.o.pattern", files::extension(&unit.path));
        let recipe = self.properties.get(&own_recipe).map(|_| own_recipe.as_str()).or(recipe_for(&unit.path));
        let utility_folder = if let Role::Library { utility_folder } = &unit.role { utility_folder } else { &None };
        let includes = includes.iter().chain(utility_folder).map(|folder| Ok(format!("-I{}", files::as_text(folder)?)));
        let includes: Vec<String> = includes.collect::<Result<_, Error>>()?;
        let source = match unit.role {
            Role::Tabs(_) => ["-x", "c++", "-"].map(String::from).into(),
            _ => vec![files::as_text(&unit.path)?],
        };
        let lists = [
            ("includes", &includes[..]),
            ("source_file", &source),
            ("object_file", &[self.output_path(&unit.object)?]),
            ("build.library_discovery_phase", &[u8::from(is_discovering).to_string()]),
        ];
        let command = self.command(recipe.expect("units are made from source files"), &lists)?.with(&[DEBUG_FORMAT]);
        // Arduino's tools copy the sketch there, and so it finds the headers that hooks put beside it.
        let generated = ["-iquote", &self.output_path("sketch")?];
        Ok(match &unit.role {
            // Standard input's neighbours are the working folder's files. So `#include "../x.h"` works in a tab with
            // nothing written beside it, and without an include path that would let its headers replace a library's.
            Role::Tabs(tabs) => {
                Command { input: tabs.joined(), working_folder: self.sketch_folder.clone(), ..command.with(&generated) }
            }
            Role::Sketch => command.with(&generated),
            Role::Library { .. } => command,
            Role::Core => command.with(&[CORE_FLAG]),
        })
    }

    fn plan(&self, unit: &Unit, includes: &[PathBuf]) -> Result<Job, Error> {
        let command = self.compile_command(unit, includes, false)?;
        self.plan_job(command, self.output_path(&unit.object)?, &unit.role)
    }

    pub(super) fn plan_job(&self, mut command: Command, output: String, role: &Role) -> Result<Job, Error> {
        let scan = self.scan(&command, &output, role)?;
        self.check_confinement(&scan, role)?;
        self.check(&scan)?;
        command.input = self.roots.present_tabs(&scan.tabs_with_prototypes);
        // Like Arduino's tools, we let the core keep the date on which it was first compiled.
        let is_reusable = !scan.reads_clock || matches!(role, Role::Core);
        let inputs = scan.inputs.as_ref().filter(|_| is_reusable);
        let key = inputs.map(|inputs| Digest::of(&(self.key(&command), inputs, &scan.pins)));
        Ok(Job { command, output, scan, key })
    }

    pub(super) fn run_job(&self, job: &Job) -> Result<Vec<(String, String)>, Error> {
        self.restore_or_make(job.key, &job.output, || {
            self.run_compiler(&job.command)?;
            job.scan.inputs.iter().for_each(|inputs| self.observer.recheck(inputs));
            let mut sources = Vec::new();
            for name in job.scan.sources.iter().map(|name| self.roots.present(name)) {
                // A relative name is recorded with the working folder, unless link-time optimisation loses that.
                let path = files::as_text(&job.command.working_folder.join(&name))?;
                let portable = self.roots.portable(&path);
                if portable != path && !self.roots.is_in_build_folder(&path) {
                    sources.extend([(name, portable.clone()), (path, portable)]);
                }
            }
            sources.dedup();
            Ok(sources)
        })
    }

    /// `make` writes the file at `path`. Both it and this function return the sources that the file names.
    fn restore_or_make(
        &self,
        key: Option<Digest>,
        path: &str,
        make: impl FnOnce() -> Result<Vec<(String, String)>, Error>,
    ) -> Result<Vec<(String, String)>, Error> {
        let compiled = match key.and_then(|key| self.cache.get::<Compiled>(key)) {
            Some(compiled) => files::write(path, &compiled.contents).map(|()| compiled)?,
            None => {
                let compiled = Compiled { sources: make()?, contents: files::read(path)? };
                key.map(|key| self.remember(key, &compiled)).transpose()?;
                compiled
            }
        };
        let mut moves = self.moves();
        compiled.sources.iter().for_each(|(name, path)| moves.add(name, self.roots.present(path)));
        Ok(compiled.sources)
    }
}
