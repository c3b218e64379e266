//! arduino-cli's sketch project file.

use std::path::Path;

use mokxi_project::{Diagnostic, Node, Source};

use super::wishes::{ARDUINO_INDEX, LibraryWish, PlatformWish, split_menus};
use super::{Event, Wishes};
use crate::files;

pub fn read(folder: &Path, asked: Option<&str>, wishes: &mut Wishes, tell: &dyn Fn(Event)) -> Result<(), Diagnostic> {
    let file = files::named_in(folder, &["sketch.yaml", "sketch.yml"]).map(|path| files::shortened(&path));
    let root = file.as_ref().map(|file| Node::from_yaml(&Source::read(file)?)).transpose()?;
    let (Some(file), Some(root)) = (file, root.filter(|root| !root.is_blank())) else {
        let no_profiles = |name| Diagnostic::new(format!("there is no sketch.yaml with the profile `{name}`"));
        return asked.map(no_profiles).map_or(Ok(()), Err);
    };
    let board = split_menus(&wishes.fqbn).0.to_owned();
    let is_for_board = |fqbn: &Node| fqbn.as_text().is_some_and(|fqbn| split_menus(fqbn).0 == board);
    let mut profiles = Vec::new();
    for (name, profile) in root.setting("profiles")?.map(Node::entries).transpose()?.unwrap_or_default() {
        profiles.push((name.text()?, profile, profile.require(&["fqbn"])?));
    }
    let names: Vec<_> = profiles.iter().map(|&(name, ..)| name).collect();
    let named = |wanted: &str| {
        profiles.iter().find(|(name, ..)| *name == wanted).ok_or_else(|| Diagnostic::unknown("profile", wanted, &names))
    };
    let default = root.setting("default_profile")?;
    let default = default.map(|name| named(name.text()?).map_err(|unknown| unknown.at(&name.place))).transpose()?;
    let chosen = match asked {
        Some(name) => Some(named(name)?),
        None => default.into_iter().chain(&profiles).find(|(_, _, fqbn)| is_for_board(fqbn)),
    };

    match (chosen, root.setting("default_fqbn")?) {
        (Some((name, _, fqbn)), _) if !is_for_board(fqbn) => {
            return Err(fqbn.mistake(format!("the profile `{name}` is for another board than {board}")));
        }
        (Some((name, profile, fqbn)), _) => {
            tell(Event::Note(format!("Using the profile `{name}` of {}", file.display())));
            wishes.choose_menus(split_menus(fqbn.text()?).1);
            read_profile(profile, folder, wishes)?;
        }
        (None, Some(fqbn)) if is_for_board(fqbn) => wishes.choose_menus(split_menus(fqbn.text()?).1),
        (None, fqbn) => {
            if let Some(other) = fqbn.or(profiles.first().map(|&(_, _, fqbn)| fqbn)) {
                tell(Event::Warning(other.mistake(format!("nothing in this file is for {board}, so it is not used"))));
            }
        }
    }
    Ok(())
}

fn read_profile(profile: &Node, folder: &Path, wishes: &mut Wishes) -> Result<(), Diagnostic> {
    let list = |key| Ok::<_, Diagnostic>(profile.setting(key)?.map(Node::list).transpose()?.unwrap_or_default());
    for entry in list("platforms")? {
        let platform = entry.require(&["platform"])?;
        // Without a version it means the one that is installed.
        let (id, Some(version)) = name_and_version(platform)? else { continue };
        let is_in_any_case = |wish: &&PlatformWish| wish.id.eq_ignore_ascii_case(&id);
        let usual = wishes.platforms.iter().find(is_in_any_case);
        let index_url = entry.setting("platform_index_url")?.map(Node::text).transpose()?;
        let index_url = index_url.or(usual.map(|wish| &*wish.index_url)).unwrap_or(ARDUINO_INDEX).into();
        let id = usual.map_or(id.clone(), |wish| wish.id.clone());
        wishes.platforms.push(PlatformWish {
            id,
            version,
            index_url,
            is_asked_for: true,
            place: Some(platform.place.clone()),
        });
    }
    // A slip in the name would quietly leave the version to chance.
    let own = wishes.fqbn.splitn(3, ':').take(2).collect::<Vec<_>>().join(":");
    let is_own = |entry: &Node| {
        entry.require(&["platform"]).and_then(name_and_version).is_ok_and(|(id, _)| id.eq_ignore_ascii_case(&own))
    };
    if let all @ [first, ..] = list("platforms")?
        && !all.iter().any(is_own)
    {
        return Err(first.mistake(format!("the profile's platforms lack the board's own, {own}")));
    }

    for entry in list("libraries")? {
        if entry.is_map()
            && let Some(dir) = entry.setting("dir")?
        {
            let library = files::absolute(&folder.join(dir.text()?.replace('\\', "/")));
            wishes.library_folders.push(library.map_err(|error| dir.mistake(error.to_string()))?);
            continue;
        }
        let entry = if entry.is_map() { entry.require(&["dependency"])? } else { entry };
        let (name, version) = name_and_version(entry)?;
        wishes.libraries.push(LibraryWish { name, version, place: Some(entry.place.clone()) });
    }
    Ok(())
}

/// Reads `name (version)` or `name`.
fn name_and_version(node: &Node) -> Result<(String, Option<String>), Diagnostic> {
    let text = node.text()?.trim();
    Ok(match text.strip_suffix(')').and_then(|text| text.rsplit_once('(')) {
        Some((name, version)) => (name.trim().into(), Some(version.trim().into())),
        None => (text.into(), None),
    })
}
