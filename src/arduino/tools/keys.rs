//! Names a run of a tool in the cache, in a way that neither dates nor the places of the roots affect.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::command::Command;
use super::{Tools, response_file};
use crate::Error;
use crate::cache::Digest;

/// Raise the number when an entry's layout, or the way that it is made, changes. Older entries then age out.
const LAYOUT: u32 = 3;

/// Response files may name each other in a circle, which the compiler will report.
const DEEPEST_RESPONSE_FILE: usize = 4;

impl Tools {
    /// Covers the program, its arguments and input, and the files that the arguments name.
    pub(super) fn key(&self, command: &Command) -> Digest {
        let mut words = Vec::new();
        self.read_arguments(&command.arguments, &command.working_folder, 0, &mut words);
        let program = command.program.to_string_lossy();
        let places = [&program, &command.working_folder.to_string_lossy()].map(|place| self.roots.portable(place));
        let input = Digest::of_bytes(&self.roots.portable_tabs(&command.input));
        Digest::of(&(LAYOUT, self.program_digest(&program), self.compiler_stages, places, words, input))
    }

    fn read_arguments(
        &self,
        arguments: &[String],
        working_folder: &Path,
        depth: usize,
        words: &mut Vec<(String, Vec<Option<Digest>>)>,
    ) {
        for argument in arguments {
            let response_file = argument.strip_prefix('@').filter(|_| depth < DEEPEST_RESPONSE_FILE);
            // Its text may hold paths, which a digest would not make portable.
            if let Some(text) = response_file.and_then(|path| fs::read_to_string(working_folder.join(path)).ok()) {
                self.read_arguments(&response_file::split(&text), working_folder, depth + 1, words);
                continue;
            }
            // A path may hold the separators itself.
            let parts = argument.split([',', '=']).chain(argument.contains([',', '=']).then_some(argument.as_str()));
            let paths = parts.map(|part| part.trim_start_matches('@').trim_start_matches("-T"));
            let named_files = paths.filter(|path| Path::new(path).is_absolute()).map(|path| self.observer.digest(path));
            words.push((self.roots.portable(argument), named_files.filter(Option::is_some).collect()));
        }
    }

    /// Programs are too large to read on every run, so their digests are kept for as long as size and date stay.
    fn program_digest(&self, path: &str) -> Option<Digest> {
        self.programs.get(path, || {
            let metadata = fs::metadata(path).ok()?;
            // An earlier date cannot be stored.
            let stamp = (metadata.len(), metadata.modified().ok()?.max(SystemTime::UNIX_EPOCH));
            let key = Digest::of(&(LAYOUT, path));
            if let Some((_, digest)) = self.cache.get::<((u64, SystemTime), Digest)>(key).filter(|kept| kept.0 == stamp)
            {
                return Some(digest);
            }
            let digest = Digest::of_bytes(&fs::read(path).ok()?);
            // A cache that can only be read still serves an unchanged sketch.
            self.cache.put(key, &(stamp, digest)).ok();
            Some(digest)
        })
    }

    pub(super) fn identify_compiler_stages(&self) -> Result<Digest, Error> {
        let compiler = Command { arguments: Vec::new(), ..self.command("recipe.cpp.o.pattern", &[])? };
        let key = self.key(&compiler);
        let stages: Vec<String> = match self.cache.get(key) {
            Some(stages) => stages,
            None => {
                let find = |stage| {
                    let output =
                        self.start_compiler(&compiler.clone().with(&[&format!("-print-prog-name={stage}")]))?;
                    Ok(self.roots.portable(String::from_utf8_lossy(&output.stdout).trim()))
                };
                let stages = ["cc1", "cc1plus", "lto1", "as", "ld"].into_iter().map(find).collect::<Result<_, _>>()?;
                self.cache.put(key, &stages)?;
                stages
            }
        };
        let digest = |stage: &String| self.program_digest(which::which(self.roots.present(stage)).ok()?.to_str()?);
        Ok(Digest::of(&stages.iter().map(digest).collect::<Vec<_>>()))
    }
}
