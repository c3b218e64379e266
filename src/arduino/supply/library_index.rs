//! The Library Manager's index, and choosing releases from it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use mokxi_project::{Diagnostic, nearest_name};
use serde::{Deserialize, Serialize};

use super::Version;
use super::store::Archive;
use super::wishes::LibraryWish;

pub const LIBRARY_INDEX: &str = "https://downloads.arduino.cc/libraries/library_index.tar.bz2";

#[derive(Serialize, Deserialize)]
pub struct LibraryIndex {
    libraries: Vec<Release>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    name: String,
    version: String,
    url: String,
    checksum: String,
    size: u64,
    dependencies: Option<Vec<Dependency>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Dependency {
    name: String,
    /// A constraint.
    version: String,
}

/// The same for a library's name and for its folder's.
pub fn name_key(name: &str) -> String {
    name.to_lowercase().replace(' ', "_")
}

impl Release {
    fn archive(&self) -> Archive {
        let Release { name, version, url, checksum, size, .. } = self;
        Archive {
            name: name.clone(),
            version: version.clone(),
            url: url.clone(),
            checksum: checksum.clone(),
            size: *size,
        }
    }
}

/// The libraries that need no download, by [`name_key`].
#[derive(Default, Serialize)]
pub struct AtHand {
    /// The user chose these, so they stay whatever another library demands.
    pub settled: BTreeSet<String>,
    /// Each with its version.
    pub installed: BTreeMap<String, String>,
}

impl LibraryIndex {
    /// The wished libraries and all that they depend on, each in the newest release that the others allow. A version
    /// in a wish wins over them. Among the allowed releases, one that `is_preferred` wins.
    pub fn resolve(
        &self,
        wishes: &[LibraryWish],
        at_hand: &AtHand,
        is_preferred: impl Fn(&Archive) -> bool,
    ) -> Result<Vec<Archive>, Diagnostic> {
        let mut by_name: HashMap<String, Vec<&Release>> = HashMap::new();
        self.libraries.iter().for_each(|release| by_name.entry(name_key(&release.name)).or_default().push(release));
        let mut fixed = HashMap::new();
        for wish in wishes {
            let releases = by_name.get(&name_key(&wish.name)).ok_or_else(|| self.unknown(wish))?;
            fixed.extend(exact_release(wish, releases)?.map(|release| (name_key(&wish.name), release)));
        }

        // A demand that an earlier choice fails starts the choosing again, with that demand known.
        let mut demands: HashMap<String, BTreeMap<&str, &str>> = HashMap::new();
        'again: loop {
            let mut chosen: Vec<(String, &Release)> = Vec::new();
            let mut queue: VecDeque<_> = wishes.iter().map(|wish| (name_key(&wish.name), wish)).collect();
            while let Some((name, wish)) = queue.pop_front() {
                // Some depend on what a platform brings, such as Wire.
                let Some(releases) = by_name.get(&name) else { continue };
                if chosen.iter().any(|(taken, _)| *taken == name) {
                    continue;
                }
                let demanded = demands.get(&name).cloned().unwrap_or_default();
                let is_allowed =
                    |it: &&Release| demanded.keys().all(|demand| Version::new(&it.version).satisfies(demand));
                let allowed = releases.iter().copied().filter(is_allowed);
                let best = || allowed.max_by_key(|it| (is_preferred(&it.archive()), Version::new(&it.version)));
                let release = fixed.get(&name).copied().or_else(best);
                let release = release.ok_or_else(|| conflict(&releases[0].name, &demanded).at(&wish.place))?;
                chosen.push((name, release));

                for Dependency { name, version: demand } in release.dependencies.iter().flatten() {
                    let name = name_key(name);
                    let suits = |version: &String| Version::new(version).satisfies(demand);
                    let is_new = demands.entry(name.clone()).or_default().insert(demand, &release.name).is_none();
                    if is_new && chosen.iter().any(|(taken, release)| *taken == name && !suits(&release.version)) {
                        continue 'again;
                    } else if !at_hand.settled.contains(&name) && !at_hand.installed.get(&name).is_some_and(suits) {
                        queue.push_back((name, wish));
                    }
                }
            }
            return Ok(chosen.into_iter().map(|(_, release)| release.archive()).collect());
        }
    }

    fn unknown(&self, wish: &LibraryWish) -> Diagnostic {
        let mut names: Vec<_> = self.libraries.iter().map(|release| &release.name).collect();
        names.dedup();
        let help = match nearest_name(&wish.name, &names) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "use the name that Arduino's Library Manager shows, or put it in the `libraries` folder".into(),
        };
        Diagnostic::new(format!("unknown library `{}`", wish.name)).help(help).at(&wish.place)
    }
}

fn exact_release<'a>(wish: &LibraryWish, releases: &[&'a Release]) -> Result<Option<&'a Release>, Diagnostic> {
    let Some(version) = &wish.version else { return Ok(None) };
    let found = releases.iter().find(|release| Version::new(&release.version) == Version::new(version));
    found.copied().map(Some).ok_or_else(|| {
        let mut versions: Vec<_> = releases.iter().map(|release| &*release.version).collect();
        versions.sort_by_key(|version| std::cmp::Reverse(Version::new(version)));
        let lacking = Diagnostic::new(format!("the library {} has no version {version}", wish.name));
        lacking.help(format!("it has {}", versions.join(", "))).at(&wish.place)
    })
}

fn conflict(name: &str, demands: &BTreeMap<&str, &str>) -> Diagnostic {
    let demands = demands.iter().filter(|(demand, _)| !demand.is_empty());
    let demands: Vec<_> = demands.map(|(demand, by)| format!("{by} needs {demand}")).collect();
    Diagnostic::new(format!("no version of the library {name} will do: {}", demands.join(", and ")))
        .help(format!("choose one with a line `{name}@VERSION` in libraries.txt"))
}
