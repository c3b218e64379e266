//! The DS1307 real-time clock.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use mokxi_circuit::{Context, Device, PinId, Time};

use super::open_drain;
use super::registers::{self, Registers};
use super::timing::{Alarm, Schedule};
use crate::drawing::{Canvas, Colour, Side};
use crate::{Attribute, PartType, Pin, Probe, Values};

pub static PART: PartType = PartType {
    title: "DS1307 real-time clock",
    description: "A clock and 56 bytes of RAM, on I2C at 0x68. It is running at power-on, and `SQW` has a pull-up. So \
        that runs never differ, `now` is always noon on Thursday, 1 January 2026. A time with `Z` or an offset is \
        taken in UTC. Sunday is day 1.",
    type_names: &["wokwi-ds1307", "ds1307"],
    pins: &[
        Pin::ground(&["GND"]),
        Pin::supply(&["5V", "VCC"]),
        Pin::new(&["SDA"]),
        Pin::new(&["SCL"]),
        Pin::new(&["SQW"]),
    ],
    attributes: &[Attribute::new(&["initTime"], Values::Text, "now", "`now`, `0` for 2000-01-01, or an ISO 8601 time")],
    probes: &[
        Probe::new("hour", Values::whole(0..=45), "from 0 to 23, unless firmware has written nonsense"),
        Probe::new("minute", DIGITS, "of its time"),
        Probe::new("second", DIGITS, "of its time"),
        Probe::new("year", Values::whole(2000..=2165), "of its date"),
        Probe::new("month", DIGITS, "of its date"),
        Probe::new("day", DIGITS, "of the month"),
        Probe::new("running", Values::Flag, "whether its oscillator is on"),
    ],
    build: |part| {
        let text = part.text("initTime");
        let start = start_time(text).ok_or_else(|| {
            format!("its attribute `initTime` takes `now`, `0` or a time such as `2024-11-19T11:41:56Z`, not `{text}`")
        })?;
        let (weekday, year) = (start.weekday().to_sunday_one_offset(), start.year().rem_euclid(100) as i8);
        let fields = [start.second(), start.minute(), start.hour(), weekday, start.day(), start.month(), year];
        let mut registers = [0; Ds1307::COUNT];
        registers[..CONTROL].copy_from_slice(&fields.map(|field| to_bcd(field as u8)));
        registers[CONTROL] = RS;
        let clock =
            Ds1307 { sqw: part.pin("SQW"), registers, seconds: seconds_from(Time::ZERO), alarm: Alarm::default() };
        registers::attach(part, clock)
    },
    draw,
    ..PartType::BLANK
};

/// What two BCD digits can hold, valid or not.
const DIGITS: Values = Values::whole(0..=165);

const SECONDS: usize = 0;
const MINUTES: usize = 1;
const HOURS: usize = 2;
const DAY: usize = 3;
const DATE: usize = 4;
const MONTH: usize = 5;
const YEAR: usize = 6;
const CONTROL: usize = 7;
/// The bits that each of those has.
const MASKS: [u8; 8] = [0xff, 0x7f, 0x7f, 0x07, 0x3f, 0x1f, 0xff, 0x93];

const CH: u8 = 0x80;
const TWELVE_HOURS: u8 = 0x40;
const PM: u8 = 0x20;
const OUT: u8 = 0x80;
const SQWE: u8 = 0x10;
const RS: u8 = 0x03;

fn start_time(text: &str) -> Option<DateTime> {
    match &*text.to_lowercase() {
        "now" => Some(DateTime::constant(2026, 1, 1, 12, 0, 0, 0)),
        "0" => Some(DateTime::constant(2000, 1, 1, 0, 0, 0, 0)),
        _ => text.parse().map(|moment| Offset::UTC.to_datetime(moment)).or_else(|_| text.parse()).ok(),
    }
}

fn seconds_from(start: Time) -> Schedule {
    Schedule { next: start + Time::SECOND, period: Time::SECOND }
}

fn to_bcd(number: u8) -> u8 {
    ((number / 10) << 4) | (number % 10)
}

fn from_bcd(digits: u8) -> u8 {
    (digits >> 4) * 10 + (digits & 0x0f)
}

#[derive(Clone)]
struct Ds1307 {
    sqw: PinId,
    registers: [u8; 64],
    seconds: Schedule,
    alarm: Alarm,
}

impl Ds1307 {
    fn field(&self, register: usize) -> u8 {
        let byte = self.registers[register];
        match register {
            SECONDS => from_bcd(byte & !CH),
            HOURS if byte & TWELVE_HOURS != 0 => from_bcd(byte & 0x1f) % 12 + if byte & PM != 0 { 12 } else { 0 },
            _ => from_bcd(byte),
        }
    }

    fn set_field(&mut self, register: usize, number: u8) {
        self.registers[register] = match register {
            HOURS if self.registers[HOURS] & TWELVE_HOURS != 0 => {
                TWELVE_HOURS | if number >= 12 { PM } else { 0 } | to_bcd((number + 11) % 12 + 1)
            }
            _ => to_bcd(number),
        };
    }

    fn start_next_day(&mut self) {
        let days_in_month = match self.field(MONTH) {
            2 => 28 + u8::from(self.field(YEAR).is_multiple_of(4)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        self.set_field(DAY, self.field(DAY) % 7 + 1);
        for (register, first, last) in [(DATE, 1, days_in_month), (MONTH, 1, 12), (YEAR, 0, 99)] {
            if self.field(register) < last {
                return self.set_field(register, self.field(register) + 1);
            }
            self.set_field(register, first);
        }
    }

    fn drive_sqw(&mut self, circuit: &mut Context) {
        let control = self.registers[CONTROL];
        if control & SQWE == 0 {
            circuit.drive(self.sqw, open_drain(control & OUT != 0));
        }
        if control & SQWE == 0 || self.seconds.is_idle() {
            return self.alarm.set(None, circuit);
        }
        // The wave falls as each second begins.
        let edges_a_second = 2 * [1, 4096, 8192, 32_768][usize::from(control & RS)];
        let second_began = self.seconds.upcoming(circuit.now) - Time::SECOND;
        let edges = (circuit.now - second_began).0 * edges_a_second / Time::SECOND.0;
        circuit.drive(self.sqw, open_drain(edges % 2 == 1));
        self.alarm.set(Some(second_began + Time(((edges + 1) * Time::SECOND.0).div_ceil(edges_a_second))), circuit);
    }
}

impl Registers for Ds1307 {
    const COUNT: usize = 64;

    fn address(&self, _circuit: &Context) -> u8 {
        0x68
    }

    fn catch_up(&mut self, now: Time) {
        let mut carry = self.seconds.take_finished(now);
        for (register, base) in [(SECONDS, 60), (MINUTES, 60), (HOURS, 24)] {
            if carry > 0 {
                let sum = carry + u64::from(self.field(register));
                self.set_field(register, (sum % base) as u8);
                carry = sum / base;
            }
        }
        (0..carry).for_each(|_| self.start_next_day());
    }

    fn read_register(&mut self, register: usize, _circuit: &mut Context) -> u8 {
        self.registers[register]
    }

    fn write_register(&mut self, register: usize, byte: u8, circuit: &mut Context) {
        self.registers[register] = byte & MASKS.get(register).unwrap_or(&0xff);
        if register == SECONDS {
            self.seconds = if byte & CH == 0 { seconds_from(circuit.now) } else { Schedule::IDLE };
        }
        self.drive_sqw(circuit);
    }
}

impl Device for Ds1307 {
    fn nets_changed(&mut self, circuit: &mut Context) {
        self.drive_sqw(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if self.alarm.rings(circuit) {
            self.drive_sqw(circuit);
        }
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "hour" => self.field(HOURS).into(),
            "minute" => self.field(MINUTES).into(),
            "second" => self.field(SECONDS).into(),
            "year" => 2000.0 + f64::from(self.field(YEAR)),
            "month" => self.field(MONTH).into(),
            "day" => self.field(DATE).into(),
            "running" => f64::from(!self.seconds.is_idle()),
            _ => unreachable!(),
        }
    }
}

fn draw(canvas: &mut Canvas) {
    canvas.board(97.5, 84.0, Colour::BLUE_BOARD);
    canvas.header(Side::Left, (9.5, 15.3), &["GND", "5V", "SDA", "SCL", "SQW"]);
    canvas.chip([44.0, 5.0, 40.0, 14.0], "DS1307");
    canvas.knob((64.0, 44.0), 21.0, Colour::METAL);
    canvas.label((64.0, 44.0), 6.0, "3V", Colour::INK);
    let [year, month, day, hour, minute, second] =
        ["year", "month", "day", "hour", "minute", "second"].map(|probe| canvas.probe(probe));
    let time = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
    canvas.label((48.8, 75.0), 4.5, &time, Colour::SILK);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn start_times_are_read_as_people_write_them() {
        for (text, time) in [
            ("NOW", Some("2026-01-01T12:00:00")),
            ("0", Some("2000-01-01T00:00:00")),
            ("2019-11-19T11:41:56.250Z", Some("2019-11-19T11:41:56.25")),
            ("2019-11-19T01:00:00+02:00", Some("2019-11-18T23:00:00")),
            ("2019-11-19 11:41", Some("2019-11-19T11:41:00")),
            ("2019-11-19", Some("2019-11-19T00:00:00")),
            ("2019-02-30", None),
        ] {
            assert_eq!(start_time(text).map(|time| time.to_string()).as_deref(), time, "{text}");
        }
    }
}
