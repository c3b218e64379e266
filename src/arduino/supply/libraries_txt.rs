//! Wokwi's list of libraries: on each line `Name`, `Name@version` or `Name@wokwi:id`.

use std::path::Path;

use mokxi_project::{Diagnostic, Source};

use super::Wishes;
use super::wishes::LibraryWish;
use crate::{Error, files};

pub fn read(folder: &Path, wishes: &mut Wishes) -> Result<(), Error> {
    let Some(path) = files::named_in(folder, &["libraries.txt"]) else { return Ok(()) };
    let source = Source::read(&files::shortened(&path)).map_err(Error::Mistake)?;
    for place in (1..).map_while(|line| source.place_at(line, 1)) {
        // No library's name has `#` or `@` in it.
        let line = place.excerpt().0.split('#').next().unwrap_or_default().trim();
        if line.is_empty() {
            continue;
        }
        let (name, version) = line.split_once('@').map_or((line, ""), |(name, version)| (name.trim(), version.trim()));
        if name.is_empty() {
            return Err(Error::Mistake(Diagnostic::new("the library's name is missing").at(&place)));
        }
        let list = if version.starts_with("wokwi:") { &mut wishes.uploaded_libraries } else { &mut wishes.libraries };
        let version = Some(version.to_owned()).filter(|version| !version.is_empty() && version != "latest");
        list.push(LibraryWish { name: name.into(), version, place: Some(place.clone()) });
    }
    Ok(())
}
