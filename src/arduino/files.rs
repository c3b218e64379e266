//! Reading folders and text files.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use walkdir::WalkDir;

use crate::Error;

/// The paths down to `depth` levels below a folder, sorted, without hidden ones. A missing folder has none.
pub fn list(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    // Links are followed only to descend, so that a dangling one beside a sketch does no harm.
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(depth > 1).sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(Error::cannot("read", folder)))
        .collect()
}

pub fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(list(folder, 1)?.into_iter().filter(|path| path.is_dir()).collect())
}

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    fs::read(&path).map_err(Error::cannot("read", path.as_ref()))
}

pub fn write(path: impl AsRef<Path>, contents: &[u8]) -> Result<(), Error> {
    fs::write(&path, contents).map_err(Error::cannot("write", path.as_ref()))
}

/// A file's text with `\n` line ends. Unless a byte order mark names the encoding, the bytes stay as they are, so
/// that a Latin-1 string reaches the firmware just as it does through Arduino's own tools.
pub fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    static LINE_END: LazyLock<Regex> = LazyLock::new(|| Regex::new("\r\n?").unwrap());

    let mut bytes = read(path)?;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    Ok(LINE_END.replace_all(&bytes, b"\n").into_owned())
}

/// The first of these files that a folder has, in any letter case.
pub fn named_in(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let paths = list(folder, 1).ok()?;
    // Backwards, so that lower case wins.
    names.iter().find_map(|wanted| paths.iter().rfind(|path| name(path).eq_ignore_ascii_case(wanted)).cloned())
}

/// From the working directory, if it is inside.
pub fn shortened(path: &Path) -> PathBuf {
    env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).into()
}

pub fn absolute(path: &Path) -> Result<PathBuf, Error> {
    dunce::canonicalize(path).map_err(Error::cannot("read", path))
}

/// A path as a tool's argument.
pub fn as_text(path: &Path) -> Result<String, Error> {
    path.to_str().map(String::from).ok_or("its path is not UTF-8").map_err(Error::cannot("use", path))
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

/// The folder that an environment variable names, unless it is unset or empty.
pub fn from_environment(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
