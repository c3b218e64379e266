//! The `mokxi` command.

mod action;
mod args;
mod console;
mod github;
mod narrator;
mod request;
mod session;
mod wokwi;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use mokxi_project::Diagnostic;
use mokxi_sim::BOARDS;

use args::{Cli, Command};
use session::Caller;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().collect();
    if wokwi::is_called(&arguments) {
        return wokwi::main(&arguments);
    }
    let command = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command,
        Err(error) if args::is_mistake(&error) => {
            return session::refuse(args::mistake(&error), &arguments);
        }
        Err(help) => help.exit(),
    };
    match command {
        Command::Run(options) => session::run(&arguments, &options, Caller::Run),
        Command::Test(options) => session::run(&arguments, &options, Caller::Test),
        Command::Action => action::run(),
        Command::Boards => list_boards(),
        Command::Login(_) => {
            let refusal = Diagnostic::new("there are no accounts to log in to or to pull from")
                .help("nothing here needs a token; download the project and pass it to `mokxi run`");
            session::refuse(refusal, &arguments)
        }
    }
}

fn list_boards() -> ExitCode {
    let heading = ["NAME", "BOARD", "CHIP", "IN A DIAGRAM"].map(String::from);
    let boards = BOARDS.iter().map(|it| [it.name, it.title, it.chip(), &it.part_types.join(", ")].map(String::from));
    let rows: Vec<_> = [heading].into_iter().chain(boards).collect();
    let [names, titles, chips] = [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for [name, title, chip, types] in &rows {
        _ = writeln!(io::stdout(), "{name:names$}  {title:titles$}  {chip:chips$}  {types}");
    }
    ExitCode::SUCCESS
}
