//! Steps that work controls, and that check pins and parts.

use std::fmt::Display;
use std::ops::RangeInclusive;

use mokxi_project::{Diagnostic, Node};
use mokxi_sim::{LookupError, PinId, Setting, Time, Unknown, Values};

use super::arguments::{Arguments, duration, is_high, number};
use super::syntax::{CONTROL, KEY, LEVEL, PART};
use super::{Action, Read, StepReader, at};
use crate::Span;

const CLICK_HOLD: Time = Time::from_millis(100);
/// Firmware that scans a keypad must see one key up before it takes the next.
const BETWEEN_KEYS: Time = Time::from_millis(100);

pub fn button(reader: &mut StepReader, arguments: &Arguments, is_down: bool) -> Read {
    Ok((Action::Set(vec![reader.button(arguments, is_down)?]), "the button to move".into()))
}

pub fn click(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let hold = arguments.duration_or("hold", CLICK_HOLD)?;
    let (press, release) = (vec![reader.button(arguments, true)?], reader.button(arguments, false)?);
    let rest = if arguments.get(KEY.names)?.is_some() { BETWEEN_KEYS } else { Time::ZERO };
    Ok((Action::Click { press, hold, release, rest }, format!("a click of {} to end", Span(hold))))
}

pub fn set(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let (node, part) = (arguments.whole, arguments.main);
    let controls = node.entries()?.iter().filter(|(key, _)| !key.is_one_of(PART.names));
    let settings: Vec<_> = controls.map(|(name, value)| reader.setting(part, name, value)).collect::<Result<_, _>>()?;
    if settings.is_empty() {
        return Err(node
            .mistake("this sets nothing")
            .help("add a control, as in `set: { part: pot1, position: 0.5 }`"));
    }
    Ok((Action::Set(settings), "the controls to move".into()))
}

pub fn set_control(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let node = arguments.whole;
    let setting = reader.setting(arguments.main, node.require(CONTROL.names)?, node.require(&["value"])?)?;
    Ok((Action::Set(vec![setting]), "the control to move".into()))
}

pub fn pin_level(reader: &mut StepReader, arguments: &Arguments, waits: bool) -> Read {
    let text = arguments.main.text()?;
    let (pin, high) = match (arguments.get(LEVEL.names)?, text.rsplit_once('=')) {
        (Some(level), _) => (text, is_high(level.text()?, level)?),
        (None, Some((pin, level))) => (pin, is_high(level, arguments.main)?),
        (None, None) => {
            return Err(arguments
                .whole
                .mistake("the level is missing")
                .help("write `uno:13=high`, or add `level: high`"));
        }
    };
    let (pin, name) = reader.pin(arguments, pin)?;
    let within = if waits { arguments.duration_or("timeout", Time::NEVER)? } else { Time::ZERO };
    Ok((Action::ExpectPin { pin, high, within }, format!("{name} to be {}", if high { "high" } else { "low" })))
}

pub fn expect_toggles(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let (pin, name) = reader.pin(arguments, arguments.main.text()?)?;
    let node = arguments.whole;
    let period = node.require(&["during"])?;
    let during = duration(period)?;
    if during == Time::ZERO {
        return Err(period.mistake("no time would pass, so this would check nothing"));
    }
    let (changes, bounds) = range(node, "count", 0..=u64::MAX, |count| number(count, "a whole number", |_| true))?;
    Ok((Action::ExpectToggles { pin, during, changes }, format!("{name} to change {bounds} times in {}", Span(during))))
}

pub fn expect_led(reader: &mut StepReader, arguments: &Arguments, lit: bool) -> Read {
    let part = arguments.main;
    let led = reader.bench.led(part.text()?).map_err(at(part))?;
    Ok((Action::ExpectLed { led, lit }, format!("{} to be {}", part.text()?, if lit { "lit" } else { "dark" })))
}

pub fn expect_probe(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let node = arguments.whole;
    let (part, name) = (arguments.main, node.get(&["probe"])?);
    let probe = reader.bench.probe(part.text()?, name.map(Node::text).transpose()?).map_err(|error| match error {
        LookupError::Unknown(Unknown { what: "probe", .. }) => at(name.unwrap_or(part))(error),
        _ => at(part)(error),
    })?;
    let subject = match name {
        Some(_) => format!("{} of {}", probe.declared.name, part.text()?),
        None => part.text()?.to_owned(),
    };
    let values = probe.declared.values;
    let reading = |node: &Node| match values.parse(node.text()?) {
        None if matches!(values, Values::Choice(_)) => Err(node.mistake(format!("{subject} reads {values}"))),
        None => number(node, "a number", |value: &f64| value.is_finite()),
        Some(reading) => Ok(reading),
    };
    let (range, bounds) = range(node, "value", f64::NEG_INFINITY..=f64::INFINITY, reading)?;
    let (lowest, highest) = values.range().into_inner();
    let refuse = |results| {
        let scale = format!("{subject} reads from {lowest} to {highest}");
        Err(node.mistake(format!("{results} result would pass this step")).help(scale))
    };
    if range.contains(&lowest) && range.contains(&highest) {
        return refuse("any");
    }
    if *range.end() < lowest || *range.start() > highest {
        return refuse("no");
    }
    Ok((Action::ExpectProbe { probe, range }, format!("{subject} to read {bounds}")))
}

pub fn poke(reader: &mut StepReader, arguments: &Arguments) -> Read {
    let node = arguments.whole;
    let (part, code) = (arguments.main, node.require(&["code"])?);
    let setting = reader.bench.poke(part.text()?, code.text()?);
    let setting = setting.map_err(|error| at(if is_about_part(&error) { part } else { code })(error))?;
    Ok((Action::Set(vec![setting]), "the code to be sent".into()))
}

/// Reads `min` and `max`, or the one value under `exact_key`, as a range and as words.
fn range<T: Copy + PartialOrd + Display>(
    map: &Node,
    exact_key: &str,
    everything: RangeInclusive<T>,
    read: impl Fn(&Node) -> Result<T, Diagnostic>,
) -> Result<(RangeInclusive<T>, String), Diagnostic> {
    let bound = |key| map.get(&[key])?.map(&read).transpose();
    let (lowest, highest) = everything.into_inner();
    match (bound(exact_key)?, bound("min")?, bound("max")?) {
        (Some(exact), None, None) => Ok((exact..=exact, format!("exactly {exact}"))),
        (Some(_), ..) => Err(map.mistake(format!("give either `{exact_key}`, or `min` and `max`"))),
        (None, Some(min), Some(max)) if min > max => Err(map.mistake(format!("`min` ({min}) is above `max` ({max})"))),
        (None, Some(min), Some(max)) => Ok((min..=max, format!("{min} to {max}"))),
        (None, Some(min), None) if min > lowest => Ok((min..=highest, format!("at least {min}"))),
        (None, None, Some(max)) => Ok((lowest..=max, format!("at most {max}"))),
        _ => Err(map.mistake("any result would pass this step").help(format!("give `{exact_key}`, `min` or `max`"))),
    }
}

/// Whether it was the part that could not be found.
pub fn is_about_part(error: &LookupError) -> bool {
    matches!(error, LookupError::Unknown(Unknown { what: "part", .. }))
}

impl StepReader<'_> {
    fn button(&self, arguments: &Arguments, is_down: bool) -> Result<Setting, Diagnostic> {
        let (part, id) = (arguments.main, arguments.main.text()?);
        if let Some(key) = arguments.get(KEY.names)? {
            let setting = self.bench.key(id, key.text()?, is_down);
            return setting.map_err(|error| at(if is_about_part(&error) { part } else { key })(error));
        }
        if self.bench.has_keys(id) {
            let help = format!("name one, as in `{{ part: {id}, key: \"1\" }}`");
            return Err(part.mistake(format!("`{id}` has several keys")).help(help));
        }
        self.bench.control(id, "pressed", &is_down.to_string()).map_err(|error| match error {
            LookupError::Unknown(_) if !is_about_part(&error) => part.mistake(format!("`{id}` is not a button")),
            _ => at(part)(error),
        })
    }

    fn setting(&self, part: &Node, control: &Node, value: &Node) -> Result<Setting, Diagnostic> {
        self.bench.control(part.text()?, control.text()?, value.text()?).map_err(|error| match error {
            _ if is_about_part(&error) => at(part)(error),
            LookupError::Unknown(_) => at(control)(error),
            LookupError::Invalid(_) => at(value)(error),
        })
    }

    /// Resolves `13`, `uno:13`, or a pin of the part that the arguments name. Also gives its name for messages.
    fn pin(&self, arguments: &Arguments, text: &str) -> Result<(PinId, String), Diagnostic> {
        let part_node = arguments.get(PART.names)?;
        let (part, pin) = match (part_node, text.split_once(':')) {
            (Some(part), _) => (Some(part.text()?), text.trim()),
            (None, Some((part, pin))) => (Some(part.trim()), pin.trim()),
            (None, None) => (None, text.trim()),
        };
        let id = self
            .bench
            .pin(part, pin)
            .map_err(|error| at(part_node.filter(|_| is_about_part(&error)).unwrap_or(arguments.main))(error))?;
        Ok((id, part.map_or_else(|| format!("pin {pin}"), |part| format!("{part}:{pin}"))))
    }
}
