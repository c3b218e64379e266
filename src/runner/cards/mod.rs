//! The files behind SD cards: which are loaded onto which card, and where a card is written when the tests are over.

mod read;
mod write;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mokxi_parts::storage::Disk;
use mokxi_project::{CardConfig, Diagnostic, NamedFile, Project};
use mokxi_sim::Bench;

use crate::request::identity;
use crate::{Progress, Tell};

const USUAL_FOLDER: &str = "sdcard";

/// What the command line says. It wins over the project.
#[derive(Default)]
pub struct CardOptions {
    /// Each is `PATH` or `PART=PATH`, and so are `outputs`.
    pub sources: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    pub bytes: Option<u64>,
    pub writes_back: bool,
    /// Loads nothing that the project names or holds.
    pub starts_empty: bool,
}

/// A card of the diagram, and its files.
#[derive(Default)]
pub struct Card {
    part: String,
    source: Option<NamedFile>,
    bytes: Option<u64>,
    destination: Option<PathBuf>,
    /// Its source is a temporary folder, whose name would tell nobody anything.
    is_download: bool,
}

/// `download` has the files of a project from a link.
pub fn choose(
    options: &CardOptions,
    project: &Project,
    download: Option<&Path>,
    bench: &Bench,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<Vec<Card>, Diagnostic> {
    let parts = bench.cards();
    let mut configs = asked_for(options, project)?;
    if parts.is_empty() {
        if !configs.is_empty() || !options.outputs.is_empty() {
            warn(Diagnostic::new("the diagram has no SD card, so none is loaded or written"));
        }
        return Ok(Vec::new());
    }
    let usual = project.folder.join(USUAL_FOLDER);
    let unasked = download.or((!project.stands_alone && usual.is_dir()).then_some(&usual));
    let is_download = configs.is_empty() && download.is_some();
    if configs.is_empty() && !options.starts_empty {
        let source = unasked.map(|path| NamedFile { path: path.into(), place: None });
        configs.push(CardConfig { source, ..CardConfig::default() });
    }

    let mut cards: Vec<_> =
        parts.iter().map(|&part| Card { part: part.into(), bytes: options.bytes, ..Card::default() }).collect();
    let mut usual_card = None;
    configs.sort_by_key(|config| config.part.is_none());
    for CardConfig { part, source, bytes, writes_back } in configs {
        let place = source.as_ref().and_then(|source| source.place.as_ref());
        let index = match &part {
            Some(part) => Some(find(part, &parts).map_err(|unknown| unknown.at(place))?),
            None => cards.iter().position(|card| card.source.is_none()).filter(|_| usual_card.is_none()),
        };
        let Some(card) = index.map(|index| &mut cards[index]).filter(|card| card.source.is_none()) else {
            return Err(Diagnostic::new("two sources are given for one SD card")
                .at(place)
                .help("give each its card, with `--sdcard PART=PATH` or `part` in `[[sdcard]]`"));
        };
        usual_card = usual_card.or(index.filter(|_| part.is_none()));
        let writes_back = (writes_back || options.writes_back) && !is_download;
        card.destination = source.as_ref().filter(|_| writes_back).map(|source| source.path.clone());
        (card.source, card.bytes, card.is_download) = (source, card.bytes.or(bytes), is_download);
    }
    let usual_card = usual_card.or_else(|| cards.iter().position(|card| card.source.is_some())).unwrap_or(0);
    for (part, path) in options.outputs.iter().map(|output| split(output)) {
        let index = part.map_or(Ok(usual_card), |part| find(&part, &parts))?;
        cards[index].destination = Some(path);
    }

    let mut destinations = HashSet::new();
    if let Some(twice) = cards.iter().flat_map(|card| &card.destination).find(|it| !destinations.insert(identity(it))) {
        return Err(Diagnostic::new(format!("two SD cards would be written to {}", twice.display())));
    }
    if options.writes_back && destinations.is_empty() {
        warn(
            Diagnostic::new("the SD card is not written back, as it comes from no folder or image of yours")
                .help("name one with `--sdcard`, or a new one with `--sdcard-out`"),
        );
    }
    Ok(cards)
}

fn asked_for(options: &CardOptions, project: &Project) -> Result<Vec<CardConfig>, Diagnostic> {
    let from_option =
        |(part, path)| CardConfig { part, source: Some(NamedFile { path, place: None }), ..<_>::default() };
    let configs = match &options.sources[..] {
        _ if options.starts_empty => Vec::new(),
        [] => project.cards.clone(),
        sources => sources.iter().map(|source| split(source)).map(from_option).collect(),
    };
    match configs.iter().flat_map(|config| &config.source).find(|source| !source.path.exists()) {
        Some(NamedFile { path, place }) => {
            Err(Diagnostic::new(format!("the SD card's source {} does not exist", path.display())).at(place))
        }
        None => Ok(configs),
    }
}

/// `PART=PATH`, unless a file has that whole name.
fn split(value: &Path) -> (Option<String>, PathBuf) {
    let is_id = |id: &str| !id.is_empty() && id.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it));
    match value.to_str().and_then(|text| text.split_once('=')) {
        Some((part, path)) if is_id(part) && !path.is_empty() && !value.exists() => (Some(part.into()), path.into()),
        _ => (None, value.into()),
    }
}

fn find(part: &str, parts: &[&str]) -> Result<usize, Diagnostic> {
    parts.iter().position(|&it| it == part).ok_or_else(|| Diagnostic::unknown("SD card", part, parts))
}

/// Fills the bench's cards, and returns those that are to be written as `test` leaves them.
pub fn load(cards: &[Card], bench: &mut Bench, test: usize, tell: Tell) -> Result<Vec<WriteBack>, Diagnostic> {
    let mut write_backs = Vec::new();
    for (index, card) in cards.iter().enumerate() {
        if card.source.is_some() || card.bytes.is_some() {
            let place = card.source.as_ref().and_then(|source| source.place.as_ref());
            *bench.disk_mut(index) = read::disk(card, tell).map_err(|error| error.at(place))?;
        }
        if let Some(destination) = card.destination.clone() {
            let is_in_place =
                card.source.as_ref().is_some_and(|source| identity(&source.path) == identity(&destination));
            let original = is_in_place.then(|| bench.disk_mut(index).clone());
            write_backs.push(WriteBack {
                part: card.part.clone(),
                card: index,
                test,
                destination,
                original,
                disk: None,
            });
        }
    }
    Ok(write_backs)
}

pub struct WriteBack {
    part: String,
    /// Its index among the bench's cards.
    card: usize,
    /// The index of the test whose card it is.
    test: usize,
    destination: PathBuf,
    /// What was loaded, if it came from the destination.
    original: Option<Disk>,
    /// As that test left it.
    disk: Option<Disk>,
}

/// Each folder or image is written once, from the last test that would write it.
pub struct WriteBacks {
    pending: Vec<WriteBack>,
    tests_ended: usize,
}

impl WriteBacks {
    pub fn new(mut pending: Vec<WriteBack>) -> WriteBacks {
        let mut seen = HashSet::new();
        pending.sort_by_key(|it| std::cmp::Reverse(it.test));
        pending.retain(|it| seen.insert(identity(&it.destination)));
        WriteBacks { pending, tests_ended: 0 }
    }

    /// Tests end in their order. One that did not run has no disks.
    pub fn test_ended(&mut self, disks: Vec<Disk>) {
        for write_back in self.pending.iter_mut().filter(|it| it.test == self.tests_ended) {
            write_back.disk = disks.get(write_back.card).cloned();
        }
        self.tests_ended += 1;
    }

    /// Returns what went wrong.
    pub fn finish(self, tell: Tell) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for WriteBack { part, destination, original, disk, .. } in self.pending {
            let Some(disk) = disk else { continue };
            let shown = destination.display();
            match write::disk(&disk, original.as_ref(), &destination) {
                Ok(summary) => tell(Progress::Note(format!("SD card {part} written to {shown} ({summary})"))),
                Err(error) => {
                    errors.push(Diagnostic::new(format!("cannot write the SD card {part} to {shown}: {error}")));
                }
            }
        }
        errors
    }
}

/// What version control and file managers keep in a folder. It goes neither onto a card nor off one.
fn is_clutter(name: &str) -> bool {
    let names = [".git", "git~1", ".DS_Store", "Thumbs.db", "desktop.ini"];
    names.iter().any(|clutter| clutter.eq_ignore_ascii_case(name)) || name.starts_with(write::DRAFT_PREFIX)
}

fn count_files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}
