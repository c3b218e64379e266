//! Arduino's `key=value` files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::recipe;
use crate::{Error, files};

/// The suffix that marks a key as meant for this operating system.
pub const OS: &str = if cfg!(target_os = "macos") { "macosx" } else { std::env::consts::OS };

/// Keys keep their order, because a menu's first option is its default.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    text: IndexMap<String, String>,
    /// Filled in after a recipe is split, so that no space, quote or brace in a path has any meaning.
    paths: HashMap<String, String>,
}

impl Properties {
    pub fn read(path: &Path) -> Result<Properties, Error> {
        Ok(Properties::parse(&String::from_utf8_lossy(&files::read_text(path)?)))
    }

    pub fn read_optional(path: &Path) -> Result<Properties, Error> {
        if path.exists() { Properties::read(path) } else { Ok(Properties::default()) }
    }

    pub fn parse(text: &str) -> Properties {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let pairs = lines.filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim(), value.trim()));
        let for_this_os = |(key, value)| Some((str::strip_suffix(key, OS)?.strip_suffix('.')?, value));
        let mut properties = Properties::default();
        properties.set_all(pairs.clone().chain(pairs.filter_map(for_this_os)));
        properties
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.text.get(key).map(String::as_str)
    }

    pub fn set_all<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.text.extend(pairs.into_iter().map(|(key, value)| (key.into(), value.into())));
    }

    pub fn set_path(&mut self, key: &str, path: &Path) -> Result<(), Error> {
        self.paths.insert(key.into(), files::as_text(path)?);
        Ok(())
    }

    /// Adds one argument to a property's flags, whatever characters it holds.
    pub fn append_argument(&mut self, key: &str, argument: &str) {
        let reference = format!("{key}#{}", self.paths.len());
        *self.text.entry(key.into()).or_default() += &format!(" {{{reference}}}");
        self.paths.insert(reference, argument.into());
    }

    pub fn merge(&mut self, overrides: Properties) {
        self.text.extend(overrides.text);
    }

    /// The properties that start with `prefix.`, without it.
    pub fn below(&self, prefix: &str) -> Properties {
        let mut below = Properties::default();
        below.set_all(
            self.text
                .iter()
                .filter_map(|(key, value)| Some((key.strip_prefix(prefix)?.strip_prefix('.')?, value.as_str()))),
        );
        below
    }

    /// The distinct first words of the keys.
    pub fn branches(&self) -> Vec<&str> {
        self.text.keys().filter_map(|key| key.split('.').next()).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// A key's value with its `{references}` to other text filled in.
    pub fn expand_key(&self, key: &str) -> Result<Option<String>, Error> {
        self.get(key).map(|value| self.expand(key, value, &[])).transpose()
    }

    /// The keys of a step's recipes, in the order in which they run: those like `{step}.1.pattern`, else `{step}.pattern`.
    pub fn recipes(&self, step: &str) -> Vec<String> {
        let is_recipe =
            |(key, value): &(&String, &String)| key.starts_with(step) && key.ends_with(".pattern") && !value.is_empty();
        let mut keys: Vec<String> = self.text.iter().filter(is_recipe).map(|(key, _)| key.clone()).collect();
        if keys.len() > 1 {
            keys.retain(|key| key[step.len()..] != *".pattern");
        }
        keys.sort();
        keys
    }

    /// Each `NAME` for which a recipe of the build refers to `{runtime.tools.NAME.path}`, even if the platform gives
    /// that a default. A name may end in `-VERSION`. Tools that only upload or debug are not among them.
    pub fn tools_needed(&self) -> Result<BTreeSet<String>, Error> {
        fn tool(key: &str) -> Option<&str> {
            key.strip_prefix("runtime.tools.")?.strip_suffix(".path")
        }
        let mut without_tools = self.clone();
        without_tools.text.retain(|key, _| tool(key).is_none());
        let mut names = BTreeSet::new();
        for key in self.recipes("recipe.").iter().filter(|key| !key.starts_with("recipe.hooks.savehex.")) {
            let line = without_tools.expand_key(key)?.unwrap_or_default();
            names.extend(recipe::references(&line).filter_map(tool).map(String::from));
        }
        Ok(names)
    }

    /// A recipe's program and arguments. Each of `lists` gives the arguments that a reference stands for.
    pub fn command(&self, key: &str, lists: &[(&str, &[String])]) -> Result<Vec<String>, Error> {
        let missing = || Error::Setup(format!("the platform has no {key}"));
        let line = self.expand(key, self.get(key).filter(|line| !line.is_empty()).ok_or_else(missing)?, lists)?;
        let words =
            recipe::split(&line).ok_or_else(|| Error::Setup(format!("the platform's {key} has an open quote")))?;
        let list = |key: &str| lists.iter().find(|(name, _)| *name == key).map(|&(_, list)| list);
        let value = |key: &str| list(key).map(|list| list.join(" ")).or(self.paths.get(key).cloned());
        let script = recipe::shell_script(&words);
        let fill = |(index, &word): (usize, &&str)| match recipe::sole_reference(word).and_then(list) {
            Some(arguments) => arguments.to_vec(),
            None if script == Some(index) => {
                vec![recipe::fill_script(word, |key| list(key).map(Vec::from).or(value(key).map(|path| vec![path])))]
            }
            None => vec![recipe::fill(word, value)],
        };
        let command: Vec<String> = words.iter().enumerate().flat_map(fill).filter(|word| !word.is_empty()).collect();
        if command.is_empty() { Err(missing()) } else { Ok(command) }
    }

    /// Works in passes, since one reference may build the name of another: `{build.{build.mcu}.flags}`.
    fn expand(&self, key: &str, value: &str, lists: &[(&str, &[String])]) -> Result<String, Error> {
        const MOST_PASSES: usize = 32;
        const LONGEST: usize = 1 << 20;

        let comes_later = |key: &str| self.paths.contains_key(key) || lists.iter().any(|(name, _)| *name == key);
        let mut text = value.to_owned();
        for _ in 0..MOST_PASSES {
            let filled = recipe::fill(&text, |key| self.text.get(key).filter(|_| !comes_later(key)).cloned());
            if filled == text {
                return Ok(text);
            } else if filled.len() > LONGEST {
                break;
            }
            text = filled;
        }
        Err(Error::Setup(format!("the platform's {key} uses a property that refers to itself")))
    }
}
