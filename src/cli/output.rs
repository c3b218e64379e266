//! Opens report files, but never over the user's own: `--junit $EMPTY test.yaml` is an easy slip.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// How the names of sources, scenarios, project files and builds end.
const INPUT_ENDINGS: &[&str] = &[
    ".yaml",
    ".yml",
    ".toml",
    ".ino",
    ".pde",
    ".c",
    ".cpp",
    ".h",
    ".hpp",
    ".vlx",
    ".elf",
    ".hex",
    ".uf2",
    ".mokxi.json",
    "diagram.json",
    "libraries.txt",
];

/// `in_use` are the other files that the run was told to read or write.
pub fn create(path: &Path, in_use: &[PathBuf]) -> io::Result<File> {
    let name = path.to_string_lossy().to_lowercase();
    let is_input = || {
        INPUT_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || in_use.iter().any(|other| same_file::is_same_file(path, other).unwrap_or(false))
    };
    if path.is_file() && is_input() {
        return Err(io::Error::other("it is not a report, and would be lost"));
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create(path)
}
