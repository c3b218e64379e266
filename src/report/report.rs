//! An outcome together with how the process ends, so that no report can disagree with the exit code.

use mokxi_project::Diagnostic;
use mokxi_runner::Outcome;

pub struct Report<'a> {
    pub outcome: &'a Outcome,
    pub exit_code: u8,
    /// What went wrong after the tests, such as a file that could not be written.
    pub errors: Vec<Diagnostic>,
    pub timeouts_allowed: bool,
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome, timeout_exit_code: u8) -> Report<'a> {
        let exit_code = outcome.exit_code(timeout_exit_code);
        Report { outcome, exit_code, errors: Vec::new(), timeouts_allowed: timeout_exit_code == 0 }
    }

    /// Turns a pass into a mistake, and gives the error back to be shown.
    pub fn spoil(&mut self, error: Diagnostic) -> &Diagnostic {
        if self.exit_code == 0 {
            self.exit_code = 2;
        }
        self.errors.push_mut(error)
    }
}
