//! The text on a display of characters or digits, and whether firmware has finished writing it.
//!
//! A count that goes from 09 to 10 reads 19 for a moment. No check may take that for what the display shows.

use mokxi_circuit::{Context, Time};

/// Firmware that pauses for this long has finished writing.
const PAUSE: Time = Time::from_millis(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Readout {
    pub rows: Vec<String>,
    pub is_segmented: bool,
    /// When the rows are whole, unless more is written. `None` while they are scanned: then they change without
    /// notice, and are whole once they have read alike for [`SCAN_MEMORY`](crate::SCAN_MEMORY).
    pub whole_from: Option<Time>,
    /// It changes when firmware starts on another text, so the rows before that were whole.
    pub texts_begun: u64,
}

/// Tells one text from the next, for a display that is written a cell at a time.
#[derive(Clone, Default)]
pub struct Writing {
    /// A bit for each cell of the present text.
    written: u128,
    /// Whether a cell has changed since firmware last said where to write.
    is_mid_word: bool,
    whole_from: Time,
    texts_begun: u64,
}

impl Writing {
    /// A cell that is written for the second time belongs to another text.
    pub fn write(&mut self, cell: usize, changes_it: bool, circuit: &mut Context) {
        if self.written >> cell & 1 == 1 {
            if std::mem::take(&mut self.is_mid_word) {
                // That text began in an earlier cell, as `10` does to the left of `9`, so the rows are a mixture.
                self.written = 0;
            } else {
                self.begin_text(circuit);
            }
        }
        self.go_on(circuit);
        self.written |= 1 << cell;
        self.is_mid_word |= changes_it;
    }

    pub fn move_cursor(&mut self) {
        self.is_mid_word = false;
    }

    /// For what puts a whole text on the display at once, as switching it on does.
    pub fn replace_text(&mut self, circuit: &mut Context) {
        self.begin_text(circuit);
        self.written = u128::MAX;
    }

    /// For clearing the display, which is the first stroke of the next text.
    pub fn begin_text(&mut self, circuit: &mut Context) {
        (self.written, self.texts_begun) = (0, self.texts_begun + 1);
        (self.is_mid_word, self.whole_from) = (false, circuit.now + PAUSE);
        circuit.show_change();
    }

    /// For a command that changes no cell.
    pub fn go_on(&mut self, circuit: &mut Context) {
        if circuit.now >= self.whole_from {
            self.begin_text(circuit);
        }
        self.whole_from = circuit.now + PAUSE;
        circuit.show_change();
    }

    pub fn readout(&self, rows: Vec<String>, is_segmented: bool) -> Readout {
        Readout { rows, is_segmented, whole_from: Some(self.whole_from), texts_begun: self.texts_begun }
    }
}
