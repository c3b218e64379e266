//! A folder of results, each named by the digest of all that went into it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::Error;
use crate::cache_folder::{BUILDS, PARTIAL, is_ours};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Digest {
        Digest(Sha256::digest(bytes).into())
    }

    pub fn of(value: &impl Serialize) -> Digest {
        Digest::of_bytes(&encode(value))
    }
}

impl From<Sha256> for Digest {
    fn from(hasher: Sha256) -> Digest {
        Digest(hasher.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("keys and entries hold only numbers, text, bytes and lists")
}

const LONGEST_UNUSED: Duration = Duration::from_hours(30 * 24);
const MOST_BYTES: u64 = 500_000_000;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: &Path) -> Cache {
        Cache::in_folder(folder.join(BUILDS))
    }

    pub fn in_folder(folder: PathBuf) -> Cache {
        Cache { folder }
    }

    /// An entry starts with the digest of its rest, so one that a power cut or a bad copy damaged is only a miss.
    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let entry = fs::read(self.path(key)).ok()?;
        self.note_use(key).ok();
        let (checksum, payload) = entry.split_first_chunk()?;
        (Digest::of_bytes(payload) == Digest(*checksum)).then(|| postcard::from_bytes(payload).ok())?
    }

    /// The date says when an entry was last used, to the day: CI saves the folder again whenever anything in it has
    /// changed. Another user's entry keeps its own.
    fn note_use(&self, key: Digest) -> io::Result<()> {
        let file = fs::File::options().write(true).open(self.path(key))?;
        let is_recent = file.metadata()?.modified()?.elapsed().is_ok_and(|age| age < Duration::from_hours(24));
        if is_recent { Ok(()) } else { file.set_modified(SystemTime::now()) }
    }

    /// An entry appears whole, by renaming, so processes can share the folder without a lock.
    pub fn put(&self, key: Digest, value: &impl Serialize) -> Result<(), Error> {
        let payload = encode(value);
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            // Unlike the default, this leaves the file readable by the other users of a shared cache.
            let mut file = tempfile::Builder::new()
                .prefix(&format!("{key}-"))
                .suffix(&format!(".{PARTIAL}"))
                .make_in(&self.folder, |path| fs::File::create_new(path))?;
            file.write_all(&Digest::of_bytes(&payload).0)?;
            file.write_all(&payload)?;
            file.persist(self.path(key))?;
            Ok(())
        };
        write().map_err(Error::cannot("write to the cache folder", &self.folder))
    }

    /// Removes the entries that have lain unused too long, then the least recently used until the rest fit. A build
    /// reads an entry whole, so this cannot harm one that runs at the same time.
    pub fn prune(&self) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(|_| is_ours(&entry.path()))?;
            Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (unused_for, size, path) in entries {
            total += size;
            if unused_for > LONGEST_UNUSED || total > MOST_BYTES {
                fs::remove_file(path).ok();
            }
        }
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(key.to_string())
    }
}
