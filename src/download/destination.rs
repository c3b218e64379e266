//! The folder that an archive's entries go to, and that none of them leaves.
//!
//! Symbolic links are made last, so nothing is ever written through one.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// What an entry counts for besides its content, so that there cannot be endless empty ones.
const BYTES_PER_ENTRY: u64 = 512;

pub struct Destination<'a> {
    root: &'a Path,
    most_bytes: u64,
    bytes: u64,
    /// The target of each symbolic link that is still to be made.
    links: BTreeMap<PathBuf, PathBuf>,
}

fn leads_outside(name: &Path) -> io::Error {
    io::Error::other(format!("{name:?} leads outside its folder"))
}

impl<'a> Destination<'a> {
    pub fn new(root: &'a Path, most_bytes: u64) -> io::Result<Destination<'a>> {
        fs::create_dir_all(root)?;
        if fs::read_dir(root)?.next().is_some() {
            return Err(io::Error::other(format!("{} is not empty", root.display())));
        }
        Ok(Destination { root, most_bytes, bytes: 0, links: BTreeMap::new() })
    }

    pub fn folder(&mut self, name: &Path) -> io::Result<()> {
        self.count(0)?;
        fs::create_dir_all(self.path(name)?)
    }

    /// Of the mode only the bits for running are kept: a file that cannot be read, or runs as its owner, is no use.
    pub fn file(&mut self, name: &Path, size: u64, mode: u32, content: impl Read) -> io::Result<()> {
        self.count(size)?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o666 | mode & 0o111);
        #[cfg(not(unix))]
        let _ = mode;
        let mut file = options.write(true).create_new(true).open(self.make_room(name)?)?;
        // Asking for one byte more reaches the end, where a zip entry's checksum is compared.
        if io::copy(&mut content.take(size.saturating_add(1)), &mut file)? != size {
            return Err(io::Error::other(format!("{name:?} does not have the size that it claims")));
        }
        Ok(())
    }

    pub fn hard_link(&mut self, name: &Path, original: &Path) -> io::Result<()> {
        let original = self.path(original)?;
        if let Some(target) = self.links.get(&original).cloned() {
            return self.symbolic_link(name, &target);
        }
        self.count(0)?;
        // tar writes this for a file that it was given twice.
        if original == self.path(name)? { Ok(()) } else { fs::hard_link(original, self.make_room(name)?) }
    }

    pub fn symbolic_link(&mut self, name: &Path, target: &Path) -> io::Result<()> {
        self.count(target.as_os_str().len() as u64)?;
        let path = self.make_room(name)?;
        self.links.insert(path, target.into());
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        if let Some((link, _)) = self.links.iter().find(|(link, target)| !self.stays_inside(link, target)) {
            return Err(leads_outside(link.strip_prefix(self.root).unwrap_or(link)));
        }
        self.links.iter().try_for_each(|(link, target)| make_link(link, target))
    }

    /// No link exists yet. A step up is allowed only from a real folder, since from a link it could lead anywhere.
    fn stays_inside(&self, link: &Path, target: &Path) -> bool {
        let mut place = link.to_owned();
        place.pop();
        target.components().all(|step| match step {
            Component::CurDir => true,
            Component::Normal(name) => {
                place.push(name);
                true
            }
            Component::ParentDir => place != self.root && place.is_dir() && place.pop(),
            Component::RootDir | Component::Prefix(_) => false,
        })
    }

    fn count(&mut self, size: u64) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(size).saturating_add(BYTES_PER_ENTRY);
        if self.bytes > self.most_bytes {
            let mebibytes = self.most_bytes >> 20;
            let limit = if mebibytes < 1024 { format!("{mebibytes} MiB") } else { format!("{} GiB", mebibytes >> 10) };
            return Err(io::Error::other(format!("it holds more than the limit of {limit}")));
        }
        Ok(())
    }

    fn path(&self, name: &Path) -> io::Result<PathBuf> {
        name.components().try_fold(self.root.to_owned(), |path, step| match step {
            Component::CurDir => Ok(path),
            // On Windows a colon names a drive or a stream.
            Component::Normal(part) if !(cfg!(windows) && part.as_encoded_bytes().contains(&b':')) => {
                Ok(path.join(part))
            }
            _ => Err(leads_outside(name)),
        })
    }

    /// A later entry replaces an earlier one of the same name.
    fn make_room(&mut self, name: &Path) -> io::Result<PathBuf> {
        let path = self.path(name)?;
        fs::create_dir_all(path.parent().filter(|_| path != self.root).ok_or_else(|| leads_outside(name))?)?;
        self.links.remove(&path);
        if path.exists() {
            fs::remove_file(&path)?;
        }
        Ok(path)
    }
}

#[cfg(unix)]
fn make_link(link: &Path, target: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// On Windows a symbolic link needs a privilege.
#[cfg(not(unix))]
fn make_link(link: &Path, target: &Path) -> io::Result<()> {
    fs::hard_link(link.with_file_name(target), link)
}
