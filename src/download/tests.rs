use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use tar::{EntryType, Header};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::{MOST_UNPACKED_BYTES, unpack};

/// A name, a kind, and the content or the link's target.
type Entry<'a> = (&'a str, EntryType, &'a str);

/// Fills in the headers by hand, as the library would refuse a bad name.
fn tar(entries: &[Entry]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, kind, text) in entries {
        let (content, target) = if kind.is_file() { (text, "") } else { ("", text) };
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o4755);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(entries: &[Entry]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    for &(name, kind, text) in entries {
        if kind.is_file() {
            archive.start_file(name, options).unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        } else {
            archive.add_symlink(name, text, options).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

/// Unpacks into `a/b/in` of a new folder that also holds `a/b/out`.
fn unpacked(archive: &[u8], most_bytes: u64) -> (TempDir, Result<(), String>) {
    let root = TempDir::new().unwrap();
    fs::create_dir_all(root.path().join("a/b")).unwrap();
    fs::write(root.path().join("a/b/out"), "outside").unwrap();
    let result = unpack(Cursor::new(archive), &root.path().join("a/b/in"), most_bytes);
    (root, result.map_err(|error| error.message))
}

#[cfg(unix)]
#[test]
fn every_format_keeps_modes_and_inner_links_and_notices_a_cut() {
    use std::os::unix::fs::PermissionsExt;

    let entries = [("t/bin/cc", EntryType::Regular, "program"), ("t/lib/cc", EntryType::Symlink, "../lib/../bin/cc")];
    let plain = tar(&[&entries[..], &[("t/bin/c++", EntryType::Link, "t/bin/cc")]].concat());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&plain).unwrap();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(&plain).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&plain[..], ruzstd::encoding::CompressionLevel::Fastest);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &plain).unwrap();
    let xz = std::process::Command::new("xz").arg("-c").arg(file.path()).output().unwrap().stdout;

    for archive in [gzip.finish().unwrap(), bzip2.finish().unwrap(), zstd, xz, zip(&entries)] {
        let (root, result) = unpacked(&archive, MOST_UNPACKED_BYTES);
        result.unwrap();
        let link = root.path().join("a/b/in/t/lib/cc");
        assert!(link.is_symlink());
        assert_eq!(fs::read(&link).unwrap(), b"program");
        assert_eq!(fs::metadata(&link).unwrap().permissions().mode() & 0o7700, 0o700);
        assert_eq!(root.path().join("a/b/in/t/bin/c++").is_file(), !archive.starts_with(b"PK"));
        assert!(unpacked(&archive[..archive.len() / 2], MOST_UNPACKED_BYTES).1.is_err());
    }
}

#[test]
fn the_limit_is_named() {
    let entries = [("large", EntryType::Regular, &*"x".repeat(1 << 20))];
    for archive in [tar(&entries), zip(&entries)] {
        assert!(unpacked(&archive, 1 << 20).1.unwrap_err().ends_with("more than the limit of 1 MiB"));
        unpacked(&archive, 2 << 20).1.unwrap();
    }
}

fn assert_leads_inside(folder: &Path, root: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(path.canonicalize().ok().is_none_or(|real| real.starts_with(root)), "{path:?}");
        if path.is_dir() && !path.is_symlink() {
            assert_leads_inside(&path, root);
        } else {
            assert_ne!(fs::read(&path).unwrap_or_default(), b"outside");
        }
    }
}

#[test]
fn no_mix_of_names_and_links_reaches_outside() {
    const PATHS: &[&str] = &["x", "y", "x/y", "x/out", "y/x", ".", "..", "../out", "x/..", "x/../out", "x/y/../.."];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut entry = || {
            let kind = random.choice([EntryType::Regular, EntryType::Symlink, EntryType::Link, EntryType::Directory]);
            (PATHS[random.usize(..8)], kind.unwrap(), PATHS[random.usize(..PATHS.len())])
        };
        let entries = [entry(), entry(), entry()];
        let (root, result) = unpacked(&tar(&entries), MOST_UNPACKED_BYTES);
        accepted += usize::from(result.is_ok());
        let around = root.path().join("a/b").canonicalize().unwrap();
        assert_eq!(fs::read(around.join("out")).unwrap(), b"outside", "{entries:?}");
        assert_eq!(fs::read_dir(&around).unwrap().count(), 2, "{entries:?}");
        assert_leads_inside(&around.join("in"), &around.join("in"));
    }
    assert!(accepted > 20, "{accepted}");
}
