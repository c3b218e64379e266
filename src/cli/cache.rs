//! `mokxi cache`.

use std::path;
use std::process::ExitCode;

use clap::Subcommand;
use mokxi_arduino::{cache_size, clear_cache, default_cache_folder, size_in_words};
use mokxi_project::Diagnostic;

use crate::console::Console;

#[derive(Subcommand)]
pub enum CacheAction {
    /// Delete the compiled code and the downloads
    Clear,
}

pub fn run(action: Option<CacheAction>) -> ExitCode {
    let mut console = Console::new(false);
    let folder = default_cache_folder();
    let folder = path::absolute(&folder).unwrap_or(folder);
    let result = match action {
        None => cache_size(&folder).map(|size| format!("{}\n{}\n", folder.display(), size_in_words(size))),
        Some(CacheAction::Clear) => clear_cache(&folder, || console.complain("Waiting for a build to finish\n"))
            .map(|size| format!("Deleted {} from {}\n", size_in_words(size), folder.display())),
    };
    match result {
        Ok(lines) => {
            console.print(&lines);
            ExitCode::SUCCESS
        }
        Err(error) => {
            console.error(&Diagnostic::new(error.to_string()));
            ExitCode::from(2)
        }
    }
}
