//! Wokwi's list of libraries: on each line `Name`, `Name@version` or `Name@wokwi:id`.

use std::path::Path;
use std::sync::Arc;

use mokxi_project::{Diagnostic, LIBRARY_LIST, Source};

use super::Wishes;
use super::library_index::name_key;
use super::wishes::LibraryWish;
use crate::files;

/// Reads the sketch's list, then the project's for what that leaves open. `saved` stands in if there is neither.
pub fn read(folder: &Path, saved: Option<&Arc<Source>>, wishes: &mut Wishes) -> Result<(), Diagnostic> {
    let list_in = |folder| files::named_in(folder, &[LIBRARY_LIST]).map(|path| Source::read(&files::shortened(&path)));
    let own = list_in(folder).transpose()?;
    let outer = wishes.outer_folder.as_deref().and_then(list_in).transpose()?;
    let mut all = own.as_ref().map(entries).transpose()?.unwrap_or_default();
    let mut others = outer.as_ref().or(saved.filter(|_| own.is_none())).map(entries).transpose()?.unwrap_or_default();
    others.retain(|other| {
        let mut same = wishes.libraries.iter().chain(&all).filter(|it| name_key(&it.name) == name_key(&other.name));
        !same.any(|it| it.version.is_some() || other.version.is_none())
    });
    all.extend(others);
    for wish in all {
        let is_uploaded = wish.version.as_ref().is_some_and(|version| version.starts_with("wokwi:"));
        if is_uploaded { &mut wishes.uploaded_libraries } else { &mut wishes.libraries }.push(wish);
    }
    Ok(())
}

fn entries(source: &Arc<Source>) -> Result<Vec<LibraryWish>, Diagnostic> {
    let mut list = Vec::new();
    for place in (1..).map_while(|line| source.place_at(line, 1)) {
        // No library's name has `#` or `@` in it.
        let line = place.excerpt().0.split('#').next().unwrap_or_default().trim();
        if line.is_empty() {
            continue;
        }
        let (name, version) = line.split_once('@').map_or((line, ""), |(name, version)| (name.trim(), version.trim()));
        if name.is_empty() {
            return Err(Diagnostic::new("the library's name is missing").at(&place));
        }
        let version = Some(version.to_owned()).filter(|version| !version.is_empty() && version != "latest");
        list.push(LibraryWish { name: name.into(), version, place: Some(place.clone()) });
    }
    Ok(list)
}
