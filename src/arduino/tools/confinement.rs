//! Keeps a stranger's sketch from putting the machine's files into its firmware or its error messages, and so into a
//! public log. It goes by the preprocessor's output, and is no sandbox.

use std::path::PathBuf;

use super::scan::Scan;
use super::{Role, Tools};
use crate::{Error, files};

impl Tools {
    pub fn confine_to<'a>(&mut self, folders: impl Iterator<Item = &'a PathBuf>) {
        let own = [self.sketch_folder.clone(), self.build_folder().into()];
        self.readable_folders = Some(folders.filter_map(|folder| files::absolute(folder).ok()).chain(own).collect());
    }

    pub(super) fn check_confinement(&self, scan: &Scan, role: &Role) -> Result<(), Error> {
        let Some(folders) = self.readable_folders.as_ref().filter(|_| !matches!(role, Role::Core)) else {
            return Ok(());
        };
        let is_readable = |path: &String| {
            files::absolute(path.as_ref()).is_ok_and(|path| folders.iter().any(|folder| path.starts_with(folder)))
        };
        let outside = scan.off_include_path.iter().map(|path| self.roots.present(path)).find(|path| !is_readable(path));
        let deed = match outside {
            Some(path) => format!("include {path}, which is neither its own nor a library's"),
            None if scan.assembler_reads_file => "have the assembler read a file".into(),
            None => return Ok(()),
        };
        let refusal = mokxi_project::Diagnostic::new(format!("a sketch from a file or a link may not {deed}"));
        Err(Error::Mistake(refusal.help("if you trust it, save the sketch as a folder")))
    }
}
