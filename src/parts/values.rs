//! The values that an attribute, a control or a probe can have, and how people write them.

use std::fmt;
use std::ops::RangeInclusive;

use crate::Names;

/// A device sees each as a number: a flag is 0 or 1, and a choice is its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    Number {
        min: f64,
        max: f64,
        unit: &'static str,
        is_whole: bool,
    },
    /// Matched in any letter case.
    Choice(Names),
    Flag,
    /// For attributes only.
    Text,
}

impl Values {
    pub const SHARE: Values = Values::number(0.0..=1.0, "");

    /// The end may be infinite. With the unit `Ω` or `Hz`, a value may be written `4.7k`, `4k7` or `8m`.
    pub const fn number(range: RangeInclusive<f64>, unit: &'static str) -> Values {
        Values::Number { min: *range.start(), max: *range.end(), unit, is_whole: false }
    }

    pub const fn whole(range: RangeInclusive<i64>) -> Values {
        Values::Number { min: *range.start() as f64, max: *range.end() as f64, unit: "", is_whole: true }
    }

    pub fn range(&self) -> RangeInclusive<f64> {
        match *self {
            Values::Number { min, max, .. } => min..=max,
            Values::Choice(choices) => 0.0..=(choices.len() - 1) as f64,
            Values::Flag | Values::Text => 0.0..=1.0,
        }
    }

    /// The number that `text` stands for, if it is one of these values.
    pub fn parse(&self, text: &str) -> Option<f64> {
        let text = text.trim().to_lowercase();
        let number = match *self {
            Values::Choice(choices) => choices.iter().position(|choice| choice.to_lowercase() == text)? as f64,
            Values::Text => return None,
            Values::Number { unit: "Ω" | "Hz", .. } => quantity(&text)?,
            Values::Number { unit, .. } => plain(text.strip_suffix(&unit.to_lowercase()).unwrap_or(&text).trim())?,
            Values::Flag => plain(&text)?,
        };
        let must_be_whole = !matches!(self, Values::Number { is_whole: false, .. });
        let fits = number.is_finite() && self.range().contains(&number) && !(must_be_whole && number.fract() != 0.0);
        fits.then_some(number)
    }

    /// For a number of any size, the nearest in the range.
    pub fn nearest(&self, text: &str) -> Option<f64> {
        let Values::Number { min, max, unit, is_whole } = *self else { return None };
        let unbounded = Values::Number { min: f64::NEG_INFINITY, max: f64::INFINITY, unit, is_whole };
        unbounded.parse(text).map(|number| number.clamp(min, max))
    }
}

impl fmt::Display for Values {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Values::Number { min, max, unit, is_whole } => {
                let whole = if is_whole { "a whole number from " } else { "" };
                let unit = if unit.is_empty() { String::new() } else { format!(" {unit}") };
                match (min.is_finite(), max.is_finite()) {
                    (true, true) => write!(formatter, "{whole}{min} to {max}{unit}"),
                    (true, false) => write!(formatter, "{min}{unit} or more"),
                    (false, true) => write!(formatter, "{max}{unit} or less"),
                    (false, false) => write!(formatter, "any number{}{unit}", if unit.is_empty() { "" } else { " of" }),
                }
            }
            Values::Choice(choices) => formatter.write_str(&either(choices)),
            Values::Flag => formatter.write_str("1 or 0"),
            Values::Text => formatter.write_str("text"),
        }
    }
}

/// As in "`a`, `b` or `c`".
pub fn either(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [rest @ .., last] => format!("`{}` or `{last}`", rest.join("`, `")),
    }
}

/// A decimal or hexadecimal number, or a boolean.
fn plain(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        None => text.parse().ok().or_else(|| text.parse::<bool>().ok().map(f64::from)),
    }
}

/// As people write a resistance or a frequency, in lower case: `4700`, `4.7k`, `4k7`, `1m` or `220ω`.
fn quantity(text: &str) -> Option<f64> {
    let text = text.replace(' ', "");
    let number = ["ohm", "ω", "hz"].iter().find_map(|unit| Some(text.split_once(unit)?.0)).unwrap_or(&text);
    let Some((whole, fraction, factor)) = [('r', 1.0), ('k', 1e3), ('m', 1e6)]
        .iter()
        .find_map(|&(letter, factor)| number.split_once(letter).map(|(whole, fraction)| (whole, fraction, factor)))
    else {
        return number.parse().ok();
    };
    let digits = if fraction.is_empty() { whole.to_owned() } else { format!("{whole}.{fraction}") };
    digits.parse::<f64>().ok().map(|value| value * factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_people_write_them() {
        let ohms = Values::number(0.0..=f64::INFINITY, "Ω");
        for (text, value) in
            [("4700", 4700.0), ("4.7k", 4700.0), ("4K7", 4700.0), ("1 MΩ", 1e6), ("220R", 220.0), ("220 Ohm 5%", 220.0)]
        {
            assert_eq!(ohms.parse(text), Some(value), "{text}");
        }
        for text in ["-1", "nan", "inf", "4,7k", "red", "k", "1.2k3", ""] {
            assert_eq!(ohms.parse(text), None, "{text}");
        }
    }

    #[test]
    fn each_kind_takes_its_own_values_only() {
        let (distance, address) = (Values::number(-2.0..=400.0, "cm"), Values::whole(0..=127));
        let turn = Values::Choice(&["left", "Right"]);
        for (values, text, number) in [
            (distance, "-1.5", Some(-1.5)),
            (distance, " 20 CM", Some(20.0)),
            (distance, "2m", None),
            (distance, "400.1", None),
            (address, "0x3C", Some(60.0)),
            (address, "1.5", None),
            (turn, "RIGHT", Some(1.0)),
            (turn, "0", None),
            (Values::Flag, "True", Some(1.0)),
            (Values::Flag, "0.5", None),
            (Values::Flag, "2", None),
        ] {
            assert_eq!(values.parse(text), number, "{text} as {values}");
        }
    }
}
