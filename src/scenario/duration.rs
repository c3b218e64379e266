//! Simulated time as people write and read it.

use std::fmt;

use mokxi_project::Diagnostic;
use mokxi_sim::Time;

pub(crate) const UNITS: [(&str, Time); 7] = [
    ("ns", Time::from_nanos(1)),
    ("us", Time::from_micros(1)),
    ("ms", Time::from_millis(1)),
    ("s", Time::SECOND),
    ("min", Time::from_millis(60_000)),
    ("m", Time::from_millis(60_000)),
    ("h", Time::from_millis(3_600_000)),
];
const LONGEST: Time = Time::from_millis(100 * 24 * 3_600_000);

/// Reads `500ms`, `1.5 S` and the like. A bare number is milliseconds.
pub fn parse_duration(text: &str) -> Result<Time, Diagnostic> {
    let invalid = || {
        Diagnostic::new(format!("`{text}` is not a duration"))
            .help("write a number and one of ns, us, ms, s, min or h, as in `500ms` or `1.5s`")
    };
    let lower_case = text.trim().to_lowercase().replace(['µ', 'μ'], "u");
    let number = lower_case.trim_end_matches(char::is_alphabetic);
    let unit = match &lower_case[number.len()..] {
        "" => Time::from_millis(1),
        unit => UNITS.iter().find(|(name, _)| *name == unit).ok_or_else(invalid)?.1,
    };
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(invalid());
    }
    // In integers, so that ten delays of 0.1s are exactly 1s.
    let picoseconds = || {
        digits.parse::<u128>().ok()?.checked_mul(unit.0.into())?.checked_div(10u128.checked_pow(fraction.len() as u32)?)
    };
    match picoseconds() {
        Some(picoseconds) if picoseconds <= LONGEST.0.into() => Ok(Time(picoseconds as u64)),
        _ => Err(Diagnostic::new(format!("`{text}` is longer than the limit of 100 days"))),
    }
}

/// Reads how long a whole test may take, where 0 means no limit.
pub fn parse_timeout(text: &str) -> Result<Time, Diagnostic> {
    parse_duration(text).map(|time| if time == Time::ZERO { Time::NEVER } else { time })
}

/// Shows a length of time in the largest unit up to seconds that it fills: `50 ms`, `1.5 s`.
pub struct Span(pub Time);

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, unit) = UNITS[..4].iter().rfind(|(_, unit)| *unit <= self.0).unwrap_or(&UNITS[2]);
        write!(f, "{} {name}", self.0.0 as f64 / unit.0 as f64)
    }
}

/// Shows a time since power-on: `0.604 s`.
pub struct Moment(pub Time);

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{:.3} s", self.0.as_secs_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_and_spelling_is_read_exactly() {
        let spellings = [
            ("1500ns", 1_500),
            ("2 us", 2_000),
            ("2µs", 2_000),
            ("0.1MS", 100_000),
            ("250", 250_000_000),
            ("1.5", 1_500_000),
            (" .1 S ", 100_000_000),
            ("1.s", 1_000_000_000),
            ("2m", 120_000_000_000),
            ("0.5Min", 30_000_000_000),
            ("1h", 3_600_000_000_000),
            ("0", 0),
        ];
        for (text, nanos) in spellings {
            assert_eq!(parse_duration(text).unwrap(), Time::from_nanos(nanos), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "s", ".", "-1s", "+1s", "1,5s", "1e3", "1.2.3", "1 000", "5 days", "1m30s", "inf"] {
            assert!(parse_duration(text).unwrap_err().message.ends_with("is not a duration"), "{text}");
        }
        for text in ["2401h", &"9".repeat(60)] {
            assert!(parse_duration(text).unwrap_err().message.ends_with("limit of 100 days"), "{text}");
        }
    }

    #[test]
    fn a_span_takes_a_fitting_unit() {
        let shown = ["0", "20us", "50ms", "1500ms", "2min"].map(|text| Span(parse_duration(text).unwrap()).to_string());
        assert_eq!(shown, ["0 ms", "20 us", "50 ms", "1.5 s", "120 s"]);
    }
}
