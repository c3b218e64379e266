//! Has a sketch compiled, and turns what the builder says into notes and failures.

use std::env;
use std::path::{Path, PathBuf};

use mokxi_arduino::Sketch;
use mokxi_firmware::Firmware;
use mokxi_project::{Diagnostic, Source};
use mokxi_scenario::{Cause, Failure};
use mokxi_sim::{BoardType, Image};

use crate::{Progress, Request, SetupFailure, Tell};

pub fn compile_sketch(
    _request: &Request,
    sketch: &Sketch,
    board: &'static BoardType,
    tell: Tell,
) -> Result<(Firmware, Image), SetupFailure> {
    let main = shortened(&sketch.main);
    tell(Progress::Note(format!("Compiling {} for {}", main.display(), board.title)));
    let build =
        mokxi_arduino::build(sketch, board.fqbn, &mokxi_arduino::default_cache_folder()).map_err(build_failure)?;
    let how = if build.compiled { "Compiled with" } else { "Unchanged since it was compiled with" };
    tell(Progress::Note(format!("{how} {}", build.platform)));

    let unusable =
        |reason| Failure::new(Cause::Compile, format!("cannot run the build of {}: {reason}", main.display()));
    let firmware = Firmware::parse(&build.elf).map_err(|error| unusable(error.message))?;
    let image = Image::load(board, &firmware).map_err(unusable)?;
    Ok((firmware, image))
}

pub fn build_failure(error: mokxi_arduino::Error) -> SetupFailure {
    let mokxi_arduino::Error::Compile { diagnostics, output } = error else {
        return Diagnostic::new(error.to_string()).into();
    };
    let mut errors = diagnostics.into_iter().map(|error| {
        let place = error.file.and_then(|file| place_in(&shortened(&file), error.line, error.column));
        Diagnostic::new(error.message).at(&place)
    });
    let diagnostic = errors.next().unwrap_or_else(|| Diagnostic::new("the sketch does not compile"));
    let failure = Box::new(Failure { cause: Cause::Compile, diagnostic, clues: Vec::new() });
    SetupFailure { failure, more_errors: errors.collect(), compiler_output: output }
}

pub fn place_in(path: &Path, line: Option<u32>, column: Option<u32>) -> Option<mokxi_project::Place> {
    let line = line? as usize;
    Source::read(path).ok()?.place_at(line, column.unwrap_or(1) as usize)
}

/// From the working directory, if it is inside.
pub fn shortened(path: &Path) -> PathBuf {
    env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).into()
}
