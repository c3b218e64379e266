//! The format of a USART frame, and a frame on its way out.

use mokxi_cpu::Forecast;

use crate::avr::peripheral::with_bit;
use crate::avr::ports::Pin;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub data_bits: u32,
    /// Whether the parity is odd, if there is any.
    pub odd_parity: Option<bool>,
    pub stop_bits: u32,
}

impl Format {
    /// The position of the first stop bit, with the start bit at 0.
    pub fn stop_position(self) -> u32 {
        1 + self.data_bits + u32::from(self.odd_parity.is_some())
    }

    pub fn length(self) -> u32 {
        self.stop_position() + self.stop_bits
    }

    pub fn data_of(self, word: u16) -> u16 {
        word & ((1 << self.data_bits) - 1)
    }

    /// The frame's bits from the start bit up, followed by ones.
    pub fn encode(self, word: u16) -> u16 {
        let data = self.data_of(word);
        let parity = self.odd_parity.map_or(0, |odd| (data.count_ones() as u16 + u16::from(odd)) % 2);
        u16::MAX << self.stop_position() | parity << (1 + self.data_bits) | data << 1
    }

    pub fn decode(self, bits: u16) -> Received {
        let data = self.data_of(bits >> 1);
        let wrong = bits ^ self.encode(data);
        Received {
            data,
            frame_error: wrong >> self.stop_position() & 1 == 1,
            parity_error: self.odd_parity.is_some() && wrong >> (1 + self.data_bits) & 1 == 1,
            overrun: false,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Received {
    pub data: u16,
    pub frame_error: bool,
    pub parity_error: bool,
    /// Frames were lost before this one.
    pub overrun: bool,
}

/// An asynchronous frame, whose level is known for every cycle.
#[derive(Clone, Copy)]
pub(in crate::avr) struct Timed {
    pub(super) bits: u16,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) bit_cycles: u64,
}

impl Timed {
    pub(super) fn level_at(&self, cycle: u64) -> bool {
        cycle < self.start || cycle >= self.end || self.bits >> ((cycle - self.start) / self.bit_cycles) & 1 == 1
    }

    /// The next cycle at which the level changes or the frame ends.
    pub(super) fn next_change(&self, cycle: u64) -> u64 {
        let Some(elapsed) = cycle.checked_sub(self.start) else { return self.start };
        let bit = elapsed / self.bit_cycles;
        let ahead = self.bits.checked_shr(bit as u32).unwrap_or(0);
        let same = if ahead & 1 == 1 { ahead.trailing_ones() } else { ahead.trailing_zeros() };
        self.end.min(self.start + (bit + u64::from(same)) * self.bit_cycles)
    }
}

/// A frame whose edges are not sent to the circuit, as nothing there looks. `PINx` shows them all the same.
#[derive(Clone, Copy, Default)]
pub(in crate::avr) struct UnseenFrame(pub(super) Option<(Pin, Timed)>);

impl UnseenFrame {
    pub fn is_under_way(&self, cycle: u64) -> bool {
        self.0.is_some_and(|(_, frame)| cycle >= frame.start)
    }

    pub fn is_on_any(&self, mut pins: impl Iterator<Item = Pin>) -> bool {
        self.0.is_some_and(|(txd, _)| pins.any(|pin| pin == txd))
    }

    /// The level of `pin` at `cycle`, if the frame is on it.
    pub fn level(&self, pin: Pin, cycle: u64) -> Option<bool> {
        self.0.filter(|&(txd, _)| txd == pin).map(|(_, frame)| frame.level_at(cycle))
    }

    /// `levels` as `PINx` of `port` reads at `cycle`, through the synchroniser.
    #[inline]
    pub fn over(&self, port: usize, levels: u8, cycle: u64) -> u8 {
        match self.0 {
            Some((pin, frame)) if pin.port() == port => {
                with_bit(levels, pin.mask(), frame.level_at(cycle.saturating_sub(1)))
            }
            _ => levels,
        }
    }

    pub fn forecast(&self, port: usize, levels: u8, cycle: u64) -> Forecast {
        let frame = self.0.filter(|(pin, _)| pin.port() == port);
        let until = frame.map_or(u64::MAX, |(_, frame)| frame.next_change(cycle.saturating_sub(1)) + 1);
        Forecast { until, ..Forecast::steady(self.over(port, levels, cycle).into()) }
    }
}
