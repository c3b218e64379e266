//! Steps that work a touch panel.

use mokxi_project::{Diagnostic, Node};
use mokxi_sim::{Setting, Time, Values};

use super::arguments::Arguments;
use super::circuit::is_about_part;
use super::{Action, Read, StepReader, at};
use crate::Span;

const TAP: Time = Time::from_millis(50);

pub fn tap(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let (part, hold) = (arguments.main, arguments.duration_or("duration", TAP)?);
    let mut press = point(reader, arguments)?;
    if arguments.get(&["wait"])?.map(flag).transpose()? == Some(true) {
        press.push(finger(reader, part, "touched", "1")?);
        let release = finger(reader, part, "touched", "0")?;
        return Ok((
            Action::Click { press, hold, release, rest: Time::ZERO },
            format!("a touch of {} to end", Span(hold)),
        ));
    }
    press.push(finger(reader, part, "tap", &hold.as_secs_f64().to_string())?);
    Ok(moves(press))
}

pub fn press(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let mut settings = point(reader, arguments)?;
    settings.push(finger(reader, arguments.main, "touched", "1")?);
    Ok(moves(settings))
}

pub fn drag(reader: &mut StepReader, arguments: &Arguments) -> Read {
    point(reader, arguments).map(moves)
}

pub fn release(reader: &mut StepReader, arguments: &Arguments) -> Read {
    Ok(moves(vec![finger(reader, arguments.main, "touched", "0")?]))
}

fn flag(node: &Node) -> Result<bool, Diagnostic> {
    let text = node.text()?;
    Values::Flag.parse(text).map(|it| it != 0.0).ok_or_else(|| node.mistake(format!("`{text}` is not true or false")))
}

fn moves(settings: Vec<Setting>) -> (Action, String) {
    (Action::Set(settings), "the finger to move".into())
}

fn point(reader: &StepReader, arguments: &Arguments) -> Result<Vec<Setting>, Diagnostic> {
    let part = arguments.main;
    // A part of the wrong kind is to blame before a coordinate is.
    finger(reader, part, "touched", "0")?;
    let coordinate = |(key, control)| {
        let value = arguments.whole.require(&[key])?;
        reader.bench.control(part.text()?, control, value.text()?).map_err(at(value))
    };
    [("x", "touchX"), ("y", "touchY")].into_iter().map(coordinate).collect()
}

fn finger(reader: &StepReader, part: &Node, control: &str, value: &str) -> Result<Setting, Diagnostic> {
    let id = part.text()?;
    reader.bench.control(id, control, value).map_err(|error| match error {
        _ if is_about_part(&error) => at(part)(error),
        _ => part.mistake(format!("`{id}` has no touch panel")),
    })
}
