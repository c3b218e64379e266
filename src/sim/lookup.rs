//! Turns the names in a scenario into handles, before anything runs.

use std::ops::RangeInclusive;

use mokxi_circuit::{DeviceId, PinId};
use mokxi_parts::{PartType, Reading};

use crate::Bench;
use crate::bench::{Kind, Placed};

/// An index into [`Bench::boards`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardId(pub usize);

/// A control of a part, with a value that it accepts.
#[derive(Clone, Debug)]
pub struct Setting {
    pub(crate) device: DeviceId,
    pub(crate) control: usize,
    pub(crate) value: f64,
}

/// A part's reading.
#[derive(Clone, Copy, Debug)]
pub struct Probe(pub(crate) DeviceId);

impl Probe {
    /// All that the part can read.
    pub fn scale(self) -> RangeInclusive<f64> {
        0.0..=1.0
    }
}

/// A name that is none of the `valid` ones.
#[derive(Debug)]
pub struct Unknown {
    pub what: &'static str,
    pub name: String,
    pub valid: Vec<String>,
}

#[derive(Debug)]
pub enum LookupError {
    Unknown(Unknown),
    Invalid(String),
}

fn unknown(what: &'static str, name: &str, valid: impl IntoIterator<Item = impl ToString>) -> LookupError {
    let valid = valid.into_iter().map(|name| name.to_string()).collect();
    LookupError::Unknown(Unknown { what, name: name.to_owned(), valid })
}

impl Bench {
    /// A board by its id, or by its type: `uno` and `uno1` both name the only Uno. With no name, the board that is
    /// wired to the serial monitor, or else the first.
    pub fn board(&self, name: Option<&str>) -> Result<BoardId, LookupError> {
        let Some(name) = name else { return Ok(self.monitored) };
        let boards = self.boards();
        let is_of_type = |&index: &usize| {
            [name, name.strip_suffix('1').unwrap_or(name)].iter().any(|name| boards[index].kind.answers_to(name))
        };
        let of_type: Vec<_> = (0..boards.len()).filter(is_of_type).collect();
        let index = boards.iter().position(|board| board.id == name).or((of_type.len() == 1).then(|| of_type[0]));
        index.map(BoardId).ok_or_else(|| unknown("board", name, boards.iter().map(|board| &board.id)))
    }

    fn part(&self, name: &str) -> Result<&Placed, LookupError> {
        let as_board = || self.parts.get(&self.boards()[self.board(Some(name)).ok()?.0].id);
        match self.parts.get(name).or_else(as_board) {
            Some(Placed { kind: Kind::LeftOut(kind), .. }) => {
                Err(LookupError::Invalid(format!("`{name}` is a `{kind}`, which is not simulated")))
            }
            Some(placed) if !matches!(placed.kind, Kind::Monitor) => Ok(placed),
            _ => {
                let parts = self.parts.iter().filter(|(_, placed)| !matches!(placed.kind, Kind::Monitor));
                let mut ids: Vec<&String> = parts.map(|(id, _)| id).collect();
                ids.sort_unstable();
                Err(unknown("part", name, ids))
            }
        }
    }

    /// A pin of any part. With no part, of the board that is meant when none is named.
    pub fn pin(&self, part: Option<&str>, pin: &str) -> Result<PinId, LookupError> {
        let placed = self.part(part.unwrap_or(&self.boards()[self.monitored.0].id))?;
        placed.pin(pin).ok_or_else(|| unknown("pin", pin, placed.pins.iter().map(|(names, _)| names[0])))
    }

    /// The name of a pin, as `part:pin`.
    pub(crate) fn pin_name(&self, pin: PinId) -> Option<String> {
        self.parts.iter().find_map(|(id, placed)| {
            placed.pins.iter().find(|&&(_, it)| it == pin).map(|(names, _)| format!("{id}:{}", names[0]))
        })
    }

    fn device(
        &self,
        part: &str,
        has: impl Fn(&PartType) -> bool,
        lack: &str,
    ) -> Result<(&'static PartType, DeviceId), LookupError> {
        match self.part(part)?.kind {
            Kind::Part(part_type, Some(device)) if has(part_type) => Ok((part_type, device)),
            _ => Err(LookupError::Invalid(format!("`{part}` {lack}"))),
        }
    }

    /// `value` is as the scenario spells it: a number, or true or false.
    pub fn control(&self, part: &str, name: &str, value: &str) -> Result<Setting, LookupError> {
        let (part_type, device) = self.device(part, |it| !it.controls.is_empty(), "has no controls")?;
        let controls = part_type.controls;
        let index = controls.iter().position(|control| control.names.iter().any(|it| it.eq_ignore_ascii_case(name)));
        let index = index.ok_or_else(|| unknown("control", name, controls.iter().map(|control| control.names[0])))?;
        let text = value.trim().to_lowercase();
        let number = text.parse().ok().or_else(|| text.parse::<bool>().ok().map(f64::from));
        let refusal = || format!("`{name}` of `{part}` takes {}, not `{value}`", controls[index].accepts);
        let value = number.and_then(controls[index].convert).ok_or_else(|| LookupError::Invalid(refusal()))?;
        Ok(Setting { device, control: index, value })
    }

    pub fn probe(&self, part: &str) -> Result<Probe, LookupError> {
        Ok(Probe(self.device(part, |it| it.reading.is_some(), "has no reading")?.1))
    }

    pub fn led(&self, part: &str) -> Result<Probe, LookupError> {
        Ok(Probe(self.device(part, |it| it.reading == Some(Reading::Brightness), "is not an LED")?.1))
    }
}
