//! Finds or compiles each board's firmware.

use std::fs;
use std::path::Path;

use mokxi_arduino::Sketch;
use mokxi_firmware::Firmware;
use mokxi_project::{Diagnostic, NamedFile, Project};
use mokxi_scenario::{FirmwareChoice, lookup_mistake};
use mokxi_sim::{Bench, BoardType, Image};

use crate::compile::{build_failure, compile_sketch, place_in};
use crate::request::first_existing;
use crate::{Manner, Progress, Request, SetupFailure, Tell};

/// The command line's choice wins, then the scenario's, then the project's, and last the sketch is compiled.
pub fn for_each_board(
    request: &Request,
    from_scenario: &[FirmwareChoice],
    project: &Project,
    bench: &Bench,
    tell: Tell,
) -> Result<Vec<(Firmware, Image)>, SetupFailure> {
    let from_flag =
        |path: &Path| NamedFile { path: first_existing(path.into(), project.folder.join(path)), place: None };
    let mut choices: Vec<_> = request.firmware.iter().map(|flag| read_flag(flag, from_flag)).collect();
    let mut symbols = request.elf.as_deref().map(from_flag);
    if choices.is_empty() {
        choices.extend(symbols.take().map(|file| FirmwareChoice { board: None, file }));
    }
    if request.compile && !choices.is_empty() {
        return Err(Diagnostic::new("`--compile` cannot be used with `--firmware` or `--elf`").into());
    }
    if choices.is_empty() && !request.compile {
        choices.extend_from_slice(from_scenario);
    }

    let mut chosen = vec![None; bench.boards().len()];
    for FirmwareChoice { board, file } in &choices {
        let id = bench.board(board.as_deref()).map_err(|error| lookup_mistake(error).at(&file.place))?;
        if chosen[id.0].replace(file).is_some() {
            let twice = format!("{} is given more than one firmware", bench.boards()[id.0].id);
            return Err(Diagnostic::new(twice).at(&file.place).into());
        }
    }
    let boards = bench.boards().iter().zip(chosen);
    boards
        .map(|(board, file)| match file {
            Some(file) => Ok(load(file, symbols.as_ref(), board.kind, tell)?),
            None => from_project(project, request, board.kind, tell),
        })
        .collect()
}

/// Reads `FILE` or `BOARD=FILE`. A file's own name may hold `=`.
fn read_flag(flag: &Path, find: impl Fn(&Path) -> NamedFile) -> FirmwareChoice {
    let whole = find(flag);
    match flag.to_str().and_then(|flag| flag.split_once('=')) {
        Some((board, path)) if !whole.path.exists() && !board.contains(['/', '\\']) => {
            FirmwareChoice { board: Some(board.into()), file: find(path.as_ref()) }
        }
        _ => FirmwareChoice { board: None, file: whole },
    }
}

fn from_project(
    project: &Project,
    request: &Request,
    board: &'static BoardType,
    tell: Tell,
) -> Result<(Firmware, Image), SetupFailure> {
    let named = project.firmware.as_ref().or(project.elf.as_ref()).filter(|_| !request.compile);
    if let Some(file) = named.filter(|file| file.path.exists()) {
        let elf = project.elf.as_ref().filter(|elf| elf.path != file.path);
        return Ok(load(file, elf, board, tell)?);
    }

    let folder = if project.folder == Path::new("") { Path::new(".") } else { &project.folder };
    let missing = named.map(|file| (format!("{} does not exist", file.path.display()), &file.place));
    if request.manner == Manner::WokwiCli && !request.compile {
        let (missing, place) = missing.unwrap_or(("no wokwi.toml names a firmware file".into(), &None));
        return Err(Diagnostic::new(missing)
            .at(place)
            .help("build it first, or name a build with `--elf FILE`")
            .into());
    }
    match (Sketch::find(folder).map_err(build_failure)?, missing) {
        (Some(sketch), missing) => {
            if let Some((missing, place)) = missing {
                tell(Progress::Warning(Diagnostic::new(missing + ", so the sketch is compiled instead").at(place)));
            }
            compile_sketch(request, &sketch, board, tell)
        }
        (None, Some((missing, place))) => Err(Diagnostic::new(missing + ", and there is no sketch to compile")
            .at(place)
            .help("build it first")
            .into()),
        (None, None) => Err(Diagnostic::new(format!("there is no sketch in the folder {}", folder.display()))
            .help("to run a build, name it with `--firmware FILE` or as `firmware` in wokwi.toml")
            .into()),
    }
}

fn read(file: &NamedFile) -> Result<Firmware, Diagnostic> {
    let shown = file.path.display();
    let bytes = fs::read(&file.path)
        .map_err(|error| Diagnostic::new(format!("cannot read {shown}: {error}")).at(&file.place))?;
    Firmware::parse(&bytes).map_err(|error| {
        let place = place_in(&file.path, error.line, None).or_else(|| file.place.clone());
        Diagnostic::new(format!("{shown} is not usable firmware: {}", error.message)).at(&place)
    })
}

fn with_symbols(firmware: &Firmware, elf: &NamedFile) -> Result<Firmware, Diagnostic> {
    let other_build = || Diagnostic::new(format!("{} is not of the same build as the firmware", elf.path.display()));
    firmware.with_symbols_from(&read(elf)?).ok_or_else(|| other_build().at(&elf.place))
}

fn load(
    file: &NamedFile,
    elf: Option<&NamedFile>,
    board: &'static BoardType,
    tell: Tell,
) -> Result<(Firmware, Image), Diagnostic> {
    let mut firmware = read(file)?;
    match elf.map(|elf| with_symbols(&firmware, elf)) {
        Some(Ok(with_symbols)) => firmware = with_symbols,
        Some(Err(unusable)) => {
            tell(Progress::Warning(unusable.help("the firmware runs all the same, without its symbols")))
        }
        None => {}
    }
    let image = Image::load(board, &firmware)
        .map_err(|reason| Diagnostic::new(format!("cannot run {}: {reason}", file.path.display())).at(&file.place))?;
    tell(Progress::Note(format!("Running {} on {}", file.path.display(), board.title)));
    Ok((firmware, image))
}
