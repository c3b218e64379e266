//! `expect-display` and `wait-display`, which check the text on a character LCD or a segment display.

use mokxi_parts::{SCAN_MEMORY, segment_readings};
use mokxi_sim::{TextDisplay, Time};

use super::arguments::{Arguments, number};
use super::{Action, Read, StepReader, at};
use crate::pattern::Pattern;
use crate::perform::Performed;
use crate::run::{Run, Stop};
use crate::{Moment, Span};

/// How long firmware is given to finish a text. All of a 20x4 LCD takes 110 ms over I2C.
const PATIENCE: Time = Time::from_millis(200);
/// How often a scanned display is read.
const GLANCE: Time = Time::from_millis(4);
const TEXTS_REMEMBERED: usize = 5;

pub struct TextCheck {
    display: TextDisplay,
    is_segmented: bool,
    pattern: Pattern,
    row: Option<usize>,
    /// Zero checks what is shown now.
    within: Time,
}

pub fn expect(reader: &mut StepReader, arguments: &Arguments) -> Read {
    read(reader, arguments, Time::ZERO)
}

pub fn wait(reader: &mut StepReader, arguments: &Arguments) -> Read {
    read(reader, arguments, arguments.duration_or("timeout", Time::NEVER)?)
}

fn read(reader: &mut StepReader, arguments: &Arguments, within: Time) -> Read {
    let (part, text) = (arguments.main.text()?, arguments.whole.require(&["text"])?);
    let (display, blank) = reader.bench.text_display(part).map_err(at(arguments.main))?;
    let row = arguments.get(&["row"])?.map(|node| match number(node, "a row's number", |_: &usize| true)? {
        row if row < blank.rows.len() => Ok(row),
        row => Err(node.mistake(format!("`{part}` has no row {row}")).help(match blank.rows.len() {
            1 => "its only row is 0".into(),
            rows => format!("its rows are 0 to {}", rows - 1),
        })),
    });
    let (row, pattern) = (row.transpose()?, reader.patterns.read_allowing_regex(text)?);
    if pattern.regex.is_none() {
        let lines = || pattern.text.lines().map(str::trim);
        let unshowable = |&letter: &char| blank.is_segmented && segment_readings(letter).is_empty();
        if let Some(letter) = lines().flat_map(str::chars).find(unshowable) {
            return Err(text.mistake(format!("seven segments cannot show `{letter}`")));
        }
        let cells = |line: &str| line.chars().filter(|it| !(blank.is_segmented && ".:".contains(*it))).count();
        let (width, height) = (cells(&blank.rows[0]), row.map_or(blank.rows.len(), |_| 1));
        if lines().count() > height || lines().any(|line| cells(line) > width) {
            return Err(text.mistake(format!("this text does not fit in {width}x{height} characters")));
        }
    }
    let goal = match row {
        Some(row) => format!("row {row} of {part} to show {pattern}"),
        None => format!("{part} to show {pattern}"),
    };
    Ok((Action::ExpectText(TextCheck { display, is_segmented: blank.is_segmented, pattern, row, within }), goal))
}

impl TextCheck {
    fn rows_looked_at<'a>(&self, rows: &'a [String]) -> Vec<&'a str> {
        self.row.map_or(rows, |row| &rows[row..=row]).iter().map(|row| row.trim()).collect()
    }

    fn matches(&self, rows: &[String]) -> bool {
        let rows = self.rows_looked_at(rows);
        if let Some(regex) = &self.pattern.regex {
            return regex.is_in(&rows.join("\n"));
        }
        if self.pattern.text.trim().is_empty() {
            return rows.iter().all(|row| row.is_empty());
        }
        let lines: Vec<_> = self.pattern.text.lines().map(str::trim).collect();
        rows.windows(lines.len()).any(|rows| lines.iter().zip(rows).all(|(line, row)| self.is_row(line, row)))
    }

    fn is_row(&self, line: &str, row: &str) -> bool {
        if !self.is_segmented {
            return line == row;
        }
        let looks_like = |(letter, shown)| segment_readings(letter).contains(&shown);
        line.chars().count() == row.chars().count() && line.chars().zip(row.chars()).all(looks_like)
    }
}

fn ink(rows: &[String]) -> usize {
    rows.iter().flat_map(|row| row.chars()).filter(|&letter| letter != ' ').count()
}

fn quoted(rows: &[String]) -> String {
    if rows.iter().all(|row| row.trim().is_empty()) {
        return "nothing".into();
    }
    rows.iter().map(|row| format!("\"{}\"", row.trim_end())).collect::<Vec<_>>().join(" / ")
}

impl Run<'_> {
    pub fn expect_text(&mut self, check: &TextCheck) -> Performed {
        self.shown.clear();
        self.simulation.watch_display(Some(check.display));
        let appeared = self.await_text(check);
        self.simulation.watch_display(None);
        let rows = self.simulation.readout(check.display).rows;
        let shows = match check.matches(&rows) {
            true => "it never held still".into(),
            false => format!("it shows {}", quoted(&rows)),
        };
        match appeared? {
            true => Ok(None),
            false if check.within == Time::ZERO => Err(Stop::Unmet(shows)),
            false => Err(Stop::Unmet(format!("after {} {shows}", Span(check.within)))),
        }
    }

    /// Follows the display until a whole text matches, or the time is up.
    fn await_text(&mut self, check: &TextCheck) -> Result<bool, Stop> {
        let waits = check.within > Time::ZERO;
        let deadline = self.clock + if waits { check.within } else { PATIENCE };
        let mut seen = self.simulation.readout(check.display);
        let (mut since, mut matches) = (self.clock, check.matches(&seen.rows));
        // Firmware often blanks a field before it prints there. That is no text to fail on, but any other is.
        let mut may_be_blanked = true;
        loop {
            let whole_from = seen.whole_from.unwrap_or(since + SCAN_MEMORY);
            let is_whole = self.clock >= whole_from;
            if is_whole {
                if matches || !waits {
                    return Ok(matches);
                }
                self.remember(since, &seen.rows);
            }
            // Text that came in time may prove whole a little later.
            let deadline = if matches && since <= deadline { deadline + PATIENCE } else { deadline };
            if self.clock >= deadline {
                return Ok(false);
            }
            let next_look = match seen.whole_from {
                None => self.clock + GLANCE,
                Some(_) if is_whole => Time::NEVER,
                Some(time) => time,
            };
            let nap = next_look.min(deadline) - self.clock;
            self.wait(nap, |run| run.simulation.readout(check.display) != seen)?;
            let next = self.simulation.readout(check.display);
            if next.texts_begun != seen.texts_begun {
                if matches || !waits && !may_be_blanked {
                    return Ok(matches);
                }
                self.remember(since, &seen.rows);
            }
            if next.rows != seen.rows {
                (since, matches) = (self.clock, check.matches(&next.rows));
                may_be_blanked = ink(&next.rows) < ink(&seen.rows);
            }
            seen = next;
        }
    }

    fn remember(&mut self, since: Time, rows: &[String]) {
        if self.shown.last().is_none_or(|(_, last)| last != rows) {
            self.shown.drain(..self.shown.len().saturating_sub(TEXTS_REMEMBERED - 1));
            self.shown.push((since, rows.to_vec()));
        }
    }

    pub fn text_clues(&mut self, check: &TextCheck) -> Vec<String> {
        let rows = self.simulation.readout(check.display).rows;
        let earlier = self.shown.iter().filter(|(_, shown)| *shown != rows);
        let mut clues: Vec<_> =
            earlier.map(|(since, shown)| format!("at {} it showed {}", Moment(*since), quoted(shown))).collect();
        let text = check.pattern.text.trim();
        let holds_text = |rows: &[String]| check.rows_looked_at(rows).iter().any(|row| row.contains(text));
        if !text.is_empty() && (holds_text(&rows) || self.shown.iter().any(|(_, rows)| holds_text(rows))) {
            clues.push("text must be a whole row; write a `/regular expression/` to look for a part of one".into());
        }
        clues
    }
}
