//! The serial output of several boards as one stream, in which each line starts with its board's id.

use crate::transcript::Transcript;

/// A line that never ends is broken here.
const LONGEST_LINE: usize = 4 << 10;

pub struct Labeller {
    /// For each board, its label and the line that it is printing.
    lines: Vec<(String, Vec<u8>)>,
    pub transcript: Transcript,
}

impl Labeller {
    pub fn new<'a>(ids: impl Iterator<Item = &'a str>) -> Labeller {
        Labeller { lines: ids.map(|id| (format!("[{id}] "), Vec::new())).collect(), transcript: Transcript::default() }
    }

    pub fn push(&mut self, board: usize, byte: u8, show: impl FnMut(u8)) {
        let line = &mut self.lines[board].1;
        line.push(byte);
        if byte == b'\n' || line.len() == LONGEST_LINE {
            self.end_line(board, show);
        }
    }

    pub fn finish(&mut self, mut show: impl FnMut(u8)) {
        (0..self.lines.len()).for_each(|board| self.end_line(board, &mut show));
    }

    fn end_line(&mut self, board: usize, mut show: impl FnMut(u8)) {
        let (label, line) = &mut self.lines[board];
        let Some(&last) = line.last() else { return };
        for byte in label.bytes().chain(line.drain(..)).chain((last != b'\n').then_some(b'\n')) {
            self.transcript.push(byte);
            show(byte);
        }
    }
}
