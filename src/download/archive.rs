//! The formats of archives, told by their first bytes: names often lie.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;
use tar::EntryType;
use zip::ZipArchive;

use crate::Error;
use crate::destination::Destination;

pub const MOST_UNPACKED_BYTES: u64 = 8 << 30;
const LONGEST_LINK: u64 = 4096;

/// Unpacks a zip or tar file, the latter in any form that [`decompressed`] reads, into a new or empty folder. After
/// an error the folder may hold a part. The message does not name the archive.
pub fn unpack(archive: impl Read + Seek, folder: &Path, most_bytes: u64) -> Result<(), Error> {
    let work = || {
        let mut archive = BufReader::new(archive);
        let mut destination = Destination::new(folder, most_bytes)?;
        if archive.fill_buf()?.starts_with(b"PK") {
            unzip(archive, &mut destination)?;
        } else {
            // The limit here is for what is no file's content, such as endless headers.
            untar(decompressed(archive)?.take(most_bytes.saturating_mul(2)), &mut destination)?;
        }
        destination.finish()
    };
    work().map_err(|error| Error::new(format!("cannot unpack the archive: {error}")))
}

/// Undoes gzip, bzip2, xz or Zstandard. Anything else passes through.
pub fn decompressed<'a>(mut input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match input.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
        [b'B', b'Z', b'h', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Box::new(lzma_rust2::XzReader::new(input, true)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(StreamingDecoder::new(input).map_err(io::Error::other)?),
        _ => Box::new(input),
    })
}

fn unzip(archive: impl Read + Seek, destination: &mut Destination) -> io::Result<()> {
    let mut archive = ZipArchive::new(archive)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        // Some Windows programs write backslashes.
        let name = entry.name()?.replace('\\', "/");
        if name.ends_with('/') {
            destination.folder(name.as_ref())?;
        } else if entry.is_symlink() {
            destination.symbolic_link(name.as_ref(), io::read_to_string(entry.take(LONGEST_LINK))?.as_ref())?;
        } else {
            destination.file(name.as_ref(), entry.size(), entry.unix_mode().unwrap_or(0), &mut entry)?;
        }
    }
    Ok(())
}

fn untar(archive: impl Read, destination: &mut Destination) -> io::Result<()> {
    let mut archive = tar::Archive::new(archive);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        match entry.header().entry_type() {
            EntryType::Directory => destination.folder(&name)?,
            // The oldest format marks a folder only by its name.
            EntryType::Regular if entry.path_bytes().ends_with(b"/") => destination.folder(&name)?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                destination.file(&name, entry.size(), entry.header().mode()?, &mut entry)?;
            }
            EntryType::Symlink => destination.symbolic_link(&name, &target)?,
            EntryType::Link => destination.hard_link(&name, &target)?,
            // Devices, pipes and notes about the archive.
            _ => {}
        }
    }
    // The compression's own checksum comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
}
