//! Downloaded archives, unpacked in the cache folder.
//!
//! A folder is named after its archive's checksum and appears whole, by renaming, so one that exists can be trusted.
//! Nothing here records where the cache folder is.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{env, thread};

use mokxi_download::{MOST_UNPACKED_BYTES, Network, Url, decompressed, is_tamper_proof, unpack, without_password};
use mokxi_project::Diagnostic;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::cache::{Cache, Digest};
use crate::{Error, cache_folder, files};

const MIRROR_VARIABLE: &str = "MOKXI_ARDUINO_MIRROR";
const MOST_INDEX_BYTES: u64 = 512 << 20;
const MOST_AT_ONCE: usize = 6;
const LOCK_CHECK: Duration = Duration::from_millis(50);

/// What a build tells while it runs.
pub enum Event {
    Note(String),
    Warning(Diagnostic),
    /// Counts all the archives that are being downloaded together.
    Downloaded {
        bytes: u64,
        total: u64,
    },
}

/// One download, as an index describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Archive {
    pub name: String,
    pub version: String,
    pub url: String,
    pub checksum: String,
    pub size: u64,
}

impl Archive {
    pub fn title(&self) -> String {
        format!("{} {}", self.name, self.version)
    }

    /// An index may also give MD5 or SHA-1, which can be forged.
    fn sha256(&self) -> Option<String> {
        let checksum = self.checksum.to_lowercase();
        let (algorithm, digits) = checksum.split_once(':')?;
        ["sha-256", "sha256"].contains(&algorithm.trim()).then(|| digits.trim().into())
    }
}

pub struct Store {
    folder: PathBuf,
    /// What the indexes said of each thing in the folder, so that they need not be read again.
    pub answers: Cache,
    network: Network,
    listener: Option<Sender<Event>>,
}

impl Store {
    pub fn new(cache: &Path, network: Network, listener: Option<Sender<Event>>) -> Store {
        // Tools run in other working directories.
        let cache = files::absolute(cache).or_else(|_| std::path::absolute(cache)).unwrap_or(cache.into());
        let folder = cache.join(cache_folder::DOWNLOADS);
        Store { answers: Cache::in_folder(folder.clone()), folder, network, listener }
    }

    pub fn is_offline(&self) -> bool {
        self.network.offline
    }

    pub fn tell(&self, event: Event) {
        _ = self.listener.as_ref().map(|listener| listener.send(event));
    }

    pub fn folder_of(&self, archive: &Archive) -> PathBuf {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let name = cache_folder::package_name(Digest::of(&(archive.sha256(), &archive.name)));
        self.folder.join(name).join(archive.name.chars().map(plain).take(64).collect::<String>())
    }

    pub fn has(&self, archive: &Archive) -> bool {
        self.folder_of(archive).is_dir()
    }

    pub fn missing_offline(&self, what: &str) -> Error {
        let message = format!("{what} is not in {}, and this run is offline", self.folder.display());
        Error::Download(Diagnostic::new(message).help("run once with the network, and keep that cache folder"))
    }

    /// Downloads an index, which may be compressed or in a tar file. `wanted` is what it is needed for.
    pub fn index<T: DeserializeOwned>(&self, url: &str, wanted: &str) -> Result<T, Error> {
        if self.is_offline() {
            return Err(self.missing_offline(wanted));
        }
        // Whoever could change an index could also change its checksums.
        let mut url = parse_url(url, "an index")?;
        if !is_tamper_proof(&url) {
            _ = url.set_scheme("https");
        }
        let url = mirrored(url)?;
        let shown = without_password(&url);
        self.tell(Event::Note(format!("Looking up {wanted} in {shown}")));
        let bytes = self.network.get(url.as_str(), MOST_INDEX_BYTES).map_err(failed)?;
        let read = || -> io::Result<T> {
            let json = json_in(&bytes)?;
            Ok(serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json))?)
        };
        read().map_err(|reason| failed(format!("{shown} is not a usable index: {reason}")))
    }

    /// Makes sure that the store has all of these.
    pub fn fetch<'a>(&self, archives: impl IntoIterator<Item = &'a Archive>) -> Result<(), Error> {
        let missing: Vec<_> = archives.into_iter().filter(|archive| !self.has(archive)).collect();
        for archive in &missing {
            if self.is_offline() {
                return Err(self.missing_offline(&archive.title()));
            }
            self.tell(Event::Note(format!(
                "Downloading {} ({})",
                archive.title(),
                cache_folder::size_in_words(archive.size)
            )));
        }
        let total = missing.iter().map(|archive| archive.size).fold(0, u64::saturating_add);
        let received: Vec<_> = missing.iter().map(|_| AtomicU64::new(0)).collect();
        let next = AtomicUsize::new(0);
        let work = || loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(archive) = missing.get(index) else { return Ok(()) };
            let progress = |bytes| {
                received[index].store(bytes, Ordering::Relaxed);
                let bytes = received.iter().map(|bytes| bytes.load(Ordering::Relaxed)).sum();
                self.tell(Event::Downloaded { bytes, total });
            };
            self.install(archive, &progress).inspect_err(|_| next.store(missing.len(), Ordering::Relaxed))?;
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..missing.len().min(MOST_AT_ONCE)).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("downloading does not panic"))
        })
    }

    fn install(&self, archive: &Archive, progress: &dyn Fn(u64)) -> Result<(), Error> {
        let folder = self.folder_of(archive);
        let package = folder.parent().expect("it is inside the store");
        let unwritable = || Error::cannot("write to the cache folder", &self.folder);
        let _only_one_job = self.lock(&package.with_extension(cache_folder::LOCK)).map_err(unwritable())?;
        if self.has(archive) {
            return Ok(());
        }
        // A job that was killed may have left it.
        let partial = package.with_extension(cache_folder::PARTIAL);
        _ = fs::remove_dir_all(&partial);
        fs::create_dir(&partial).map_err(unwritable())?;
        let result = self.download_and_unpack(archive, &partial, progress).and_then(|root| {
            // The root stays at its depth, so that its links stay inside.
            let ready = partial.join("ready");
            _ = fs::remove_dir_all(package);
            fs::create_dir(&ready)
                .and_then(|()| fs::rename(root, ready.join(files::name(&folder))))
                .and_then(|()| fs::rename(ready, package))
                .map_err(unwritable())
        });
        _ = fs::remove_dir_all(&partial);
        result
    }

    /// Returns the one folder that the archive holds.
    fn download_and_unpack(&self, archive: &Archive, into: &Path, progress: &dyn Fn(u64)) -> Result<PathBuf, Error> {
        let title = archive.title();
        let url = mirrored(parse_url(&archive.url, &title)?)?;
        let refused = |reason: &str| failed(format!("cannot use {title} from {}: {reason}", without_password(&url)));
        let expected = archive.sha256().ok_or_else(|| refused("the index gives no SHA-256 checksum for it"))?;
        let (file, unpacked) = (into.join("archive"), into.join("unpacked"));
        self.network.save(url.as_str(), &file, MOST_UNPACKED_BYTES, progress).map_err(failed)?;
        let found = sha256_of(&file).map_err(Error::cannot("read", &file))?;
        if found != expected {
            return Err(refused(&format!("its SHA-256 checksum is {found}, but the index says {expected}")));
        }
        let opened = File::open(&file).map_err(Error::cannot("read", &file))?;
        unpack(opened, &unpacked, MOST_UNPACKED_BYTES).map_err(|error| refused(&error.message))?;
        let mut roots = files::subfolders(&unpacked)?;
        roots.retain(|root| !root.ends_with("__MACOSX") && !root.is_symlink());
        let [root] = roots.try_into().map_err(|_| refused("the archive does not have one folder at its top"))?;
        Ok(root)
    }

    /// Polls, because Ctrl-C would not end a wait.
    fn lock(&self, path: &Path) -> io::Result<File> {
        let file = cache_folder::open_lock(path)?;
        while !self.network.interrupted.load(Ordering::Relaxed) {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_CHECK),
                result => return Ok(result.map(|()| file)?),
            }
        }
        Err(io::ErrorKind::Interrupted.into())
    }
}

fn failed(reason: impl ToString) -> Error {
    Error::Download(Diagnostic::new(reason.to_string()))
}

fn parse_url(url: &str, of: &str) -> Result<Url, Error> {
    let parsed = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    parsed.ok_or_else(|| failed(format!("the address of {of}, `{url}`, is not an HTTP address")))
}

/// A mirror has `https://host/path` at `<mirror>/host/path`.
fn mirrored(url: Url) -> Result<Url, Error> {
    let Some(mirror) = env::var(MIRROR_VARIABLE).ok().filter(|mirror| !mirror.is_empty()) else { return Ok(url) };
    let joined =
        format!("{}/{}{}", mirror.trim().trim_end_matches('/'), url.host_str().unwrap_or_default(), url.path());
    let mut mirrored = Url::parse(&joined).ok().filter(is_tamper_proof).ok_or_else(|| {
        Error::Setup(format!(
            "{MIRROR_VARIABLE} must be an https address, or one on this machine: over plain HTTP an index cannot \
             vouch for its checksums"
        ))
    })?;
    mirrored.set_query(url.query());
    Ok(mirrored)
}

fn json_in(download: &[u8]) -> io::Result<Vec<u8>> {
    const TAR_MAGIC_AT: usize = 257;
    let mut bytes = Vec::new();
    decompressed(download)?.take(MOST_INDEX_BYTES).read_to_end(&mut bytes)?;
    if !bytes.starts_with(b"PK") && !bytes.get(TAR_MAGIC_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) {
        return Ok(bytes);
    }
    let folder = tempfile::tempdir()?;
    unpack(Cursor::new(bytes), folder.path(), MOST_INDEX_BYTES).map_err(io::Error::other)?;
    let paths = files::list(folder.path(), 1).map_err(io::Error::other)?;
    let json = paths.iter().find(|path| files::extension(path) == "json");
    fs::read(json.ok_or_else(|| io::Error::other("it holds no JSON file"))?)
}

fn sha256_of(file: &Path) -> io::Result<String> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(file)?), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(Digest::from(hasher).to_string())
}
