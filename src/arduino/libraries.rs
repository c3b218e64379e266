//! Libraries, and which of them an `#include` means.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::platform::Properties;
use crate::tools::sources_in;
use crate::{Error, files};

pub struct Library {
    pub folder: PathBuf,
    pub include_folder: PathBuf,
    pub properties: Properties,
}

impl Library {
    /// The best of the libraries that offer a header, ranked as Arduino's tools rank them. Of the libraries in
    /// `folders`, the earlier wins a tie.
    pub fn providing(header: &str, folders: &[PathBuf], architecture: &str) -> Result<Option<Library>, Error> {
        // A library is chosen only by the headers at its top.
        if header.contains(['/', '\\']) {
            return Ok(None);
        }
        let mut candidates = Vec::new();
        for folder in folders {
            let has_src = folder.join("library.properties").is_file() && folder.join("src").is_dir();
            let include_folder = if has_src { folder.join("src") } else { folder.clone() };
            if include_folder.join(header).is_file() {
                let properties = Properties::read_optional(&folder.join("library.properties"))?;
                candidates.push(Library { folder: folder.clone(), include_folder, properties });
            }
        }
        let stem = Path::new(header).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(candidates.into_iter().min_by_key(|library| Reverse(library.rank(&stem, architecture))))
    }

    fn rank(&self, header_stem: &str, architecture: &str) -> impl Ord + use<> {
        let architectures = self.properties.get("architectures").filter(|list| !list.is_empty()).unwrap_or("*");
        let lists = |wanted| architectures.split(',').any(|listed| listed.trim() == wanted);
        let folder_name = files::name(&self.folder);
        let by_folder = name_match(&folder_name, header_stem);
        let by_name = name_match(self.properties.get("name").unwrap_or(&folder_name), header_stem);
        let both_exact = by_folder == Some(Reverse(0)) && by_name == by_folder;
        (lists("*") || lists(architecture), both_exact, by_folder.max(by_name), lists(architecture))
    }

    pub fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        if self.include_folder == self.folder {
            Ok([sources_in(&self.folder, 1)?, sources_in(&self.folder.join("utility"), 1)?].concat())
        } else {
            sources_in(&self.include_folder, usize::MAX)
        }
    }

    /// Whether the library is linked as an archive, which leaves out the files that nothing refers to.
    pub fn is_archived(&self) -> bool {
        self.properties.get("dot_a_linkage") == Some("true")
    }
}

/// Greater is better, and `None` is no likeness at all.
fn name_match(name: &str, stem: &str) -> Option<Reverse<usize>> {
    let name = name.replace(' ', "_").to_lowercase();
    let suffix = name.strip_prefix(stem);
    let rules = [
        suffix == Some(""),
        suffix == Some("-main"),
        suffix == Some("-master"),
        suffix.is_some(),
        name.ends_with(stem),
        name.contains(stem),
    ];
    rules.iter().position(|&holds| holds).map(Reverse)
}
