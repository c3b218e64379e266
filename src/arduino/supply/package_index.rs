//! A Boards Manager's index of platforms and tools.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Version;
use super::store::Archive;

/// A field that is missing spoils only its own entry.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PackageIndex {
    packages: Vec<Package>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    name: String,
    platforms: Option<Vec<Platform>>,
    tools: Option<Vec<Tool>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Platform {
    architecture: String,
    version: String,
    tools_dependencies: Option<Vec<ToolName>>,
    #[serde(flatten)]
    file: File,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    name: String,
    version: String,
    systems: Option<Vec<File>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    host: String,
    url: String,
    checksum: String,
    /// A number, or one in quotes.
    size: Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolName {
    pub packager: String,
    pub name: String,
    pub version: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlatformRelease {
    pub archive: Archive,
    pub tools: Vec<ToolName>,
}

impl File {
    fn archive(&self, name: &str, version: &str) -> Archive {
        let size = self.size.as_u64().or_else(|| self.size.as_str()?.parse().ok()).unwrap_or(0);
        Archive {
            name: name.into(),
            version: version.into(),
            url: self.url.clone(),
            checksum: self.checksum.clone(),
            size,
        }
    }
}

impl PackageIndex {
    /// The releases of `vendor:architecture`, newest first.
    pub fn platform(&self, id: &str) -> Vec<PlatformRelease> {
        let mut releases = Vec::new();
        for package in &self.packages {
            let is_it = |platform: &&Platform| id.split_once(':') == Some((&package.name, &platform.architecture));
            releases.extend(package.platforms.iter().flatten().filter(is_it).map(|platform| PlatformRelease {
                archive: platform.file.archive(id, &platform.version),
                tools: platform.tools_dependencies.clone().unwrap_or_default(),
            }));
        }
        releases.sort_by_cached_key(|release| std::cmp::Reverse(Version::new(&release.archive.version)));
        releases
    }

    pub fn tools_of_every_platform(&self) -> Vec<ToolName> {
        let platforms = self.packages.iter().flat_map(|package| package.platforms.iter().flatten());
        platforms.flat_map(|platform| platform.tools_dependencies.iter().flatten()).cloned().collect()
    }

    /// `None` if the index lacks the tool, and `Some(None)` if it has no build for this kind of machine.
    pub fn tool(&self, wanted: &ToolName, os: &str, cpu: &str) -> Option<Option<Archive>> {
        let packages = self.packages.iter().filter(|package| package.name == wanted.packager);
        let mut tools = packages.flat_map(|package| package.tools.iter().flatten());
        let tool = tools.find(|tool| tool.name == wanted.name && tool.version == wanted.version)?;
        let ranked = tool.systems.iter().flatten().filter_map(|file| Some((host_rank(&file.host, os, cpu)?, file)));
        Some(ranked.min_by_key(|&(rank, _)| rank).map(|(_, file)| file.archive(&tool.name, &tool.version)))
    }
}

/// How well a build for the `host` triplet suits a machine, given by Rust's names: 0 is native, more is emulated.
fn host_rank(host: &str, os: &str, cpu: &str) -> Option<usize> {
    if host == "all" {
        return Some(0);
    }
    let (host_cpu, system) = host.split_once('-')?;
    let host_cpu = match host_cpu {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "386" | "i386" | "i486" | "i586" | "i686" => "x86",
        other if other.starts_with("arm") => "arm",
        other => other,
    };
    let is_same_system = match os {
        "linux" => system.contains(if cpu == "arm" { "linux-gnueabihf" } else { "linux-gnu" }),
        "macos" => system.contains("apple-darwin"),
        "windows" => system.contains("mingw32") || system.contains("cygwin"),
        other => system.contains(other),
    };
    // Rosetta and Windows run programs for these too. Old tools for macOS say i386, yet hold 64-bit code.
    let emulated: &[&str] = if matches!(os, "macos" | "windows") && cpu != "x86" { &["x86_64", "x86"] } else { &[] };
    [cpu].iter().chain(emulated).position(|&usable| usable == host_cpu).filter(|_| is_same_system)
}
