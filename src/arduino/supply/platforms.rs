//! Downloads platforms and their tools.

use std::collections::HashMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mokxi_project::Diagnostic;

use super::package_index::{PackageIndex, PlatformRelease, ToolName};
use super::store::Archive;
use super::wishes::{ARDUINO_INDEX, PlatformWish};
use super::{Store, Version, Wishes};
use crate::Error;
use crate::cache::Digest;

/// What one build has learnt from the package indexes.
#[derive(Default)]
pub struct Platforms {
    indexes: Mutex<HashMap<String, Arc<PackageIndex>>>,
    /// By folder, each with the address of its index.
    downloaded: Mutex<HashMap<PathBuf, (String, PlatformRelease)>>,
}

impl Platforms {
    pub fn download(&self, wish: &PlatformWish, store: &Store) -> Result<PathBuf, Error> {
        let question = Digest::of(&("platform", &wish.index_url, &wish.id, &wish.version));
        let release = match store.answers.get(question).filter(|known: &PlatformRelease| store.has(&known.archive)) {
            Some(release) => release,
            None => {
                let release = self.look_up(wish, store)?;
                store.fetch([&release.archive])?;
                store.answers.put(question, &release)?;
                release
            }
        };
        let folder = store.folder_of(&release.archive);
        self.downloaded.lock().unwrap().insert(folder.clone(), (wish.index_url.clone(), release));
        Ok(folder)
    }

    fn look_up(&self, wish: &PlatformWish, store: &Store) -> Result<PlatformRelease, Error> {
        let releases = self.index(&wish.index_url, &format!("{} {}", wish.id, wish.version), store)?.platform(&wish.id);
        let is_wanted =
            |release: &&PlatformRelease| Version::new(&release.archive.version) == Version::new(&wish.version);
        releases.iter().find(is_wanted).cloned().ok_or_else(|| {
            let versions: Vec<_> = releases.iter().map(|release| &*release.archive.version).collect();
            let help = match versions[..] {
                [] => "it does not have that platform at all".into(),
                _ => format!("it has {}", versions.join(", ")),
            };
            let lacking = Diagnostic::new(format!("the index has no {} {}", wish.id, wish.version)).help(help);
            if wish.is_asked_for { Error::Mistake(lacking.at(&wish.place)) } else { Error::Download(lacking) }
        })
    }

    pub fn is_downloaded(&self, platform: &Path) -> bool {
        self.downloaded.lock().unwrap().contains_key(platform)
    }

    /// The tools that the platform in a folder was released with, where that is known.
    pub fn tools_of(&self, platform: &Path) -> Vec<ToolName> {
        let downloaded = self.downloaded.lock().unwrap().get(platform).map(|(_, release)| release.tools.clone());
        // The Boards Manager leaves the platform's part of the index there.
        let installed =
            || serde_json::from_slice::<PackageIndex>(&fs::read(platform.join("installed.json")).ok()?).ok();
        downloaded.or_else(|| Some(installed()?.tools_of_every_platform())).unwrap_or_default()
    }

    /// Gets tools of a platform that [`Platforms::download`] gave, and returns their folders.
    pub fn download_tools(
        &self,
        platform: &Path,
        tools: &[&ToolName],
        wishes: &Wishes,
        store: &Store,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut archives = Vec::new();
        for tool in tools {
            let own_index = self.downloaded.lock().unwrap()[platform].0.clone();
            let question = Digest::of(&("tool", &own_index, tool, OS, ARCH));
            archives.push(match store.answers.get(question).filter(|known| store.has(known)) {
                Some(archive) => archive,
                None => {
                    let indexes = [&*own_index].into_iter().chain(wishes.indexes_of(&tool.packager));
                    let archive = self.look_up_tool(tool, indexes.chain([ARDUINO_INDEX]), store)?;
                    store.answers.put(question, &archive)?;
                    archive
                }
            });
        }
        store.fetch(&archives)?;
        Ok(archives.iter().map(|archive| store.folder_of(archive)).collect())
    }

    fn look_up_tool<'a>(
        &self,
        tool: &ToolName,
        indexes: impl Iterator<Item = &'a str>,
        store: &Store,
    ) -> Result<Archive, Error> {
        let title = format!("{}:{} {}", tool.packager, tool.name, tool.version);
        let lacking = |what: String| Error::Download(Diagnostic::new(what));
        for url in indexes {
            if let Some(build) = self.index(url, &title, store)?.tool(tool, OS, ARCH) {
                return build.ok_or_else(|| lacking(format!("the tool {title} has no build for {OS} on {ARCH}")));
            }
        }
        Err(lacking(format!("the platform needs the tool {title}, which neither its index nor Arduino's has")))
    }

    fn index(&self, url: &str, wanted: &str, store: &Store) -> Result<Arc<PackageIndex>, Error> {
        let mut indexes = self.indexes.lock().unwrap();
        if !indexes.contains_key(url) {
            indexes.insert(url.into(), Arc::new(store.index(url, wanted)?));
        }
        Ok(indexes[url].clone())
    }
}
