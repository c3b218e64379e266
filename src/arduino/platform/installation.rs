//! Where Arduino's tools and Debian's packages keep platforms, compilers and libraries.

use std::env::consts::OS;
use std::path::{Path, PathBuf};

use super::Properties;
use crate::supply::{Platforms, Store, ToolName, Version, Wishes};
use crate::{Error, Supply, default_cache_folder, files};

/// What the user has installed, and the means to download the rest.
pub struct Installation {
    /// Where the IDE's Boards Manager and arduino-cli install to.
    pub data: PathBuf,
    pub sketchbook: PathBuf,
    pub system_hardware: PathBuf,
    pub wishes: Wishes,
    pub store: Store,
    pub platforms: Platforms,
}

impl Installation {
    /// Downloads nothing.
    pub fn of_user() -> Installation {
        let (data, sketchbook) = match OS {
            "macos" => ("Library/Arduino15", "Documents/Arduino"),
            "windows" => ("AppData/Local/Arduino15", "Documents/Arduino"),
            _ => (".arduino15", "Arduino"),
        };
        let folder = |variable, default| {
            let folder = files::from_environment(variable).unwrap_or_else(|| files::home().join(default));
            // Tools run in other working directories. A folder that is missing is never handed to them.
            files::absolute(&folder).unwrap_or(folder)
        };
        Installation {
            data: folder("ARDUINO_DIRECTORIES_DATA", data),
            sketchbook: folder("ARDUINO_DIRECTORIES_USER", sketchbook),
            system_hardware: folder("MOKXI_SYSTEM_HARDWARE", "/usr/share/arduino/hardware"),
            wishes: Wishes::default(),
            store: Store::new(&default_cache_folder(), Supply::offline().network, None),
            platforms: Platforms::default(),
        }
    }

    /// The sketchbook's copy, else the Boards Manager's, else the system's, else a download. If the user asked for a
    /// version, a copy of any other is passed over.
    pub fn platform_folder(&self, vendor: &str, architecture: &str) -> Result<PathBuf, Error> {
        let wish = self.wishes.platform(&format!("{vendor}:{architecture}"));
        let by_hand = |hardware: &Path| {
            let folder = hardware.join(vendor).join(architecture);
            let properties = Properties::read(&folder.join("platform.txt")).unwrap_or_default();
            (Version::new(properties.get("version").unwrap_or_default()), folder)
        };
        let is_wished = |version: &Version| wish.is_some_and(|wish| Version::new(&wish.version) == *version);
        let managed = versions_in(&self.data.join("packages").join(vendor).join("hardware").join(architecture))?;
        let mut managed: Vec<_> = managed.into_iter().rev().map(|it| (Version::new(&files::name(&it)), it)).collect();
        managed.sort_by_key(|(version, _)| !is_wished(version));
        let any_will_do = wish.is_none_or(|wish| !wish.is_asked_for);
        let installed = [by_hand(&self.sketchbook.join("hardware"))]
            .into_iter()
            .chain(managed)
            .chain([by_hand(&self.system_hardware)])
            .find(|(version, folder)| (any_will_do || is_wished(version)) && folder.join("boards.txt").is_file());
        let downloaded = || wish.map(|wish| self.platforms.download(wish, &self.store));
        installed.map(|(_, folder)| Ok(folder)).or_else(downloaded).unwrap_or_else(|| {
            let debian = match (vendor, architecture) {
                ("arduino", "avr") => "`sudo apt-get install arduino-core-avr` (Debian, Ubuntu), ",
                _ => "",
            };
            Err(Error::Setup(format!(
                "the Arduino platform {vendor}:{architecture} is not installed; install it with {debian}\
                 `arduino-cli core install {vendor}:{architecture}` or the Arduino IDE's Boards Manager"
            )))
        })
    }

    /// Sets `runtime.tools.*`. Call it when the other properties are complete, as their recipes say which tools are
    /// needed. `platforms` are the board's platform folder, then those that it borrows from.
    pub fn provide_tools(&self, properties: &mut Properties, vendor: &str, platforms: &[&Path]) -> Result<(), Error> {
        let needed = properties.tools_needed()?;
        let keys = |tool: &ToolName| [tool.name.clone(), format!("{}-{}", tool.name, tool.version)];
        let mut folders = self.tools(vendor)?;
        // The releases that a platform names win over the newest, and the board's own platform comes last of all.
        for platform in platforms.iter().rev() {
            let tools = self.platforms.tools_of(platform);
            let is_missing = |tool: &&ToolName| {
                self.platforms.is_downloaded(platform)
                    && !self.tool_folder(tool).is_dir()
                    && keys(tool).iter().any(|key| needed.contains(key))
            };
            let missing: Vec<_> = tools.iter().filter(is_missing).collect();
            let downloaded = self.platforms.download_tools(platform, &missing, &self.wishes, &self.store)?;
            let installed = tools.iter().map(|tool| (tool, self.tool_folder(tool))).filter(|(_, it)| it.is_dir());
            for (tool, folder) in installed.chain(missing.into_iter().zip(downloaded)) {
                folders.extend(keys(tool).map(|key| (key, folder.clone())));
            }
        }
        folders.iter().try_for_each(|(key, folder)| properties.set_path(&format!("runtime.tools.{key}.path"), folder))
    }

    /// Where the Boards Manager would have put it.
    fn tool_folder(&self, tool: &ToolName) -> PathBuf {
        self.data.join("packages").join(&tool.packager).join("tools").join(&tool.name).join(&tool.version)
    }

    /// Each tool's folder as `name` and as `name-version`. Later ones are better: newer, or the vendor's own.
    fn tools(&self, vendor: &str) -> Result<Vec<(String, PathBuf)>, Error> {
        let mut packages = files::subfolders(&self.data.join("packages"))?;
        packages.sort_by_key(|package| package.ends_with(vendor));
        let mut tools = Vec::new();
        for package in packages {
            for tool in files::subfolders(&package.join("tools"))? {
                for version in versions_in(&tool)? {
                    tools.push((format!("{}-{}", files::name(&tool), files::name(&version)), version.clone()));
                    tools.push((files::name(&tool), version));
                }
            }
        }
        Ok(tools)
    }
}

/// Oldest first.
fn versions_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut versions = files::subfolders(folder)?;
    versions.sort_by_cached_key(|version| Version::new(&files::name(version)));
    Ok(versions)
}
