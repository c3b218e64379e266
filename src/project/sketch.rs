//! A sketch that has no folder of its own, because a project's file or a link holds it.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::{Diagnostic, Node, Place};

pub const LIBRARY_LIST: &str = "libraries.txt";

#[derive(Clone, Debug, Default)]
pub struct EmbeddedSketch {
    /// The file or link that holds it.
    pub origin: PathBuf,
    pub place: Option<Place>,
    /// The id of the board that runs it. `None` for the main board.
    pub board: Option<String>,
    /// The text of each file, by a path that cannot leave a folder. Lines end in LF.
    pub files: BTreeMap<String, String>,
    /// The first tab, if the project says which.
    pub main: Option<String>,
    /// The name of the folder in which the editor saves a copy, before it replaces the punctuation.
    pub saved_as: Option<String>,
}

impl EmbeddedSketch {
    /// From pairs of a name and a text.
    pub(crate) fn read<'a>(
        place: &Place,
        files: impl IntoIterator<Item = (&'a Node, &'a Node)>,
    ) -> Result<EmbeddedSketch, Diagnostic> {
        let mut sketch =
            EmbeddedSketch { origin: place.path().into(), place: Some(place.clone()), ..Default::default() };
        // Some file systems ignore letter case.
        let mut taken = HashSet::new();
        for (name, text) in files {
            let path = name.text()?.replace('\\', "/");
            if !path.split('/').all(is_plain_name) {
                return Err(name.mistake(format!("`{path}` is not the name of a file inside a sketch")));
            }
            if !taken.insert(path.to_lowercase()) {
                return Err(name.mistake(format!("two of the sketch's files are called `{path}`")));
            }
            let text = if text.is_blank() { "" } else { text.text()? };
            sketch.files.insert(path, text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"));
        }
        Ok(sketch)
    }
}

/// On every system. Windows drops the dots and spaces that end a name.
fn is_plain_name(name: &str) -> bool {
    !name.trim_end_matches(['.', ' ']).is_empty() && !name.contains(|it: char| it == ':' || it.is_control())
}
