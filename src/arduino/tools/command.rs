//! Starting a tool.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Output};
use std::sync::atomic::Ordering;

use super::{Tools, response_file};
use crate::{Error, diagnostics, files};

/// Variables that would let the host's own C set-up into the firmware, or send files elsewhere.
const HOST_VARIABLES: &[&str] = &[
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "DEPENDENCIES_OUTPUT",
    "SUNPRO_DEPENDENCIES",
];

/// The action's inputs, of which one is a token.
const INPUT_PREFIX: &[u8] = b"MOKXI_INPUT_";

/// Windows allows a command 32,767 characters.
const LONGEST_COMMAND: usize = 30_000;

#[derive(Clone)]
pub struct Command {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub working_folder: PathBuf,
    pub input: Vec<u8>,
}

impl Command {
    pub fn with(mut self, arguments: &[&str]) -> Command {
        self.arguments.extend(arguments.iter().map(|&argument| argument.into()));
        self
    }

    pub fn has(&self, argument: &str) -> bool {
        self.arguments.iter().any(|given| given == argument)
    }

    /// Whether the program is a compiler's driver, which understands the flags that we add.
    pub fn is_compiler(&self) -> bool {
        let name = files::name(&self.program);
        matches!(name.trim_end_matches(".exe").rsplit('-').next(), Some("gcc" | "g++" | "cc" | "c++"))
    }
}

impl Tools {
    pub(super) fn command(&self, recipe: &str, lists: &[(&str, &[String])]) -> Result<Command, Error> {
        let mut arguments = self.properties.command(recipe, lists)?;
        let name = arguments.remove(0);
        let program = which::which(&name).map_err(|_| {
            let advice = match Path::new(&name).components().count() {
                _ if name.contains("avr-") => "on Debian and Ubuntu run `sudo apt-get install gcc-avr avr-libc`",
                1 => "install it, and put it on the PATH",
                _ => "install the platform again",
            };
            Error::Setup(format!("the platform's tool {name} is not installed; {advice}"))
        })?;
        Ok(Command { program, arguments, working_folder: self.scratch.path().into(), input: Vec::new() })
    }

    /// Runs any program to its end, whatever its exit code.
    pub(super) fn start(&self, command: &Command) -> Result<Output, Error> {
        let run = || {
            // A file, since a pipe would need a thread to feed it while the output is read.
            let mut input = tempfile::tempfile_in(&self.scratch)?;
            input.write_all(&command.input)?;
            input.rewind()?;
            let mut process = process::Command::new(&command.program);
            let names = std::env::vars_os().map(|(name, _)| name);
            let inputs = names.filter(|name| name.as_encoded_bytes().starts_with(INPUT_PREFIX));
            for variable in inputs.chain(HOST_VARIABLES.iter().map(Into::into)) {
                process.env_remove(variable);
            }
            // Messages are parsed, so they must be in English.
            process.env("LC_ALL", "C").env("TMPDIR", self.scratch.path());
            process.args(&command.arguments).current_dir(&command.working_folder).stdin(input).output()
        };
        let output = run().map_err(Error::cannot("run", &command.program))?;
        // Without an exit code it was killed, which says nothing about the sketch.
        output.status.code().ok_or(output.status).map_err(Error::cannot("finish", &command.program))?;
        Ok(output)
    }

    /// [`Tools::start`] for the compiler, the archiver and the linker.
    pub(super) fn start_compiler(&self, command: &Command) -> Result<Output, Error> {
        self.compiled.store(true, Ordering::Relaxed);
        if command.arguments.iter().map(|argument| argument.len() + 3).sum::<usize>() < LONGEST_COMMAND {
            return self.start(command);
        }
        let write = || -> io::Result<_> {
            let mut file = tempfile::NamedTempFile::new_in(&self.scratch)?;
            file.write_all(response_file::join(&command.arguments).as_bytes())?;
            Ok(file.into_temp_path())
        };
        let file = write().map_err(Error::cannot("write to", self.scratch.path()))?;
        self.start(&Command { arguments: vec![format!("@{}", files::as_text(&file)?)], ..command.clone() })
    }

    /// [`Tools::start_compiler`] for a command that must succeed. Returns what it printed.
    pub(super) fn run_compiler(&self, command: &Command) -> Result<String, Error> {
        let output = self.start_compiler(command)?;
        if !output.status.success() {
            let messages = self.moves().in_messages(&String::from_utf8_lossy(&output.stderr));
            return Err(diagnostics::compile_error(messages, &self.sketch_folder));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
