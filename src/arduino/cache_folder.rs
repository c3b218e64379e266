//! The cache folder: where it is, what in it is ours, and emptying it.
//!
//! - `mokxi.lock`: shared by builds, and taken whole to empty the folder
//! - `builds-1/<digest>`: the result of running a tool
//! - `downloads-1/<digest>`: what an index said
//! - `downloads-1/pkg-<digest>/<name>/`: an unpacked archive
//! - `sketches-1/sketch-<digest>/`: a copy of a sketch that a project's file holds

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::cache::Digest;
use crate::{Error, files};

/// Raise a number when an entry's layout, or the way that it is made, changes.
pub const BUILDS: &str = "builds-1";
pub const DOWNLOADS: &str = "downloads-1";

/// Extensions beside a package's folder, and of an entry that is being written.
pub const LOCK: &str = "lock";
pub const PARTIAL: &str = "partial";
const FOLDER_LOCK: &str = "mokxi.lock";

/// `MOKXI_CACHE_DIR`, else `$XDG_CACHE_HOME/mokxi`, else `~/.cache/mokxi`.
pub fn default_cache_folder() -> PathBuf {
    files::from_environment("MOKXI_CACHE_DIR").unwrap_or_else(|| {
        // The XDG specification has a relative path ignored.
        let base = files::from_environment("XDG_CACHE_HOME").filter(|base| base.is_absolute());
        base.unwrap_or_else(|| files::home().join(".cache")).join("mokxi")
    })
}

/// Short, since Windows limits the length of a path.
pub fn package_name(digest: Digest) -> String {
    format!("pkg-{}", &digest.to_string()[..24])
}

/// Another user's lock file can still be read, which is enough. Writing comes first because NFS needs it.
pub fn open_lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let writable = File::options().read(true).append(true).create(true).open(path);
    writable.or_else(|error| File::open(path).map_err(|_| error))
}

/// Keeps the folder from being emptied until the result is dropped. A read-only folder needs no lock.
pub fn hold_cache(folder: &Path) -> Option<File> {
    open_lock(&folder.join(FOLDER_LOCK)).ok().filter(|lock| lock.lock_shared().is_ok())
}

/// For a path in a subfolder. It goes by whole names, as the user may keep other things there. We make no links.
pub fn is_ours(path: &Path) -> bool {
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"^([0-9a-f]{{64}}(-[0-9A-Za-z]+\.{PARTIAL})?|pkg-[0-9a-f]{{24}}\.{LOCK})$")).unwrap()
    });
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"^(pkg|sketch)-[0-9a-f]{{24,32}}(\.{PARTIAL})?$")).unwrap());

    let name = files::name(path);
    path.symlink_metadata()
        .is_ok_and(|it| it.is_file() && FILE.is_match(&name) || it.is_dir() && FOLDER.is_match(&name))
}

/// Those in the subfolders of other versions too.
fn our_entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    static SUBFOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(builds|downloads|sketches)-[0-9]+$").unwrap());

    let mut entries = Vec::new();
    for subfolder in files::subfolders(folder)?.iter().filter(|path| SUBFOLDER.is_match(&files::name(path))) {
        let listing = fs::read_dir(subfolder).map_err(Error::cannot("read", subfolder))?;
        entries.extend(listing.flatten().map(|entry| entry.path()).filter(|path| is_ours(path)));
    }
    Ok(entries)
}

/// The bytes that [`clear_cache`] would free.
pub fn cache_size(folder: &Path) -> Result<u64, Error> {
    let inside = our_entries(folder)?.into_iter().flat_map(WalkDir::new).flatten();
    Ok(inside.filter(|entry| entry.file_type().is_file()).filter_map(|file| Some(file.metadata().ok()?.len())).sum())
}

/// Deletes what builds and downloads put into the folder, and returns its size. If builds are using the folder, it
/// calls `waiting` and lets them finish.
pub fn clear_cache(folder: &Path, waiting: impl FnOnce()) -> Result<u64, Error> {
    if our_entries(folder)?.is_empty() {
        return Ok(0);
    }
    let take_lock = || -> io::Result<File> {
        let lock = open_lock(&folder.join(FOLDER_LOCK))?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            waiting();
        } else {
            lock.unlock()?;
        }
        lock.lock().map(|()| lock)
    };
    let _lock = take_lock().map_err(Error::cannot("lock", folder))?;
    let size = cache_size(folder)?;
    for entry in our_entries(folder)? {
        delete(&entry).map_err(Error::cannot("delete", &entry))?;
        // Fails unless that was the last thing in it.
        _ = entry.parent().map(fs::remove_dir);
    }
    Ok(size)
}

fn delete(entry: &Path) -> io::Result<()> {
    if entry.is_file() {
        return fs::remove_file(entry);
    }
    // A package loses its name first, so that a half-deleted one is not trusted.
    let partial = entry.with_extension(PARTIAL);
    if partial.exists() {
        fs::remove_dir_all(&partial)?;
    }
    if entry.exists() {
        fs::rename(entry, &partial)?;
        fs::remove_dir_all(&partial)?;
    }
    Ok(())
}

pub fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}
