//! A timer's external clock and input capture.
//!
//! An edge acts some cycles after it happens. It costs an alarm only if an interrupt or a pin could show its effect.

use super::counter::{ICF, Top};
use super::{CS, Timer};
use crate::avr::peripheral::{Context, NEVER};
use crate::avr::ports::Pin;
use crate::avr::synchroniser::{EDGE_DELAY, Edges};

pub(super) const FALLING_EDGE_CLOCK: u8 = 6;
const ICES: u8 = 1 << 6;
const ICNC: u8 = 1 << 7;
/// The noise canceller passes a level once it has lasted this long.
const CANCELLER_CYCLES: u64 = 4;

pub(super) struct Inputs {
    /// The earliest arrival of either kind of edge.
    pub next_arrival: u64,
    pub clock_was_high: bool,
    pub capture_was_high: bool,
    /// The comparator's output, while that takes the capture pin's place.
    pub comparator: Option<bool>,
    clocks: Edges<()>,
    /// Whether each is a rising edge.
    captures: Edges<bool>,
}

impl Inputs {
    pub fn new() -> Inputs {
        let (clock_was_high, capture_was_high, comparator, clocks, captures) = Default::default();
        Inputs { next_arrival: NEVER, clock_was_high, capture_was_high, comparator, clocks, captures }
    }

    /// The next arrival that must be on time, given the flags that are awaited.
    #[inline]
    pub fn alarm(&self, awaited: u8) -> u64 {
        if self.next_arrival == NEVER || awaited & ICF != 0 { self.next_arrival } else { self.clocks.next_arrival() }
    }

    fn find_next_arrival(&mut self) {
        self.next_arrival = self.clocks.next_arrival().min(self.captures.next_arrival());
    }
}

impl<const CHANNELS: usize> Timer<CHANNELS> {
    pub(super) fn sense_clock_input(&mut self, is_high: bool, chip: &mut Context) {
        let is_edge = std::mem::replace(&mut self.inputs.clock_was_high, is_high) != is_high;
        if is_edge && is_high == (self.tccrb & CS != FALLING_EDGE_CLOCK) && chip.runs {
            self.inputs.clocks.push(chip.now + EDGE_DELAY, ());
            self.inputs.find_next_arrival();
            self.count(chip);
            self.schedule(chip);
        }
    }

    /// An edge of the capture pin is normally found in its log, when the timer is next used.
    pub(super) fn listen_for_captures(&self, chip: &mut Context) {
        let is_urgent = !self.wiring.logs_captures
            || self.tccrb & ICNC != 0
            || self.flag_bits(chip.shared.interrupts.watched()) & ICF != 0;
        if let Some(pin) = self.wiring.capture_pin {
            chip.listen(pin, is_urgent);
        }
    }

    /// The capture pin or the comparator may just have changed.
    pub(super) fn sense_capture_input(&mut self, comparator: Option<bool>, chip: &mut Context) {
        let Some(pin) = self.wiring.capture_pin else { return };
        self.count(chip);
        self.inputs.comparator = comparator;
        let is_high = comparator.unwrap_or(chip.is_high(pin));
        if is_high != self.inputs.capture_was_high {
            self.capture_edge(chip.now, is_high, chip);
        }
        self.schedule(chip);
    }

    #[inline(never)]
    pub(super) fn take_logged_edges(&mut self, pin: Pin, chip: &mut Context) {
        let (is_high, lag) = (chip.is_high(pin), chip.system_cycle - chip.now);
        let edges = chip.shared.ports.edge_log(pin).take(chip.system_cycle, is_high);
        if self.inputs.comparator.is_none() {
            edges.for_each(|(cycle, rose)| self.capture_edge(cycle.saturating_sub(lag), rose, chip));
        }
    }

    fn capture_edge(&mut self, cycle: u64, rose: bool, chip: &Context) {
        self.inputs.capture_was_high = rose;
        if !chip.runs {
            return;
        }
        let (captures, arrival) = (&mut self.inputs.captures, cycle + EDGE_DELAY);
        if self.tccrb & ICNC == 0 {
            captures.push(arrival, rose);
        } else if !captures.cancel_after(arrival) {
            captures.push(arrival + CANCELLER_CYCLES, rose);
        }
        self.inputs.find_next_arrival();
    }

    /// Applies each edge that has arrived by now, at its own cycle.
    #[inline(never)]
    pub(super) fn take_arrived_edges(&mut self, chip: &mut Context) {
        while self.inputs.next_arrival <= chip.now {
            let cycle = self.inputs.next_arrival;
            if self.inputs.clocks.take_arrived(cycle).is_some() {
                self.count_to(cycle, chip);
                self.run(1, chip);
            } else if self.inputs.captures.take_arrived(cycle) == Some(self.tccrb & ICES != 0)
                && self.counter.top != Top::Icr
            {
                self.count_to(cycle, chip);
                self.counter.icr = self.counter.count;
                self.raise(ICF, chip);
            }
            self.inputs.find_next_arrival();
        }
    }
}
