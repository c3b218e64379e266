//! Where Arduino's tools and Debian's packages keep platforms, compilers and libraries.

use std::env::consts::OS;
use std::path::{Path, PathBuf};

use super::Properties;
use crate::{Error, files};

pub struct Installation {
    /// Where the IDE's Boards Manager and arduino-cli install to.
    pub data: PathBuf,
    pub sketchbook: PathBuf,
    pub system_hardware: PathBuf,
}

impl Installation {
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
            system_hardware: "/usr/share/arduino/hardware".into(),
        }
    }

    /// The sketchbook's copy, else the Boards Manager's newest, else the system's.
    pub fn platform_folder(&self, vendor: &str, architecture: &str) -> Result<PathBuf, Error> {
        let in_hardware = |hardware: &Path| hardware.join(vendor).join(architecture);
        let managed = self.data.join("packages").join(vendor).join("hardware").join(architecture);
        let mut candidates = [in_hardware(&self.sketchbook.join("hardware"))]
            .into_iter()
            .chain(versions_in(&managed)?.into_iter().rev())
            .chain([in_hardware(&self.system_hardware)]);
        candidates.find(|folder| folder.join("boards.txt").is_file()).ok_or_else(|| {
            let debian = match (vendor, architecture) {
                ("arduino", "avr") => "`sudo apt-get install arduino-core-avr` (Debian, Ubuntu), ",
                _ => "",
            };
            Error::Setup(format!(
                "the Arduino platform {vendor}:{architecture} is not installed; install it with {debian}\
                 `arduino-cli core install {vendor}:{architecture}` or the Arduino IDE's Boards Manager"
            ))
        })
    }

    /// Sets `runtime.tools.*`. Call it when the other properties are complete, as their recipes say which tools are
    /// needed. `platforms` are the board's platform folder, then those that it borrows from.
    pub fn provide_tools(&self, properties: &mut Properties, vendor: &str, _platforms: &[&Path]) -> Result<(), Error> {
        let tools = self.tools(vendor)?;
        tools.iter().try_for_each(|(name, folder)| properties.set_path(&format!("runtime.tools.{name}.path"), folder))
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

/// Oldest first, by the numbers in their names.
fn versions_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut versions = files::subfolders(folder)?;
    versions.sort_by_cached_key(|version| -> Vec<u64> {
        files::name(version).split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
    });
    Ok(versions)
}
