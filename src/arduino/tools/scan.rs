//! Preprocesses a source file, to learn all that compiling it depends on.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::inputs::{Inputs, Places};
use super::roots::{Pins, Roots};
use super::{Role, Tools, Unit};
use crate::source::{Include, Marker, Move, lexer};
use crate::{Error, diagnostics, files};

/// `-dI` keeps each `#include` in the output, and `-v` lists the folders that are searched.
const TRACING: &[&str] = &["-E", "-dI", "-Wp,-v"];

/// With these, a macro that reads the clock shows in the output as itself.
const STOPPED_CLOCK: &[&str] =
    &["-Wno-builtin-macro-redefined", "-D__DATE__=__DATE__", "-D__TIME__=__TIME__", "-D__TIMESTAMP__=__TIMESTAMP__"];

static CLOCK: LazyLock<Regex> = LazyLock::new(|| Regex::new("__(?:DATE|TIME|TIMESTAMP)__").unwrap());

/// The paths in it are portable.
#[derive(Serialize, Deserialize)]
pub(super) struct Scan {
    /// The files that were read, and every place where a new file would be read instead. `None` if the result depends
    /// on files that cannot be told.
    pub inputs: Option<Inputs>,
    pub pins: Pins,
    pub reads_clock: bool,
    pub assembler_reads_file: bool,
    /// The files that were read, and are in none of the folders that are searched.
    pub off_include_path: Vec<String>,
    /// The files that the code comes from, as the compiler names them.
    pub sources: BTreeSet<String>,
    #[serde(with = "serde_bytes")]
    pub tabs_with_prototypes: Vec<u8>,
    /// The compiler's messages, if it failed.
    failure: Option<String>,
}

impl Scan {
    fn missing_header(&self) -> Option<&str> {
        let mut fatal_errors = self.failure.as_ref()?.lines().filter_map(|line| line.split_once(": fatal error: "));
        fatal_errors.find_map(|(_, message)| message.strip_suffix(": No such file or directory"))
    }
}

impl Tools {
    /// The first header that a unit includes in vain.
    pub fn missing_header(&self, unit: &Unit, includes: &[PathBuf]) -> Result<Option<String>, Error> {
        let command = self.compile_command(unit, includes, true)?;
        let scan = self.scan(&command, &self.output_path(&unit.object)?, &unit.role)?;
        Ok(scan.missing_header().map(|header| self.roots.present(header)))
    }

    /// Uses the compile command itself rather than `recipe.preproc.macros`, which reads C as C++ and so may take other
    /// branches and other headers than the compiler will.
    pub(super) fn scan(&self, compile: &Command, output: &str, role: &Role) -> Result<Scan, Error> {
        let mut command = compile.clone().with(TRACING).with(STOPPED_CLOCK);
        command.arguments.retain(|argument| !matches!(argument.as_str(), "-MMD" | "-MD" | "-MP" | "-P"));
        command.arguments.iter_mut().filter(|argument| *argument == output).for_each(|argument| *argument = "-".into());
        let key = self.key(&command);
        let is_current = |scan: &Scan| {
            self.roots.are_where(&scan.pins) && scan.inputs.as_ref().is_some_and(|inputs| self.observer.matches(inputs))
        };
        if let Some(scan) = self.cache.get(key).filter(is_current) {
            return Ok(scan);
        }

        let output = self.start_compiler(&command)?;
        let stderr = String::from_utf8_lossy(&output.stderr).replace("\r\n", "\n");
        let (search_list, messages) = stderr.split_once("End of search list.\n").unwrap_or(("", &stderr));
        let mut trace = Trace::new(search_list, &command, &output.stdout);
        let assembler_reads_file = assembler_reads_file(&trace.code);
        let places = trace.places(&self.roots).filter(|_| !assembler_reads_file);
        let scan = Scan {
            inputs: places.map(|places| self.observer.observe(places)),
            pins: self.roots.pins(&trace.code),
            reads_clock: CLOCK.is_match(&trace.code),
            assembler_reads_file,
            off_include_path: trace
                .off_include_path()
                .map(|path| self.roots.portable(&path.to_string_lossy()))
                .collect(),
            sources: trace.sources.iter().map(|name| self.roots.portable(name)).collect(),
            tabs_with_prototypes: match role {
                Role::Tabs(tabs) if output.status.success() => {
                    self.roots.portable_tabs(&tabs.with_prototypes(&output.stdout))
                }
                _ => Vec::new(),
            },
            failure: (!output.status.success()).then(|| self.roots.portable(messages)),
        };
        scan.inputs.iter().for_each(|inputs| self.observer.recheck(inputs));
        // A missing header is a normal step in finding libraries. Other failures may be the machine's.
        if scan.inputs.is_some() && (scan.failure.is_none() || scan.missing_header().is_some()) {
            self.remember(key, &scan)?;
        }
        Ok(scan)
    }

    pub(super) fn check(&self, scan: &Scan) -> Result<(), Error> {
        let Some(messages) = &scan.failure else { return Ok(()) };
        let mut error = diagnostics::compile_error(self.roots.present(messages), &self.sketch_folder);
        if let Error::Compile { diagnostics, .. } = &mut error
            && let Some(fatal) = diagnostics.last_mut().filter(|_| scan.missing_header().is_some())
        {
            fatal.message += " (if it belongs to a library, list that in libraries.txt or put it in the sketch's `libraries` folder)";
        }
        Err(error)
    }
}

/// What the preprocessor's output tells of where it looked, or could have.
struct Trace<'a> {
    command: &'a Command,
    search_folders: Vec<PathBuf>,
    /// The output without its line markers.
    code: Vec<u8>,
    sources: BTreeSet<String>,
    read: BTreeSet<PathBuf>,
    headers: BTreeSet<String>,
    /// Where a header would be if it were beside the file that asks for it.
    neighbours: BTreeSet<PathBuf>,
}

impl<'a> Trace<'a> {
    fn new(search_list: &str, command: &'a Command, preprocessed: &[u8]) -> Trace<'a> {
        let folder = |line: &str| {
            let not_yet_there = || line.strip_prefix("ignoring nonexistent directory \"")?.strip_suffix('"');
            Some(command.working_folder.join(line.strip_prefix(' ').or_else(not_yet_there)?))
        };
        let mut trace = Trace {
            command,
            search_folders: search_list.lines().filter_map(folder).collect(),
            code: Vec::new(),
            sources: BTreeSet::new(),
            read: BTreeSet::new(),
            headers: BTreeSet::new(),
            neighbours: BTreeSet::new(),
        };
        trace.follow(preprocessed);
        trace
    }

    fn follow(&mut self, preprocessed: &[u8]) {
        let mut open_files: Vec<PathBuf> = Vec::new();
        for line in preprocessed.split_inclusive(|&byte| byte == b'\n') {
            let is_directive = line.starts_with(b"#");
            let Some(Marker { file, movement, .. }) = is_directive.then(|| Marker::parse(line)).flatten() else {
                self.code.extend(line);
                if let Some(include) = is_directive.then(|| Include::parse(line)).flatten() {
                    let beside = open_files.last().and_then(|file| file.parent()).filter(|_| include.is_quoted);
                    self.neighbours.extend(beside.map(|folder| folder.join(&include.name)));
                    self.headers.insert(include.name);
                }
                continue;
            };
            // The first marker names the source file itself.
            if open_files.is_empty() || movement == Some(Move::IntoHeader) {
                let path = self.command.working_folder.join(&file);
                self.read.extend((!is_pseudo_file(&file)).then(|| path.clone()));
                open_files.push(path);
            } else if movement == Some(Move::OutOfHeader) {
                open_files.pop();
            }
            self.sources.extend((!is_pseudo_file(&file)).then_some(file));
        }
    }

    fn off_include_path(&self) -> impl Iterator<Item = &PathBuf> {
        // The compiler may shorten the name of a folder of its own.
        let resolved = self.search_folders.iter().filter_map(|folder| files::absolute(folder).ok());
        let folders: Vec<_> = resolved.chain(self.search_folders.iter().cloned()).collect();
        self.read.iter().filter(move |file| {
            let mut below = folders.iter().filter_map(|folder| file.strip_prefix(folder).ok());
            !below.any(|rest| rest.components().all(|step| step != Component::ParentDir))
        })
    }

    /// `None` if some input cannot be told from the source.
    fn places(&mut self, roots: &Roots) -> Option<Places> {
        if self.search_folders.is_empty() || self.sources.is_empty() {
            return None;
        }
        let mut tested = headers_tested_for(&self.command.input)?;
        for file in &self.read {
            tested.extend(headers_tested_for(&fs::read(file).ok()?)?);
        }
        // The test may be in a macro, which looks beside whichever file uses it.
        let tabs_folder = (!self.command.input.is_empty()).then_some(self.command.working_folder.as_path());
        let folders: BTreeSet<&Path> = self.read.iter().filter_map(|file| file.parent()).chain(tabs_folder).collect();
        for (header, is_quoted) in tested {
            self.neighbours.extend(folders.iter().filter(|_| is_quoted).map(|folder| folder.join(&header)));
            self.headers.insert(header);
        }
        let portable = |path: &PathBuf| Some(roots.portable(path.to_str()?));
        Some(Places {
            files: self.read.iter().chain(&self.neighbours).map(portable).collect::<Option<_>>()?,
            headers: self.headers.clone(),
            folders: self.search_folders.iter().map(portable).collect::<Option<_>>()?,
        })
    }
}

fn assembler_reads_file(code: &[u8]) -> bool {
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)\.\s*(?i:incbin\b|include(?:\s|\\t)*\\?")"#).unwrap());
    // Macros make a directive of several strings.
    static BETWEEN_STRINGS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)"\s*""#).unwrap());

    DIRECTIVE.is_match(code) || DIRECTIVE.is_match(&BETWEEN_STRINGS.replace_all(code, b""))
}

/// Such as `<stdin>` and `<command-line>`, or the working folder, which ends in two slashes.
fn is_pseudo_file(name: &str) -> bool {
    name.starts_with('<') || name.ends_with("//")
}

/// The headers in a file's `__has_include` tests, which leave no trace in the preprocessor's output, and whether each
/// is in quotes. `None` if a macro gives a name.
fn headers_tested_for(text: &[u8]) -> Option<Vec<(String, bool)>> {
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)__has_include\w*\s*\((?:\s*([<"])([^>"]+))?"#).unwrap());
    // C libraries define a stand-in for compilers that lack the test.
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)^#\s*define\s+__has_include").unwrap());

    if !TEST.is_match(text) {
        return Some(Vec::new());
    }
    let code = lexer::tokens(text).map(|token| token.text).filter(|text| !STAND_IN.is_match(text));
    let header = |found: regex::bytes::Captures| {
        Some((String::from_utf8(found.get(2)?.as_bytes().into()).ok()?, &found[1] == b"\""))
    };
    TEST.captures_iter(&code.collect::<Vec<_>>().join(&b' ')).map(header).collect()
}
