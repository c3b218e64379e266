//! Simulated time, and clocks that count it in cycles.

use std::ops::{Add, Sub};

/// A moment since power-on, or a length of simulated time, in picoseconds (up to 213 days).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

impl Time {
    pub const ZERO: Time = Time(0);
    /// Later than any moment that a simulation reaches.
    pub const NEVER: Time = Time(u64::MAX);
    pub const SECOND: Time = Time::from_millis(1000);

    pub const fn from_nanos(nanos: u64) -> Time {
        Time(nanos.saturating_mul(1000))
    }

    pub const fn from_micros(micros: u64) -> Time {
        Time(micros.saturating_mul(1_000_000))
    }

    pub const fn from_millis(millis: u64) -> Time {
        Time(millis.saturating_mul(1_000_000_000))
    }

    pub fn from_secs_f64(seconds: f64) -> Time {
        Time((seconds * Time::SECOND.0 as f64).round() as u64)
    }

    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / Time::SECOND.0 as f64
    }
}

/// Saturates, so that `now + Time::NEVER` is still never.
impl Add for Time {
    type Output = Time;

    fn add(self, other: Time) -> Time {
        Time(self.0.saturating_add(other.0))
    }
}

/// Saturates at zero.
impl Sub for Time {
    type Output = Time;

    fn sub(self, other: Time) -> Time {
        Time(self.0.saturating_sub(other.0))
    }
}

/// Converts between cycles and time by an exact ratio, counted from its last change of rate.
#[derive(Clone, Debug)]
pub struct Clock {
    hertz: u64,
    divider: u64,
    /// The period, if it is a whole number of picoseconds: the usual case, which needs no wide division.
    whole_period: Option<u64>,
    base_cycle: u64,
    base_time: Time,
}

impl Clock {
    pub fn new(hertz: u64) -> Clock {
        let mut clock = Clock { hertz, divider: 1, whole_period: None, base_cycle: 0, base_time: Time::ZERO };
        clock.set_divider(1, 0);
        clock
    }

    /// From `cycle` on, the clock runs at its source's rate over `divider`.
    pub fn set_divider(&mut self, divider: u64, cycle: u64) {
        (self.base_time, self.base_cycle, self.divider) = (self.time_of(cycle), cycle, divider);
        let picoseconds = Time::SECOND.0 * divider;
        self.whole_period = picoseconds.is_multiple_of(self.hertz).then(|| picoseconds / self.hertz);
    }

    /// How long `cycles` cycles take at the present rate.
    #[inline]
    pub fn duration(&self, cycles: u64) -> Time {
        Time(match self.whole_period {
            Some(period) => cycles.saturating_mul(period),
            None => {
                let scaled = u128::from(cycles) * u128::from(Time::SECOND.0 * self.divider);
                u64::try_from(scaled / u128::from(self.hertz)).unwrap_or(u64::MAX)
            }
        })
    }

    /// The fewest cycles that take `duration` or longer at the present rate.
    #[inline]
    pub fn cycles_in(&self, duration: Time) -> u64 {
        match self.whole_period {
            Some(period) => duration.0.div_ceil(period),
            None => {
                let scaled = u128::from(duration.0) * u128::from(self.hertz);
                scaled.div_ceil(u128::from(Time::SECOND.0 * self.divider)) as u64
            }
        }
    }

    #[inline]
    pub fn time_of(&self, cycle: u64) -> Time {
        self.base_time + self.duration(cycle.saturating_sub(self.base_cycle))
    }

    /// The first cycle that starts at or after `time`.
    #[inline]
    pub fn cycle_at(&self, time: Time) -> u64 {
        self.base_cycle + self.cycles_in(time - self.base_time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uneven_period_does_not_drift() {
        let clock = Clock::new(14_745_600);
        assert_eq!(clock.time_of(14_745_600 * 3600), Time::from_millis(3_600_000));
        for cycle in (0..1_000_000).step_by(997) {
            assert_eq!(clock.cycle_at(clock.time_of(cycle)), cycle);
            assert_eq!(clock.cycle_at(clock.time_of(cycle) + Time(1)), cycle + 1);
        }
    }

    #[test]
    fn a_new_rate_counts_from_its_change() {
        let mut clock = Clock::new(16_000_000);
        clock.set_divider(16, 16_000);
        assert_eq!(clock.time_of(17_000), Time::from_millis(2));
        assert_eq!(clock.cycle_at(Time::from_millis(3)), 18_000);
    }
}
