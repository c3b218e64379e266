//! From a card to a folder or an image. All is checked and written to drafts first. Drafts then replace files by
//! renaming, so that each file is either old or new whatever happens, and deleting comes last.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use mokxi_parts::storage::fat::{self, Contents, Entry, Tree};
use mokxi_parts::storage::{BLOCK_BYTES, Disk};
use tempfile::TempPath;

use super::{count_files, is_clutter};

pub const DRAFT_PREFIX: &str = ".mokxi-draft-";

/// `original` is what was loaded from `destination`. Returns what was done, in a few words.
pub fn disk(disk: &Disk, original: Option<&Disk>, destination: &Path) -> io::Result<String> {
    if original == Some(disk) {
        return Ok("no change".into());
    }
    let is_image = match original {
        Some(_) => destination.is_file(),
        None => destination.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("img")),
    };
    if !is_image {
        let before = original.map(fat::unpack).transpose()?;
        return to_folder(&sound_files(disk, before.as_ref())?, before.as_ref().map(|it| &it.tree), destination);
    }
    // An image with no file system that we know has none to protect.
    if let Some(Ok(before)) = original.map(fat::unpack) {
        sound_files(disk, Some(&before))?;
    }
    to_image(disk, destination)?;
    Ok("an image".into())
}

/// The card's files, spelt as they were before: FAT ignores letter case, and firmware often writes capitals.
fn sound_files(disk: &Disk, before: Option<&Contents>) -> io::Result<Tree> {
    let damaged = |problem: &dyn std::fmt::Display| {
        io::Error::other(format!("the card is damaged: {problem}; `--sdcard-out card.img` saves it as it is"))
    };
    let Contents { tree, lost_clusters } = fat::unpack(disk).map_err(|error| damaged(&error))?;
    let old_paths = || before.iter().flat_map(|before| before.tree.keys());
    let mut spellings: HashMap<_, _> = old_paths().map(|path| (path.to_uppercase(), path.clone())).collect();
    let mut files = Tree::new();
    for (path, entry) in tree {
        let respelt = match path.rsplit_once('/') {
            Some((folder, name)) => format!("{}/{name}", spellings[&folder.to_uppercase()]),
            None => path.clone(),
        };
        if files.insert(spellings.entry(path.to_uppercase()).or_insert(respelt).clone(), entry).is_some() {
            return Err(damaged(&format!("{path:?} is there twice")));
        }
    }
    // Deleting a file frees its clusters, and overwriting its folder does not.
    let has_lost_more = before.is_some_and(|before| lost_clusters > before.lost_clusters);
    match old_paths().find(|path| has_lost_more && !files.contains_key(*path)) {
        Some(path) => Err(damaged(&format!("{path:?} is gone, while clusters are in use that belong to no file"))),
        None => Ok(files),
    }
}

fn to_image(disk: &Disk, destination: &Path) -> io::Result<()> {
    // A link stays a link.
    let target = destination.canonicalize().unwrap_or_else(|_| destination.into());
    let draft = draft_of(&target, |file| {
        file.set_len(disk.bytes())?;
        let (mut file, mut next) = (BufWriter::new(file), 0);
        for (index, block) in disk.stored() {
            if index != next {
                file.seek(SeekFrom::Start(u64::from(index) * BLOCK_BYTES as u64))?;
            }
            file.write_all(block)?;
            next = index + 1;
        }
        file.flush()
    })?;
    put_in_place(draft, &target)
}

/// Only files in `before` can be deleted, and if it is given, no others can be replaced.
fn to_folder(after: &Tree, before: Option<&Tree>, folder: &Path) -> io::Result<String> {
    let old = |path: &str| before.and_then(|tree| tree.get(path));
    let kept: Vec<_> = after.iter().filter(|(path, _)| !path.split('/').any(is_clutter)).collect();
    let changed: Vec<_> = kept.iter().filter(|&&(path, entry)| old(path) != Some(entry)).collect();
    let gone: Vec<_> = before.into_iter().flatten().filter(|(path, _)| !after.contains_key(*path)).collect();

    // The folders above each are checked before it, so no link is ever followed.
    let mut checked = HashSet::new();
    for &(path, entry) in changed.iter().copied().chain(&gone) {
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], &Entry::Folder));
        for (path, entry) in folders.chain([(&**path, entry)]).filter(|(path, _)| checked.insert(*path)) {
            check_place(&folder.join(path), entry, before.map(|_| old(path))).map_err(|error| about(path, error))?;
        }
    }
    let mut drafts = Vec::new();
    for (path, entry) in &changed {
        if let Entry::File(content) = entry {
            let draft = draft_of(&folder.join(path), |file| file.write_all(content));
            drafts.push((path, draft.map_err(|error| about(path, error))?));
        }
    }

    let mut summary = count_files(drafts.len());
    fs::create_dir_all(folder)?;
    for (path, _) in changed.iter().filter(|(_, entry)| **entry == Entry::Folder) {
        fs::create_dir_all(folder.join(path)).map_err(|error| about(path, error))?;
    }
    for (path, draft) in drafts {
        put_in_place(draft, &folder.join(path)).map_err(|error| about(path, error))?;
    }
    for (path, entry) in gone.iter().rev() {
        let remove = if **entry == Entry::Folder { fs::remove_dir } else { fs::remove_file };
        match remove(folder.join(path)) {
            Err(error) if ![ErrorKind::NotFound, ErrorKind::DirectoryNotEmpty].contains(&error.kind()) => {
                return Err(about(path, error));
            }
            _ => {}
        }
    }
    if let deleted @ 1.. = gone.iter().filter(|(_, entry)| **entry != Entry::Folder).count() {
        summary += &format!(", {deleted} deleted");
    }
    Ok(summary)
}

/// `loaded` is what the card got from this place, if it was loaded from this folder at all.
fn check_place(place: &Path, entry: &Entry, loaded: Option<Option<&Entry>>) -> io::Result<()> {
    if cfg!(windows) && is_windows_device(place) {
        return Err(io::Error::other("Windows keeps that name for a device"));
    }
    let found = match place.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found?,
    };
    let problem = match (entry, loaded) {
        (Entry::Folder, _) if !found.is_dir() => "something that is not a folder has that name",
        (Entry::File(_), _) if !found.is_file() => "something that is not a file has that name",
        (Entry::File(_), Some(None)) => "a file that was not on the card has that name",
        (Entry::File(_), Some(Some(loaded))) if *loaded != Entry::File(fs::read(place)?) => {
            "it has changed since it was loaded"
        }
        _ => return Ok(()),
    };
    Err(io::Error::other(problem))
}

fn is_windows_device(place: &Path) -> bool {
    let stem = place.file_prefix().unwrap_or_default().to_string_lossy().trim_end().to_uppercase();
    let port = stem.strip_suffix(char::is_numeric);
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$") || matches!(port, Some("COM" | "LPT"))
}

/// A whole file on the disk, as near to `target` as folders exist, that is deleted unless it is put in place.
fn draft_of(target: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<TempPath> {
    let permissions = target.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    let (mut file, path) = draft.into_parts();
    permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
    fill(&mut file)?;
    file.sync_all()?;
    Ok(path)
}

fn put_in_place(draft: TempPath, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    Ok(draft.persist(target)?)
}

fn about(path: &str, error: io::Error) -> io::Error {
    io::Error::other(format!("{path:?}: {error}"))
}
