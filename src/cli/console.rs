//! Shows a run as it happens.

use std::io::{self, Write};
use std::mem;

use mokxi_project::Diagnostic;
use mokxi_report::terminal;
use mokxi_report::text::Printable;
use mokxi_runner::{Outcome, Progress};

/// Marks serial output among a scenario's steps.
const GUTTER: &str = "       | ";
/// More would bury the verdict. The job summary lists them all.
const MOST_WARNINGS: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Show {
    pub serial: bool,
    /// Sends everything else to standard error, so that the serial output can be piped.
    pub serial_alone_on_stdout: bool,
    pub passing_steps: bool,
}

pub struct Console {
    show: Show,
    /// GitHub's runner keeps the order only within one stream, and its commands depend on order.
    stdout_only: bool,
    serial: Printable,
    in_serial_line: bool,
    /// Lines of steps that ended in the middle of a serial line, and wait for its end.
    held_steps: String,
    warnings: usize,
    closed: bool,
}

impl Console {
    pub fn new(show: Show, stdout_only: bool) -> Console {
        let (serial, held_steps) = Default::default();
        Console { show, stdout_only, serial, in_serial_line: false, held_steps, warnings: 0, closed: false }
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn follow(&mut self, progress: &Progress) {
        match progress {
            Progress::Note(note) => self.status(&terminal::note(note)),
            Progress::Warning(warning) => {
                self.warnings += 1;
                if self.warnings <= MOST_WARNINGS {
                    self.complain(&terminal::warning(warning));
                }
            }
            Progress::TestStarted { .. } if self.show.serial_alone_on_stdout => {}
            Progress::TestStarted { name, .. } => self.status(&terminal::test_start(name)),
            Progress::Serial(bytes) if self.show.serial => {
                let text = self.serial.push(bytes);
                self.serial_text(&text);
            }
            Progress::StepEnded(step) if self.show.passing_steps || !step.passed => {
                self.held_steps += &terminal::step(step);
                self.release_steps();
            }
            Progress::Serial(_) | Progress::StepEnded(_) => {}
            Progress::TestEnded(test) => {
                let rest = self.serial.finish();
                self.serial_text(&rest);
                if self.in_serial_line {
                    self.serial_text("\n");
                }
                self.status(&terminal::test_end(test));
            }
        }
    }

    pub fn conclude(&mut self, outcome: &Outcome) {
        if self.warnings > MOST_WARNINGS {
            let more = Diagnostic::new(format!("{} more warnings are not shown", self.warnings - MOST_WARNINGS));
            self.complain(&terminal::warning(&more));
        }
        match &outcome.setup_failure {
            Some(failure) => self.complain(&terminal::setup_failure(failure)),
            None => self.status(&terminal::verdict(outcome)),
        }
    }

    pub fn error(&mut self, error: &Diagnostic) {
        self.complain(&terminal::error(error));
    }

    pub fn print(&mut self, text: &str) {
        // The verdict does not depend on whether anybody reads along.
        let mut stdout = anstream::stdout().lock();
        let written = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
        self.closed |= written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    }

    fn complain(&mut self, text: &str) {
        if self.stdout_only { self.print(text) } else { _ = anstream::stderr().write_all(text.as_bytes()) }
    }

    fn status(&mut self, text: &str) {
        if self.show.serial_alone_on_stdout { self.complain(text) } else { self.print(text) }
    }

    fn serial_text(&mut self, text: &str) {
        let (line_end, rest) = text.split_at(text.find('\n').map_or(0, |at| at + 1));
        for piece in [line_end, rest].into_iter().filter(|piece| !piece.is_empty()) {
            let mut shown = String::new();
            for line in piece.split_inclusive('\n') {
                if !mem::replace(&mut self.in_serial_line, !line.ends_with('\n')) && !self.show.serial_alone_on_stdout {
                    shown += GUTTER;
                }
                shown += line;
            }
            self.print(&shown);
            self.release_steps();
        }
    }

    fn release_steps(&mut self) {
        if !self.in_serial_line && !self.held_steps.is_empty() {
            let steps = mem::take(&mut self.held_steps);
            self.status(&steps);
        }
    }
}
