//! From a folder or an image to a card.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use mokxi_parts::storage::fat::{self, DEEPEST_FOLDER, Entry, MOST_CONTENT_BYTES, Tree};
use mokxi_parts::storage::microsd::DEFAULT_BYTES;
use mokxi_parts::storage::{BLOCK_BYTES, Disk};
use mokxi_project::{Diagnostic, MOST_CARD_BYTES};

use super::{Card, count_files, is_clutter};
use crate::{Progress, Tell};

const SMALLEST_FORMATTED: u64 = 2 << 20;

pub fn disk(card: &Card, tell: Tell) -> Result<Disk, Diagnostic> {
    let Card { part, bytes, .. } = card;
    let Some(path) = card.source.as_ref().map(|source| &*source.path) else { return formatted(*bytes, &Tree::new()) };
    let (disk, what) = if path.is_dir() {
        let mut walk = Walk { tree: Tree::new(), files: 0, room: bytes.unwrap_or(DEFAULT_BYTES), read: 0, tell };
        walk.folder(path, "")?;
        (formatted(*bytes, &walk.tree)?, count_files(walk.files))
    } else {
        (image(path, *bytes).map_err(|error| unreadable(path, &error))?, "an image".into())
    };
    let origin = if card.is_download { "the link".into() } else { path.to_string_lossy() };
    tell(Progress::Note(format!("SD card {part}: {what} from {origin}")));
    Ok(disk)
}

fn formatted(bytes: Option<u64>, tree: &Tree) -> Result<Disk, Diagnostic> {
    match bytes.unwrap_or(DEFAULT_BYTES) {
        ..SMALLEST_FORMATTED => Err(Diagnostic::new("an SD card of less than 2 MB cannot be formatted")),
        bytes => fat::pack(bytes, tree).map_err(|error| too_small(&error.to_string().to_lowercase())),
    }
}

fn too_small(reason: &str) -> Diagnostic {
    Diagnostic::new(format!("the files do not fit on the SD card: {reason}"))
        .help("choose a larger card with `--sdcard-size`, or with `size` in `[[sdcard]]`")
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot load {} onto the SD card: {error}", path.display()))
}

fn image(path: &Path, bytes: Option<u64>) -> io::Result<Disk> {
    let metadata = fs::metadata(path)?;
    let (length, bytes) = (metadata.len(), bytes.unwrap_or(metadata.len()));
    let problems = [
        (!metadata.is_file(), "it is neither a file nor a folder"),
        (bytes == 0, "it is empty"),
        (length > MOST_CARD_BYTES, "it is over the limit of 32 GB"),
        (length > bytes, "it is larger than the size that is asked for"),
    ];
    if let Some((_, problem)) = problems.into_iter().find(|(is_so, _)| *is_so) {
        return Err(io::Error::other(problem));
    }
    let mut disk = Disk::zeroed(bytes.div_ceil(BLOCK_BYTES as u64) as u32);
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    for (index, start) in (0..).zip((0..length).step_by(BLOCK_BYTES)) {
        let mut block = [0; BLOCK_BYTES];
        file.read_exact(&mut block[..(length - start).min(BLOCK_BYTES as u64) as usize])?;
        disk.write(index, &block);
        if disk.stored().len() as u64 > MOST_CONTENT_BYTES / BLOCK_BYTES as u64 {
            return Err(io::Error::other("what it holds besides zeros is over the limit of 1 GB"));
        }
    }
    Ok(disk)
}

struct Walk<'a> {
    tree: Tree,
    files: usize,
    /// The card's size, and how many bytes are in the tree.
    room: u64,
    read: u64,
    tell: Tell<'a>,
}

impl Walk<'_> {
    /// Links are never followed, so nothing outside the folder is read.
    fn folder(&mut self, folder: &Path, prefix: &str) -> Result<(), Diagnostic> {
        let listed = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let mut entries = listed.map_err(|error| unreadable(folder, &error))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut taken = HashSet::new();
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let metadata = entry.metadata().map_err(|error| unreadable(&path, &error))?;
            let reason = if is_clutter(&name) {
                continue;
            } else if !metadata.is_dir() && !metadata.is_file() {
                "it is a link or a device"
            } else if !fat::is_valid_name(&name) {
                "FAT cannot hold its name"
            } else if prefix.matches('/').count() > DEEPEST_FOLDER {
                "it is too many folders deep"
            } else if !taken.insert(name.to_uppercase()) {
                "another name differs from it only in letter case"
            } else if metadata.is_dir() {
                self.tree.insert(format!("{prefix}{name}"), Entry::Folder);
                self.folder(&path, &format!("{prefix}{name}/"))?;
                continue;
            } else {
                let content = self.file(&path, metadata.len())?;
                self.tree.insert(format!("{prefix}{name}"), Entry::File(content));
                continue;
            };
            let warning = Diagnostic::new(format!("{} is left off the SD card: {reason}", path.display()));
            (self.tell)(Progress::Warning(warning));
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, length: u64) -> Result<Vec<u8>, Diagnostic> {
        (self.files, self.read) = (self.files + 1, self.read + length);
        if self.read > MOST_CONTENT_BYTES {
            return Err(unreadable(path, &io::Error::other("the files are over the limit of 1 GB")));
        } else if self.read > self.room {
            return Err(too_small(&format!("there is no room for {}", path.display())));
        }
        fs::read(path).map_err(|error| unreadable(path, &error))
    }
}
