//! Standard output and standard error, and how serial output and other lines share them.

use std::io::{self, Write};
use std::mem;

use mokxi_project::Diagnostic;
use mokxi_report::terminal;
use mokxi_report::text::Printable;
use same_file::Handle;

/// How serial output is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Serial {
    /// Control bytes are spelled out, and each line starts with this.
    Spelled { gutter: &'static str },
    /// Byte for byte, except in a GitHub log.
    Unchanged,
}

/// [`Console::print`] or [`Console::complain`].
type Say = fn(&mut Console, &str);

pub struct Console {
    /// GitHub's runner keeps the order only within one stream, and its commands depend on order.
    stdout_is_github_log: bool,
    spelling: Printable,
    in_serial_line: bool,
    /// Lines that came in the middle of a serial line, and wait for its end.
    held: Vec<(Say, String)>,
    closed: bool,
}

impl Console {
    pub fn new(on_github: bool) -> Console {
        let is_file =
            |stream: io::Result<Handle>| stream.and_then(|it| it.as_file().metadata()).is_ok_and(|it| it.is_file());
        // `> serial.txt` must get neither workflow commands nor the errors.
        let is_redirected = || is_file(Handle::stdout()) && !is_file(Handle::stderr());
        let (spelling, in_serial_line, held, closed) = Default::default();
        Console { stdout_is_github_log: on_github && !is_redirected(), spelling, in_serial_line, held, closed }
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn print(&mut self, text: &str) {
        self.write_stdout(anstream::stdout().lock(), text.as_bytes());
    }

    /// For what must reach the user even when standard output is piped away.
    pub fn complain(&mut self, text: &str) {
        if self.stdout_is_github_log { self.print(text) } else { _ = anstream::stderr().write_all(text.as_bytes()) }
    }

    pub fn error(&mut self, error: &Diagnostic) {
        self.complain(&terminal::error(error));
    }

    pub fn warning(&mut self, warning: &Diagnostic) {
        self.complain(&terminal::warning(warning));
    }

    /// Says it now, or else once the serial line that is under way has ended.
    pub fn between_lines(&mut self, say: Say, text: String) {
        self.held.push((say, text));
        self.release_held();
    }

    pub fn serial(&mut self, bytes: &[u8], how: Serial) {
        if how == Serial::Unchanged && !self.stdout_is_github_log {
            return self.show_serial(bytes, how);
        }
        let text = self.spelling.push(bytes);
        self.show_serial(text.as_bytes(), how);
    }

    /// Ends the serial output of a test, on a fresh line.
    pub fn end_serial(&mut self, how: Serial) {
        let rest = self.spelling.finish();
        self.show_serial(rest.as_bytes(), how);
        if self.in_serial_line {
            self.show_serial(b"\n", how);
        }
    }

    fn show_serial(&mut self, bytes: &[u8], how: Serial) {
        let (line_end, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1));
        for piece in [line_end, rest].into_iter().filter(|piece| !piece.is_empty()) {
            let mut shown = Vec::new();
            for line in piece.split_inclusive(|&byte| byte == b'\n') {
                let was_in_line = mem::replace(&mut self.in_serial_line, !line.ends_with(b"\n"));
                if let (Serial::Spelled { gutter }, false) = (how, was_in_line) {
                    shown.extend(gutter.as_bytes());
                }
                shown.extend(line);
            }
            self.write_stdout(io::stdout().lock(), &shown);
            self.release_held();
        }
    }

    fn release_held(&mut self) {
        if !self.in_serial_line {
            mem::take(&mut self.held).into_iter().for_each(|(say, text)| say(self, &text));
        }
    }

    fn write_stdout(&mut self, mut stdout: impl Write, bytes: &[u8]) {
        // The verdict does not depend on whether anybody reads along.
        let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
        self.closed |= written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    }
}
