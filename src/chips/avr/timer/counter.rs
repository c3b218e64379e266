//! The counter and waveform generator that the 8-bit and 16-bit timers share.
//!
//! As in the datasheet's timing diagrams, a match, TOP or BOTTOM acts on the clock edge that leaves that value.

pub(super) const TOV: u8 = 1 << 0;
/// The other channels' flags follow it.
pub(super) const OCFA: u8 = 1 << 1;
pub(super) const ICF: u8 = 1 << 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Waveform {
    /// Normal and CTC mode.
    Plain,
    FastPwm,
    PhaseCorrect,
    PhaseAndFrequencyCorrect,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Top {
    Fixed(u16),
    Ocra,
    Icr,
}

/// The mode that the `WGM` bits choose. The reserved ones count as normal mode does.
pub(super) fn mode(wgm: u8, is_wide: bool) -> (Waveform, Top) {
    use {Top::*, Waveform::*};
    match (is_wide, wgm) {
        (false, 1) => (PhaseCorrect, Fixed(0xff)),
        (false, 2) | (true, 4) => (Plain, Ocra),
        (false, 3) => (FastPwm, Fixed(0xff)),
        (false, 5) | (true, 11) => (PhaseCorrect, Ocra),
        (false, 7) | (true, 15) => (FastPwm, Ocra),
        (false, _) => (Plain, Fixed(0xff)),
        (true, 1..=3) => (PhaseCorrect, Fixed((0x80 << wgm) - 1)),
        (true, 5..=7) => (FastPwm, Fixed((0x80 << (wgm - 4)) - 1)),
        (true, 8) => (PhaseAndFrequencyCorrect, Icr),
        (true, 9) => (PhaseAndFrequencyCorrect, Ocra),
        (true, 10) => (PhaseCorrect, Icr),
        (true, 12) => (Plain, Icr),
        (true, 14) => (FastPwm, Icr),
        (true, _) => (Plain, Fixed(0xffff)),
    }
}

/// What the `COMnx` bits make a match do. In PWM modes, that is a match while counting up.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Disconnected,
    Toggle,
    Clear,
    Set,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Channel {
    pub action: Action,
    pub ocr: u16,
    /// What the CPU wrote, which PWM modes take over at TOP or BOTTOM.
    pub buffer: u16,
    pub output: bool,
    /// A high-speed timer can keep a channel out of the PWM mode that it counts in.
    pub is_plain: bool,
}

impl Channel {
    /// A match; `inverse` while counting down, or for what fast PWM does at BOTTOM.
    #[inline]
    pub fn act(&mut self, inverse: bool) {
        match self.action {
            Action::Disconnected => {}
            Action::Toggle => self.output = !self.output,
            Action::Clear | Action::Set => self.output = (self.action == Action::Set) != inverse,
        }
    }

    #[inline]
    fn restart(&mut self, inverse: bool) {
        if self.action != Action::Toggle && !self.is_plain {
            self.act(inverse);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Counter<const CHANNELS: usize> {
    pub waveform: Waveform,
    pub top: Top,
    pub max: u16,
    pub count: u16,
    pub counts_down: bool,
    /// A write to the counter blocks a match at the next clock.
    pub match_blocked: bool,
    pub icr: u16,
    pub channels: [Channel; CHANNELS],
}

impl<const CHANNELS: usize> Counter<CHANNELS> {
    pub fn new(max: u16) -> Self {
        Counter {
            waveform: Waveform::Plain,
            top: Top::Fixed(max),
            max,
            count: 0,
            counts_down: false,
            match_blocked: false,
            icr: 0,
            channels: [Channel { action: Action::Disconnected, ocr: 0, buffer: 0, output: false, is_plain: false };
                CHANNELS],
        }
    }

    #[inline]
    pub fn top(&self) -> u16 {
        match self.top {
            Top::Fixed(top) => top,
            Top::Ocra => self.channels[0].ocr,
            Top::Icr => self.icr,
        }
    }

    #[inline]
    fn has_fixed_top(&self) -> bool {
        matches!(self.top, Top::Fixed(_))
    }

    #[inline]
    pub fn is_dual_slope(&self) -> bool {
        matches!(self.waveform, Waveform::PhaseCorrect | Waveform::PhaseAndFrequencyCorrect)
    }

    /// How many clocks move the count by one in its direction, before it turns or wraps.
    #[inline]
    pub fn straight_ticks(&self) -> u16 {
        match self.top() {
            _ if self.counts_down => self.count,
            top if self.count <= top => top - self.count,
            _ => self.max - self.count,
        }
    }

    /// How many clocks do nothing but move the count, or set flags other than `wanted`.
    #[inline]
    fn quiet_ticks(&self, wanted: u8) -> u16 {
        let mut ticks = if self.match_blocked { 0 } else { self.straight_ticks() };
        for (index, channel) in self.channels.iter().enumerate() {
            if wanted & OCFA << index != 0 || channel.action != Action::Disconnected {
                // A match that lies behind wraps to beyond the turn.
                let ahead = channel.ocr.wrapping_sub(self.count);
                ticks = ticks.min(if self.counts_down { ahead.wrapping_neg() } else { ahead });
            }
        }
        ticks
    }

    #[inline]
    pub fn move_quietly(&mut self, ticks: u16) {
        self.count = if self.counts_down { self.count - ticks } else { self.count + ticks };
    }

    /// One clock. Returns the flags that it sets.
    #[inline(always)]
    pub fn tick(&mut self) -> u8 {
        let (count, top) = (self.count, self.top());
        let is_blocked = std::mem::take(&mut self.match_blocked);
        // A TOP that a register holds is found by a match, so it can be missed like one.
        let at_top = count == top && !self.counts_down && (!is_blocked || top == self.max || self.has_fixed_top());
        let at_bottom = count == 0 && self.counts_down;
        if self.is_dual_slope() && (at_top || at_bottom) {
            self.counts_down = at_top;
        }
        let mut flags = if at_top && self.top == Top::Icr { ICF } else { 0 };
        if !is_blocked {
            for (index, channel) in self.channels.iter_mut().enumerate().filter(|(_, channel)| channel.ocr == count) {
                flags |= OCFA << index;
                channel.act(self.counts_down && !channel.is_plain);
            }
        }
        let overflows = match self.waveform {
            Waveform::Plain => count == self.max,
            Waveform::FastPwm => at_top,
            _ => at_bottom,
        };
        match self.waveform {
            Waveform::FastPwm if at_top => self.take_buffers(|_| true),
            // Whatever the old value did, each slope starts as the new one would have left it.
            Waveform::PhaseCorrect if at_top => self.take_buffers(|ocr| ocr >= top),
            Waveform::PhaseAndFrequencyCorrect if at_bottom => self.take_buffers(|ocr| ocr > 0),
            _ => {}
        }
        self.count = match self.counts_down {
            true => count.saturating_sub(1),
            false if at_top || at_bottom && self.top() == 0 => 0,
            false => count.wrapping_add(1) & self.max,
        };
        flags | if overflows { TOV } else { 0 }
    }

    #[inline]
    fn take_buffers(&mut self, is_active: impl Fn(u16) -> bool) {
        for channel in &mut self.channels {
            channel.ocr = channel.buffer;
            channel.restart(is_active(channel.ocr));
        }
    }

    /// Any number of clocks. Returns the flags that they set, or at least those of them that are `wanted`.
    #[inline]
    pub fn run(&mut self, mut ticks: u64, wanted: u8) -> u8 {
        let mut flags = 0;
        // Once a state comes again, whole rounds of it change nothing.
        let mut seen: Option<(Self, u64)> = None;
        for step in 1u32.. {
            let quiet = self.quiet_ticks(wanted);
            if ticks <= quiet.into() {
                break;
            }
            self.move_quietly(quiet);
            flags |= self.tick();
            ticks -= u64::from(quiet) + 1;
            match seen {
                Some((state, ticks_then)) if state == *self => (ticks, seen) = (ticks % (ticks_then - ticks), None),
                _ if step >= 8 && step.is_power_of_two() => seen = Some((*self, ticks)),
                _ => {}
            }
        }
        self.move_quietly(ticks as u16);
        flags
    }

    #[inline]
    pub fn outputs(&self) -> [bool; CHANNELS] {
        self.channels.map(|channel| channel.output)
    }

    /// How many clocks until one sets any of `flags`, or, if `or_outputs`, changes an output.
    #[inline(always)]
    pub fn ticks_until(&self, flags: u8, or_outputs: bool) -> u64 {
        /// Enough to pass every match in two periods. If nothing has happened by then, the caller asks again.
        const STEPS: usize = 16;
        let (mut ahead, mut ticks) = (*self, 0);
        for _ in 0..STEPS {
            let quiet = ahead.quiet_ticks(flags);
            ahead.move_quietly(quiet);
            ticks += u64::from(quiet) + 1;
            if ahead.tick() & flags != 0 || or_outputs && ahead.outputs() != self.outputs() {
                break;
            }
        }
        ticks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_many_clocks_equals_ticking_each() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let is_wide = random.bool();
            let mut counter = Counter::<3>::new(if is_wide { 0xffff } else { 0xff });
            (counter.waveform, counter.top) = mode(random.u8(..if is_wide { 16 } else { 8 }), is_wide);
            let mut value = || [0, 1, 255, random.u16(..256)][random.usize(..4)];
            (counter.count, counter.icr) = (value(), value());
            for channel in &mut counter.channels {
                let action =
                    [Action::Disconnected, Action::Toggle, Action::Clear, Action::Set][usize::from(value() % 4)];
                *channel = Channel { action, ocr: value(), buffer: value(), output: false, is_plain: false };
            }
            let (mut ticked, ticks) = (counter, random.u64(..5000));
            let flags = (0..ticks).fold(0, |flags, _| flags | ticked.tick());
            let wanted = random.u8(..);
            assert_eq!(counter.run(ticks, wanted) & wanted, flags & wanted);
            assert!(counter == ticked);
        }
    }
}
