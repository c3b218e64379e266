//! `mokxi init`: a first scenario and workflow for a folder. It never replaces a file.

mod build;
mod first_check;
mod templates;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mokxi_project::{Diagnostic, Project, is_present};
use mokxi_report::text::one_line;
use mokxi_runner::DEFAULT_SCENARIOS;
use mokxi_sim::{BOARDS, Bench};

use crate::console::Console;
use crate::github::cannot_write;
use crate::{args, session, wokwi};
use build::{Build, Tool};

#[derive(Args)]
pub struct Init {
    /// The project's folder [default: the working directory]
    path: Option<OsString>,
    /// The project's diagram, if it is not diagram.json
    #[arg(long, value_name = "FILE")]
    diagram_file: Option<OsString>,
}

pub fn run(options: &Init, arguments: &[OsString]) -> ExitCode {
    let written = write_files(options, wokwi::is_called(arguments), &mut Console::new(false));
    written.map_or_else(|mistake| session::refuse(mistake, arguments), |()| ExitCode::SUCCESS)
}

fn write_files(options: &Init, is_wokwi_cli: bool, console: &mut Console) -> Result<(), Diagnostic> {
    let path = args::path(&options.path).unwrap_or_default();
    let folder = Project::folder_of(&path)?;
    let absolute = dunce::canonicalize(Path::new(".").join(folder)).map_err(|error| cannot_write(folder, &error))?;
    let diagram_file = args::path(&options.diagram_file);
    // As `wokwi-cli`, a diagram that is missing is one to write.
    let to_read = diagram_file.as_deref().filter(|file| !is_wokwi_cli || is_present(&folder.join(file)));
    let project = Project::load(folder, to_read)?;
    let mut build = Build::find(&absolute, &project)?;
    if let Some((board, _)) = &project.board {
        build.board.clone_from(board);
    }
    console.print(&format!("Found {}\n", one_line(&build.description)));
    if let Some(warning) = board_warning(&project, &build) {
        console.warning(&warning);
    }

    let board = build.board_type();
    let board_name = board.map_or(&*build.board, |board| board.name);
    let check = first_check::find(&build.sources, board_name);
    let names_firmware = project.firmware.is_some() || project.elf.is_some();
    let scenario = templates::scenario(
        &absolute.file_name().unwrap_or_default().to_string_lossy(),
        (project.diagram.is_none() && project.board.is_none()).then_some(board_name),
        (!names_firmware && !matches!(build.tool, Tool::Mokxi)).then_some(&*build.firmware),
        check.as_ref(),
    );
    let [usual, other] = DEFAULT_SCENARIOS.map(|name| folder.join(name));
    let scenario_path = if is_present(&other) { other } else { usual };
    let is_new = create(&scenario_path, &scenario, console)?;

    if is_wokwi_cli && !build.firmware.is_empty() {
        create(&folder.join("wokwi.toml"), &templates::wokwi_toml(&build.firmware), console)?;
        if let Some(board) = board {
            let name = diagram_file.as_deref().unwrap_or("diagram.json".as_ref());
            create(&folder.join(name), &templates::diagram(board), console)?;
        }
    }

    let root = absolute.ancestors().find(|folder| is_present(&folder.join(".git"))).unwrap_or(&absolute);
    let from_root = with_slashes(absolute.strip_prefix(root).unwrap_or(&absolute));
    let workflow = templates::workflow(&from_root, &build.tool, diagram_file.as_deref().map(with_slashes).as_deref());
    create(&workflow_path(root, &from_root), &workflow, console)?;

    if is_new && check.is_none() {
        let nothing = format!("{} needs the text to wait for, and fails until it has it", scenario_path.display());
        console.warning(&Diagnostic::new(nothing).help("no text was found that the firmware always prints"));
    }
    let first = if matches!(build.tool, Tool::Mokxi) { "run" } else { "build the firmware, then run" };
    console.print(&format!("Next, {first} `mokxi test` in the project's folder\n"));
    Ok(())
}

fn board_warning(project: &Project, build: &Build) -> Option<Diagnostic> {
    let help = "the files are written all the same, but cannot run yet";
    if let Some(file) = &project.diagram {
        return Some(Diagnostic::new(Bench::new(&file.diagram).err()?.message).at(&file.parts_place).help(help));
    }
    let boards = BOARDS.iter().map(|board| board.name).collect::<Vec<_>>().join(", ");
    let unknown = Diagnostic::new(format!("the board `{}` is not simulated; the boards are: {boards}", build.board));
    build.board_type().is_none().then(|| unknown.help(help))
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Each project of a repository gets a workflow of its own.
fn workflow_path(root: &Path, from_root: &str) -> PathBuf {
    let words = from_root.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty());
    let name = ["mokxi"].into_iter().chain(words).collect::<Vec<_>>().join("-");
    let path = root.join(".github").join("workflows").join(name + ".yml");
    let working_directory = dunce::canonicalize(".").unwrap_or_default();
    path.strip_prefix(working_directory).unwrap_or(&path).into()
}

/// Whether the file was written, which it is only if nothing has its name.
fn create(path: &Path, text: &str, console: &mut Console) -> Result<bool, Diagnostic> {
    let shown = one_line(&path.display().to_string());
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(|error| cannot_write(path, &error))?;
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => console.print(&format!("Wrote {shown}\n")),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            console.print(&format!("Kept {shown}, which exists already\n"));
            return Ok(false);
        }
        Err(error) => return Err(cannot_write(path, &error)),
    }
    Ok(true)
}
