//! From an FQBN to the properties that its platform gives the board.

mod installation;
mod properties;
mod recipe;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use indexmap::IndexSet;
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
    /// The board's own platform, then the one whose core it borrows.
    pub platform_folders: Vec<PathBuf>,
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
        let mut own = read_with_local(&folder, "platform")?;
        let mut platform_description = describe(&own, &folder);
        own.merge(board_properties(&read_with_local(&folder, "boards")?, &fqbn)?);

        // A core or variant may be `vendor:name`, from that vendor's platform for the same architecture.
        let locate = |key| -> Result<(PathBuf, String), Error> {
            let name = own.expand_key(key)?.unwrap_or_default();
            let Some((vendor, name)) = name.split_once(':') else { return Ok((folder.clone(), name)) };
            Ok((installation.platform_folder(vendor, fqbn.architecture)?, name.into()))
        };
        let ((core_platform, core), (variant_platform, variant)) = (locate("build.core")?, locate("build.variant")?);
        let core_folder = files::absolute(&core_platform.join("cores").join(core))?;
        let variant_folder = (!variant.is_empty()).then(|| variant_platform.join("variants").join(variant));
        let variant_folder = variant_folder.map(|folder| files::absolute(&folder)).transpose()?;

        let platforms = Vec::from_iter(IndexSet::from([folder.as_path(), &core_platform, &variant_platform]));
        let mut properties = Properties::default();
        properties.set_all([
            ("build.board", &*format!("{}_{}", fqbn.architecture, fqbn.board).to_uppercase()),
            ("software", "ARDUINO"),
        ]);
        for lender in platforms[1..].iter().rev() {
            let lent = read_with_local(lender, "platform")?;
            platform_description += &format!(", with {}", describe(&lent, lender));
            properties.merge(lent);
        }
        properties.merge(own);
        set_predefined(&mut properties, &fqbn, fqbn_text);

        let is_run_from_core =
            properties.get("runtime.use_core_platform_path_for_runtime_platform_path") == Some("true");
        let program = std::env::current_exe().unwrap_or_default();
        for (key, path) in [
            ("runtime.platform.path", if is_run_from_core { &*core_platform } else { &*folder }),
            ("runtime.hardware.path", folder.parent().unwrap_or(&folder)),
            ("runtime.ide.path", program.parent().unwrap_or(&folder)),
            ("build.board.platform.path", &folder),
            ("build.core.platform.path", &core_platform),
            ("build.system.path", &core_platform.join("system")),
            ("build.core.path", &core_folder),
            ("build.variant.path", &variant_folder.clone().unwrap_or_default()),
        ] {
            properties.set_path(key, path)?;
        }
        installation.provide_tools(&mut properties, fqbn.vendor, &platforms)?;
        let mut platform_folders = vec![folder, core_platform];
        platform_folders.dedup();
        Ok(Board {
            properties,
            architecture: fqbn.architecture.into(),
            platform_folders,
            core_folder,
            variant_folder,
            platform_description,
        })
    }
}

/// A platform that borrows its core needs no `platform.txt`.
fn read_with_local(folder: &Path, name: &str) -> Result<Properties, Error> {
    let mut properties = Properties::read_optional(&folder.join(format!("{name}.txt")))?;
    properties.merge(Properties::read_optional(&folder.join(format!("{name}.local.txt")))?);
    Ok(properties)
}

fn describe(platform: &Properties, folder: &Path) -> String {
    let title = [platform.get("name").unwrap_or("the platform"), platform.get("version").unwrap_or_default()].join(" ");
    format!("{} in {}", title.trim(), folder.display())
}

/// What Arduino's tools define, with the settings that arduino-cli has by default. The local time is UTC.
fn set_predefined(properties: &mut Properties, fqbn: &Fqbn, fqbn_text: &str) {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string();
    properties.set_all([
        ("_id", fqbn.board),
        ("build.arch", &fqbn.architecture.to_uppercase()),
        ("build.fqbn", fqbn_text),
        ("build.library_discovery_phase", "0"),
        ("extra.time.dst", "0"),
        ("extra.time.local", &now),
        ("extra.time.utc", &now),
        ("extra.time.zone", "0"),
        ("ide_version", IDE_VERSION),
        ("runtime.ide.version", IDE_VERSION),
        ("runtime.os", properties::OS),
    ]);
    for (key, setting) in [("compiler.warning_flags", "none"), ("compiler.optimization_flags", "release")] {
        if let Some(flags) = properties.get(&format!("{key}.{setting}")).map(String::from) {
            properties.set_all([(key, flags.as_str())]);
        }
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
