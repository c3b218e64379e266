//! The files that a result depends on, including those whose absence it depends on.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::roots::Roots;
use crate::cache::Digest;

/// Where a tool looked. The paths are portable.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Places {
    pub files: BTreeSet<String>,
    /// Each header may be in each folder. An SDK has hundreds of both, too many to list as pairs.
    pub headers: BTreeSet<String>,
    pub folders: Vec<String>,
}

/// Places, and the digest of what was there.
#[derive(Clone, Serialize, Deserialize)]
pub struct Inputs(Places, Digest);

/// The names in a folder, in lower case, since the file system may ignore case.
type Listing = Arc<Option<HashSet<String>>>;

/// Reads each file and folder once, until a hook runs.
pub struct Observer {
    roots: Roots,
    digests: Memo<Option<Digest>>,
    listings: Memo<Listing>,
    since: SystemTime,
    saw_change: AtomicBool,
}

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Memo<T> {
    /// Threads may make a value at the same time, but all get the first.
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let values = || self.0.lock().expect("nothing panics with the lock held");
        let known = values().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            values().entry(key.into()).or_insert(value).clone()
        })
    }
}

impl Observer {
    pub fn new(roots: &Roots) -> Observer {
        Observer {
            roots: roots.clone(),
            digests: Memo::default(),
            listings: Memo::default(),
            since: SystemTime::now(),
            saw_change: AtomicBool::new(false),
        }
    }

    /// Call after a hook, which may have written anywhere.
    pub fn forget(&mut self) {
        *self = Observer { saw_change: self.saw_change().into(), ..Observer::new(&self.roots) };
    }

    /// `None` where there is no file.
    pub fn digest(&self, path: &str) -> Option<Digest> {
        let read = || Some(Digest::of_bytes(&fs::read(path).ok()?));
        // The build itself adds files to its folder.
        if self.roots.is_in_build_folder(path) { read() } else { self.digests.get(path, read) }
    }

    pub fn observe(&self, places: Places) -> Inputs {
        let state = self.state(&places);
        Inputs(places, state)
    }

    /// Whether a cached result with these inputs holds for this build.
    pub fn matches(&self, Inputs(places, state): &Inputs) -> bool {
        self.state(places) == *state
    }

    /// Call when a tool that read these inputs has ended, to learn whether one was saved while it ran.
    pub fn recheck(&self, inputs: &Inputs) {
        let period = self.since..=SystemTime::now();
        let was_saved = |path: String| {
            let modified = fs::metadata(&path).and_then(|metadata| metadata.modified());
            !self.roots.is_in_build_folder(&path) && modified.is_ok_and(|time| period.contains(&time))
        };
        let changed = inputs.0.files.iter().map(|path| self.roots.present(path)).any(was_saved)
            || !Observer::new(&self.roots).matches(inputs);
        self.saw_change.fetch_or(changed, Ordering::SeqCst);
    }

    pub fn saw_change(&self) -> bool {
        self.saw_change.load(Ordering::SeqCst)
    }

    fn state(&self, places: &Places) -> Digest {
        let contents: Vec<_> = places.files.iter().map(|path| self.digest(&self.roots.present(path))).collect();
        let first_names: Vec<_> = places.headers.iter().map(|header| first_name(header)).collect();
        let headers_in = |folder: &String| -> Vec<&String> {
            let folder = self.roots.present(folder);
            let listing = self.listings.get(&folder, || Arc::new(list(&folder)));
            let may_exist = |name: &Option<String>| {
                Option::zip(name.as_ref(), listing.as_ref().as_ref()).is_none_or(|(name, names)| names.contains(name))
            };
            let candidates = places.headers.iter().zip(&first_names).filter(|(_, name)| may_exist(name));
            candidates.map(|(header, _)| header).filter(|header| Path::new(&folder).join(header).is_file()).collect()
        };
        Digest::of(&(contents, places.folders.iter().map(headers_in).collect::<Vec<_>>()))
    }
}

fn list(folder: &str) -> Option<HashSet<String>> {
    let entries = fs::read_dir(folder).ok()?;
    entries.map(|entry| Some(entry.ok()?.file_name().to_string_lossy().to_ascii_lowercase())).collect()
}

/// What a folder's listing must have if the header is in that folder. `None` if a listing cannot tell.
fn first_name(header: &str) -> Option<String> {
    match Path::new(header).components().next()? {
        std::path::Component::Normal(name) if name.is_ascii() => Some(name.to_str()?.to_ascii_lowercase()),
        _ => None,
    }
}
