//! Plays messages one after another, each as a series of states.

use std::collections::VecDeque;

use mokxi_circuit::{Context, Time};

pub trait Message: Copy {
    type State;

    /// Its states in order, each with how long it lasts. The last one is the state at rest.
    fn state(self, index: u32) -> Option<(Self::State, Time)>;
}

#[derive(Clone)]
pub struct Player<M> {
    queue: VecDeque<M>,
    next_index: u32,
    busy_until: Time,
}

impl<M: Message> Player<M> {
    pub fn new() -> Player<M> {
        Player { queue: VecDeque::new(), next_index: 0, busy_until: Time::ZERO }
    }

    pub fn push(&mut self, message: M) {
        self.queue.push_back(message);
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// Call it after a push, and on waking. Gives the next state, if its time has come.
    pub fn advance(&mut self, circuit: &mut Context) -> Option<M::State> {
        while circuit.now >= self.busy_until {
            if let Some((state, length)) = self.queue.front()?.state(self.next_index) {
                (self.next_index, self.busy_until) = (self.next_index + 1, circuit.now + length);
                circuit.wake_after(length);
                return Some(state);
            }
            self.queue.pop_front();
            self.next_index = 0;
        }
        None
    }
}
