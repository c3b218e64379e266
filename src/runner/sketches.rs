//! Which sketch is whose. A sketch in the project's folder beats the copy in its diagram: it is what people edit.

use std::path::{Path, PathBuf};

use mokxi_arduino::{Sketch, Surroundings, shortened};
use mokxi_project::{Diagnostic, EmbeddedSketch, LIBRARY_LIST, Project, Source};
use mokxi_sim::{Bench, BoardId};

use crate::compile::build_failure;
use crate::{Progress, SetupFailure, Tell};

/// The sketches in these are not the project's.
const OTHER_FOLDERS: &[&str] = &["libraries", "lib", "example", "examples", "test", "tests", "build"];

pub enum Found<'a> {
    InFolder(Sketch),
    Embedded(&'a EmbeddedSketch),
}

pub struct Sketches<'a> {
    pub project: &'a Project,
    pub bench: &'a Bench,
    /// The board of a build or sketch that does not say whose it is.
    pub main_board: BoardId,
}

impl<'a> Sketches<'a> {
    pub fn find(&self, board: BoardId, tell: Tell) -> Result<Option<Found<'a>>, SetupFailure> {
        let embedded = self.embedded(board);
        let (found, beside, which) = match embedded {
            Some(embedded) if self.project.stands_alone => {
                // A link's folder is only the working directory.
                let beside = embedded.place.as_ref().and_then(|_| self.in_folder(board).ok()?);
                (Some(Found::Embedded(embedded)), beside, "the copy is compiled: pass the folder to compile the sketch")
            }
            _ => {
                let sketch = self.in_folder(board)?;
                let found = sketch.clone().map(Found::InFolder).or(embedded.map(Found::Embedded));
                (found, sketch, "the sketch is compiled, not the copy")
            }
        };
        if let Some((sketch, copy)) = beside.zip(embedded).filter(|(sketch, copy)| differs(sketch, copy)) {
            let (main, origin) = (shortened(&sketch.main), copy.origin.display());
            let differing = format!("the sketch {} differs from its copy in {origin}", main.display());
            tell(Progress::Warning(Diagnostic::new(differing).help(which)));
        }
        Ok(found)
    }

    pub fn surroundings(&self, board: BoardId) -> Surroundings {
        let list_of = |copy: &EmbeddedSketch| {
            Some(Source::new(copy.origin.join(LIBRARY_LIST), copy.files.get(LIBRARY_LIST)?.as_str()))
        };
        Surroundings {
            project_folder: (!self.project.stands_alone).then(|| Path::new(".").join(&self.project.folder)),
            saved_list: self.embedded(board).and_then(list_of),
            is_confined: false,
        }
    }

    fn id(&self, board: BoardId) -> &'a str {
        &self.bench.boards()[board.0].id
    }

    fn boards(&self) -> impl Iterator<Item = BoardId> {
        (0..self.bench.boards().len()).map(BoardId)
    }

    fn embedded(&self, board: BoardId) -> Option<&'a EmbeddedSketch> {
        let of = |id| self.project.sketches.iter().find(|sketch| sketch.board.as_deref() == id);
        of(Some(self.id(board))).or_else(|| of(None).filter(|_| board == self.main_board))
    }

    fn in_folder(&self, board: BoardId) -> Result<Option<Sketch>, SetupFailure> {
        let top = Path::new(".").join(&self.project.folder);
        let (embedded, is_alone) = (self.embedded(board), self.bench.boards().len() == 1);
        if is_alone
            && embedded.is_none()
            && let Some(sketch) = Sketch::find(&top).map_err(build_failure)?
        {
            return Ok(Some(sketch));
        }

        let subfolders: Vec<_> = self.subfolders().into_iter().map(|folder| (self.owner(&folder), folder)).collect();
        let folders_of = |board| subfolders.iter().filter(move |(owner, _)| *owner == board).map(|(_, folder)| folder);
        let mut candidates: Vec<_> = folders_of(Some(board)).collect();
        // Renaming a Mokxi project leaves the old folder behind.
        if let Some(saved) = candidates.iter().find(|folder| embedded.is_some_and(|it| is_saved_as(folder, it))) {
            candidates = vec![saved];
        }
        if candidates.is_empty() {
            let has_top = has_tabs(&top);
            let mut unowned: Vec<_> = folders_of(None).chain(has_top.then_some(&top)).collect();
            let lacking: Vec<_> = self.boards().filter(|&board| folders_of(Some(board)).next().is_none()).collect();
            if embedded.is_none() && has_top && (board == self.main_board || lacking == [board]) {
                unowned = vec![&top];
            } else if lacking != [board] {
                // Taking the copy would pass over a sketch that may be this board's, and newer.
                return if embedded.is_some() && !unowned.is_empty() {
                    Err(self.unclear(board, &unowned))
                } else {
                    Ok(None)
                };
            }
            candidates = unowned;
        }
        match candidates[..] {
            [] => Ok(None),
            [folder] => Sketch::find(folder).map_err(build_failure),
            _ => Err(self.unclear(board, &candidates)),
        }
    }

    fn unclear(&self, board: BoardId, folders: &[&PathBuf]) -> SetupFailure {
        let (id, names) = (self.id(board), folders.iter().map(|folder| folder.display().to_string()));
        let names = names.collect::<Vec<_>>().join(", ");
        Diagnostic::new(format!("cannot tell which sketch {id} runs: there are sketches in {names}"))
            .help(format!("keep its sketch in the one folder that is called `{id}` or ends in `_{id}`"))
            .into()
    }

    /// Those with a sketch that may be some board's.
    fn subfolders(&self) -> Vec<PathBuf> {
        // Mokxi also saves the sketch that was there before any board.
        let is_in_use = self.embedded(self.main_board).is_some_and(|sketch| sketch.board.is_none());
        let has_leftover = !is_in_use && self.project.sketches.iter().any(|sketch| sketch.board.is_none());
        let is_other =
            |folder: &Path| is_for_other_things(folder) || has_leftover && lower_name(folder).ends_with("_sketch");
        let with_tabs = folders_with_tabs(&self.project.folder);
        let mut folders: Vec<_> = with_tabs.filter(|it| !is_other(it) || self.owner(it).is_some()).collect();
        folders.sort();
        folders
    }

    /// The board that a folder is named after. Of `left_uno` and `uno`, the longer id wins.
    fn owner(&self, folder: &Path) -> Option<BoardId> {
        let name = words(&folder.file_name()?.to_string_lossy());
        let saved = self.boards().find(|&board| self.embedded(board).is_some_and(|it| is_saved_as(folder, it)));
        let named = self.boards().map(|board| (board, words(self.id(board))));
        let named = named.filter(|(_, id)| !id.is_empty() && name.ends_with(id)).max_by_key(|(_, id)| id.len());
        saved.or(named.map(|(board, _)| board))
    }
}

/// The subfolders of a project that hold a sketch of its own, in no order.
pub fn sketch_folders(project: &Path) -> impl Iterator<Item = PathBuf> {
    folders_with_tabs(project).filter(|folder| !is_for_other_things(folder))
}

fn folders_with_tabs(project: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = Path::new(".").join(project).read_dir().into_iter().flatten().flatten();
    let folders = entries.map(|entry| project.join(entry.file_name()));
    folders.filter(|folder| has_tabs(folder) && !Project::is_described_in(folder))
}

fn is_for_other_things(folder: &Path) -> bool {
    let name = lower_name(folder);
    name.starts_with('.') || OTHER_FOLDERS.contains(&&*name)
}

fn lower_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn words(name: &str) -> Vec<String> {
    name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn is_saved_as(folder: &Path, sketch: &EmbeddedSketch) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    sketch.saved_as.as_ref().is_some_and(|saved| words(saved) == words(&name))
}

/// Tabs that make no one sketch count too, so that the mistake is told if the folder is chosen.
fn has_tabs(folder: &Path) -> bool {
    folder.is_dir() && folder.read_dir().is_ok() && !matches!(Sketch::find(folder), Ok(None))
}

/// The first tab is saved under its folder's name.
fn differs(sketch: &Sketch, copy: &EmbeddedSketch) -> bool {
    copy.files.iter().any(|(name, text)| {
        let path = Some(sketch.folder.join(name)).filter(|path| path.exists());
        let path = path.or_else(|| name.ends_with(".ino").then(|| sketch.main.clone()));
        path.is_some_and(|path| Source::read(&path).is_ok_and(|file| file.text().trim_end() != text.trim_end()))
    })
}
