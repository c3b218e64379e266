//! From an FQBN to the properties that its platform gives the board.

mod installation;
mod properties;
mod recipe;

use std::path::PathBuf;

pub use installation::Installation;
pub use properties::Properties;

use crate::{Error, files};

/// What arduino-cli claims to be; sketches see it as `ARDUINO`.
const IDE_VERSION: &str = "10607";

/// `vendor:architecture:board`, then perhaps `:menu=option,menu=option`.
struct Fqbn<'a> {
    vendor: &'a str,
    architecture: &'a str,
    board: &'a str,
    options: Vec<(&'a str, &'a str)>,
}

impl Fqbn<'_> {
    fn parse(text: &str) -> Option<Fqbn<'_>> {
        let is_name = |part: &&str| {
            part.starts_with(|c: char| c != '.') && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        };
        let mut parts = text.splitn(4, ':');
        let mut name = || parts.next().filter(is_name);
        let (vendor, architecture, board) = (name()?, name()?, name()?);
        let options = parts.flat_map(|list| list.split(',')).map(|option| option.split_once('='));
        Some(Fqbn { vendor, architecture, board, options: options.collect::<Option<_>>()? })
    }
}

/// One board of an installed platform, with its menus chosen.
pub struct Board {
    pub properties: Properties,
    pub architecture: String,
    pub platform_folder: PathBuf,
    pub core_folder: PathBuf,
    pub variant_folder: Option<PathBuf>,
    /// The platform's name, version and folder.
    pub platform_description: String,
}

impl Board {
    pub fn load(fqbn_text: &str, installation: &Installation) -> Result<Board, Error> {
        let fqbn = Fqbn::parse(fqbn_text).ok_or_else(|| {
            Error::Setup(format!(
                "`{fqbn_text}` is not an FQBN such as arduino:avr:uno or arduino:avr:nano:cpu=atmega328"
            ))
        })?;
        let folder = installation.platform_folder(fqbn.vendor, fqbn.architecture)?;
        let read = |name: &str| -> Result<Properties, Error> {
            let mut properties = Properties::read(&folder.join(format!("{name}.txt")))?;
            properties.merge(Properties::read_optional(&folder.join(format!("{name}.local.txt")))?);
            Ok(properties)
        };

        let mut properties = read("platform")?;
        let title = ["name", "version"].map(|key| properties.get(key).unwrap_or_default()).join(" ");
        let platform_description = format!("{} in {}", title.trim(), folder.display());
        properties.merge(board_properties(&read("boards")?, &fqbn)?);
        properties.set_all([
            ("_id", fqbn.board),
            ("build.arch", &fqbn.architecture.to_uppercase()),
            ("build.fqbn", fqbn_text),
            ("build.library_discovery_phase", "0"),
            ("ide_version", IDE_VERSION),
            ("runtime.ide.version", IDE_VERSION),
            ("runtime.os", properties::OS),
            ("software", "ARDUINO"),
        ]);
        if properties.get("build.board").is_none() {
            properties.set_all([("build.board", &*format!("{}_{}", fqbn.architecture, fqbn.board).to_uppercase())]);
        }

        let core = properties.expand_key("build.core")?.unwrap_or_default();
        let variant = properties.expand_key("build.variant")?.filter(|variant| !variant.is_empty());
        if let Some(feature) = unsupported_feature(&properties, [&core].into_iter().chain(&variant)) {
            return Err(Error::Setup(format!("{fqbn_text} ({platform_description}) needs {feature}")));
        }
        let core_folder = files::absolute(&folder.join("cores").join(core))?;
        let variant_folder = variant.map(|name| files::absolute(&folder.join("variants").join(name))).transpose()?;

        for key in ["runtime.platform.path", "build.board.platform.path", "build.core.platform.path"] {
            properties.set_path(key, &folder)?;
        }
        properties.set_path("runtime.hardware.path", folder.parent().unwrap_or(&folder))?;
        properties.set_path("build.system.path", &folder.join("system"))?;
        properties.set_path("build.core.path", &core_folder)?;
        properties.set_path("build.variant.path", &variant_folder.clone().unwrap_or_default())?;
        installation.provide_tools(&mut properties, fqbn.vendor, &[&folder])?;
        Ok(Board {
            properties,
            architecture: fqbn.architecture.into(),
            platform_folder: folder,
            core_folder,
            variant_folder,
            platform_description,
        })
    }
}

/// The board's own properties, then those of each menu's chosen or first option.
fn board_properties(boards: &Properties, fqbn: &Fqbn) -> Result<Properties, Error> {
    let unknown = |kind: &str, name: &str, known: Vec<&str>| {
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Error::Setup(format!("{}:{} has no {kind} `{name}`; it has {known}", fqbn.vendor, fqbn.architecture))
    };
    let mut board = boards.below(fqbn.board);
    if board.get("name").is_none() {
        let known = boards.branches().into_iter().filter(|&id| id != "menu");
        return Err(unknown("board", fqbn.board, known.collect()));
    }
    let menus = board.below("menu");
    if let Some((menu, _)) = fqbn.options.iter().find(|(menu, _)| !menus.branches().contains(menu)) {
        return Err(unknown(&format!("{} menu", fqbn.board), menu, menus.branches()));
    }
    for menu in menus.branches() {
        let options = menus.below(menu);
        let chosen = fqbn.options.iter().rfind(|(name, _)| *name == menu).map(|&(_, option)| option);
        let Some(option) = chosen.or(options.branches().first().copied()) else { continue };
        if !options.branches().contains(&option) {
            return Err(unknown(&format!("{} {menu} option", fqbn.board), option, options.branches()));
        }
        board.merge(options.below(option));
    }
    Ok(board)
}

/// Leaving one of these out would quietly build other firmware than Arduino's tools do.
fn unsupported_feature<'a>(
    properties: &Properties,
    mut parts: impl Iterator<Item = &'a String>,
) -> Option<&'static str> {
    // The other hooks run after the ELF file is complete.
    let has_hook = |stage| properties.below("recipe.hooks").below(stage).values().any(|recipe| !recipe.is_empty());
    if ["prebuild", "sketch", "libraries", "core", "linking"].into_iter().any(has_hook) {
        Some("build hooks, which are not supported")
    } else if parts.any(|part| part.contains(':')) {
        Some("another platform's core or variant, which is not supported")
    } else {
        None
    }
}
