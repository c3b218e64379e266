//! Running beside other chips: one event or instruction at a time, in the order that their scheduler sets.

use super::Processor;
use crate::avr::bus::Attached;
use crate::avr::peripheral::NEVER;
use crate::{Fault, Move, ResetCause, Turn};

/// An instruction's access comes at most this many cycles after its start.
const ACCESS_CYCLES: u64 = 2;
/// A turn this short is taken by single steps, so that the head of a waiting loop is not run past.
const SHORT_TURN_CYCLES: u64 = 16;

impl Processor {
    pub(super) fn next_move(&self, bus: &mut Attached) -> Move {
        bus.follow_circuit();
        let (cycle, event, shared) = (self.cpu.cycle(), bus.next_event(), &bus.io.shared);
        let is_woken = shared.power.sleeping.is_some_and(|mode| !self.is_waking && self.is_woken_from(mode, bus));
        let instruction = if bus.needs_attention() || !shared.notices.is_empty() || is_woken {
            cycle
        } else if cycle < self.halted_until {
            self.halted_until
        } else if shared.power.sleeping.is_some() && !self.is_waking || shared.power.is_held_in_reset {
            NEVER
        } else {
            cycle.max(self.quiet_until.min(event.saturating_sub(ACCESS_CYCLES)))
        };
        Move { time: shared.clock.time_of(event.min(instruction)), is_instruction: instruction < event }
    }

    pub(super) fn take_turn(&mut self, bus: &mut Attached, turn: Turn) -> Result<Option<ResetCause>, Fault> {
        bus.pause_at(turn.instructions_before);
        bus.follow_circuit();
        while !bus.circuit.has_news() {
            let (cycle, event, until) = (self.cpu.cycle(), bus.next_event(), bus.io.pause.1);
            if event <= cycle {
                if bus.io.shared.clock.time_of(event) >= turn.events_before {
                    break;
                }
                self.quiet_until = 0;
                bus.run_next_event();
                continue;
            }
            let is_short = until.saturating_sub(cycle) <= SHORT_TURN_CYCLES;
            if is_short && self.promises_quiet(bus) || cycle >= until {
                break;
            }
            if !bus.io.shared.notices.is_empty() {
                self.quiet_until = 0;
                bus.settle(cycle);
            } else if let Some(cause) = self.attend(bus)? {
                return Ok(Some(cause));
            } else if let Some(cause) = self.act(bus, is_short)? {
                return Ok(Some(cause));
            }
        }
        Ok(None)
    }

    /// Looks for a waiting loop ahead. While the CPU is sure to stay in one, other chips need not keep step with it.
    fn promises_quiet(&mut self, bus: &mut Attached) -> bool {
        let (cycle, shared) = (self.cpu.cycle(), &bus.io.shared);
        let is_interrupted = shared.interrupts.requests() != 0 && self.cpu.interrupts_enabled();
        if cycle < self.quiet_until || is_interrupted || self.is_stopped(bus) || bus.needs_attention() {
            return false;
        }
        self.quiet_until = self.cpu.foresee(bus, bus.next_event()).unwrap_or(0);
        self.quiet_until > cycle
    }
}
