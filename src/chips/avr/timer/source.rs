//! A high-speed timer's clock, which is the system's or the PLL's, counted against the system's cycles.

use crate::avr::peripheral::NEVER;

#[derive(Clone, Copy)]
pub(super) struct Source {
    /// So many clocks come in so many cycles.
    ratio: (u64, u64),
    /// When the ratio last changed.
    base_cycle: u64,
    base_clocks: u64,
}

impl Source {
    pub const SYSTEM: Source = Source { ratio: (1, 1), base_cycle: 0, base_clocks: 0 };

    pub fn set_ratio(&mut self, ratio: (u64, u64), cycle: u64) {
        *self = Source { ratio, base_cycle: cycle, base_clocks: self.clocks_at(cycle) };
    }

    pub fn is_system(&self) -> bool {
        self.ratio.0 == self.ratio.1
    }

    pub fn clocks_at(&self, cycle: u64) -> u64 {
        let (clocks, cycles) = self.ratio;
        self.base_clocks + (u128::from(cycle - self.base_cycle) * u128::from(clocks) / u128::from(cycles)) as u64
    }

    /// The first cycle by which `count` clocks have come.
    pub fn cycle_of(&self, count: u64) -> u64 {
        self.base_cycle.saturating_add(self.cycles_for(count - self.base_clocks))
    }

    pub fn cycles_for(&self, count: u64) -> u64 {
        match self.ratio {
            (0, _) => NEVER,
            (clocks, cycles) => (u128::from(count) * u128::from(cycles)).div_ceil(clocks.into()) as u64,
        }
    }
}
