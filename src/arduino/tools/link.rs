//! From object files to an ELF file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Tools;
use super::command::Command;
use super::compile::DEBUG_FORMAT;
use super::inputs::{Inputs, Places};
use crate::{Error, files};

#[derive(Serialize, Deserialize)]
struct Linked {
    inputs: Inputs,
    /// The ELF file, and others such as the map, each with its portable path.
    outputs: Vec<(String, ByteBuf)>,
}

impl Tools {
    /// Links `objects` in their order, and the core's archive.
    pub fn link(&self, objects: &[String], core_archive: &Path) -> Result<(), Error> {
        for recipe in self.properties.recipes("recipe.c.combine") {
            let command = self.archive_recipe(&recipe, core_archive, ("object_files", objects))?;
            if command.is_compiler() {
                self.run_linker(command)?;
            } else {
                self.run_recipe(&recipe, &command)?;
            }
        }
        let moved = self.moves().in_elf(&self.elf()?);
        moved.map_or(Ok(()), |elf| files::write(self.elf_path(), &elf))
    }

    pub fn elf(&self) -> Result<Vec<u8>, Error> {
        files::read(self.elf_path())
    }

    fn elf_path(&self) -> PathBuf {
        self.scratch.path().join(format!("{}.elf", self.project_name))
    }

    fn run_linker(&self, mut command: Command) -> Result<(), Error> {
        // First, since the linker reads a script as soon as it comes to that argument.
        command.arguments.insert(0, "-Wl,--verbose".into());
        let command = command.with(&[DEBUG_FORMAT]);
        let key = self.key(&command);
        if let Some(linked) = self.cache.get::<Linked>(key).filter(|linked| self.observer.matches(&linked.inputs)) {
            let restore = |(path, contents): &(String, ByteBuf)| files::write(self.roots.present(path), contents);
            return linked.outputs.iter().try_for_each(restore);
        }

        let list = || Ok::<_, Error>(BTreeSet::from_iter(files::list(self.scratch.path(), usize::MAX)?));
        let (before, elf_before) = (list()?, self.elf().ok());
        let log = self.run_compiler(&command)?;
        let made: BTreeSet<PathBuf> = list()?.difference(&before).filter(|path| path.is_file()).cloned().collect();
        let tried = files_tried(&log).map(|name| self.scratch.path().join(name)).filter(|path| !made.contains(path));
        let portable = |path: &Path| Ok(self.roots.portable(&files::as_text(path)?));
        let tried: BTreeSet<String> = tried.map(|path| portable(&path)).collect::<Result<_, Error>>()?;
        // Neither a linker that does not tell what it read, nor one that replaces an earlier step's file, can be followed.
        if tried.is_empty() || elf_before.is_some() {
            return Ok(());
        }
        let inputs = self.observer.observe(Places { files: tried, ..Places::default() });
        self.observer.recheck(&inputs);
        let outputs = made.iter().map(|path| Ok((portable(path)?, files::read(path)?.into())));
        self.remember(key, &Linked { inputs, outputs: outputs.collect::<Result<_, Error>>()? })
    }
}

/// The objects, libraries and scripts that GNU ld opened, or looked for in vain.
fn files_tried(log: &str) -> impl Iterator<Item = &str> {
    static TRIED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = "(?mR)^(?:attempt to open (.*) (?:succeeded|failed)|(?:opened|cannot find) script file (.*))$";
        Regex::new(pattern).unwrap()
    });

    TRIED.captures_iter(log).map(|found| found.extract::<1>().1[0])
}
