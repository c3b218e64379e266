//! The machine that computes values at once. It is the reference for the other tiers.

use super::program::Mark;
use super::{Core, Program, Stop};
use crate::{Bus, Decoded, Flow, Isa, Machine, Operation, Slot};

/// How execution came to an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    Straight,
    /// By a jump, or by either way of a branch.
    Jump,
    Computed,
}

pub(crate) struct Interpreter<'a, I: Isa, B> {
    core: &'a mut Core,
    program: &'a Program<I>,
    bus: &'a mut B,
    // Copies of the core's, which stay in host registers.
    pc: u32,
    cycle: u64,
}

impl<'a, I: Isa, B: Bus> Interpreter<'a, I, B> {
    #[inline(always)]
    pub(super) fn new(core: &'a mut Core, program: &'a Program<I>, bus: &'a mut B) -> Self {
        Interpreter { pc: core.pc, cycle: core.cycle, core, program, bus }
    }

    /// Runs to the core's limit, a trap, or an instruction after the first at which `stop_at` says so.
    #[inline(always)]
    pub(super) fn run(
        core: &'a mut Core,
        program: &'a Program<I>,
        bus: &'a mut B,
        mut stop_at: impl FnMut(u32, Arrival) -> bool,
    ) -> Stop {
        let mut machine = Interpreter::new(core, program, bus);
        let mut stop = Stop::Paused;
        while machine.cycle < machine.core.limit {
            let Some(arrival) = machine.step(program.fetch(machine.pc)) else {
                stop = Stop::Trap;
                break;
            };
            if stop_at(machine.pc, arrival) {
                break;
            }
        }
        (machine.core.pc, machine.core.cycle) = (machine.pc, machine.cycle);
        stop
    }

    /// Runs the instruction that a breakpoint stands in for.
    #[cold]
    pub(super) fn step_over_breakpoint(mut self) -> Stop {
        let arrival = self.step(self.program.decode(self.pc));
        (self.core.pc, self.core.cycle) = (self.pc, self.cycle);
        if arrival.is_some() { Stop::Paused } else { Stop::Trap }
    }

    #[inline(always)]
    fn step(&mut self, decoded: Decoded<I::Instruction>) -> Option<Arrival> {
        let (pc, next) = (self.pc, self.pc + u32::from(decoded.length));
        let (target, arrival) = match I::execute(self, decoded.instruction, pc) {
            Flow::Next => (next, Arrival::Straight),
            Flow::Jump(target) => (target, Arrival::Jump),
            Flow::Branch { condition, when, target, extra_cycles } if (condition != 0) == when => {
                self.cycle += u64::from(extra_cycles);
                (target, Arrival::Jump)
            }
            Flow::Branch { .. } => (next, Arrival::Jump),
            Flow::Indirect(target) => (target, Arrival::Computed),
            Flow::Resume(target) => (target, Arrival::Straight),
            Flow::Trap => return None,
        };
        self.cycle += u64::from(decoded.cycles);
        self.pc = self.program.wrap(target);
        Some(arrival)
    }

    #[inline(always)]
    fn ram(&mut self, address: u32) -> Option<&mut u8> {
        self.core.ram.get_mut(address.wrapping_sub(self.program.isa.ram().start) as usize)
    }

    /// Loads from any address at `cycle`. Compiled code does so too, where it expects more than RAM.
    #[inline(always)]
    pub(super) fn load_anywhere(core: &mut Core, program: &Program<I>, bus: &mut B, address: u32, cycle: u64) -> u32 {
        let mut machine = Interpreter { pc: core.pc, cycle, core, program, bus };
        if let Some(byte) = machine.ram(address) {
            return u32::from(*byte);
        }
        program.isa.load_mapped(&mut machine, address).unwrap_or_else(|| {
            let value = machine.bus.load(address, cycle);
            machine.follow_bus();
            value
        })
    }

    #[inline(always)]
    pub(super) fn store_anywhere(
        core: &mut Core,
        program: &Program<I>,
        bus: &mut B,
        address: u32,
        value: u32,
        cycle: u64,
    ) {
        let mut machine = Interpreter { pc: core.pc, cycle, core, program, bus };
        if let Some(byte) = machine.ram(address) {
            *byte = value as u8;
        } else if !program.isa.store_mapped(&mut machine, address, value, 0) {
            machine.bus.store(address, value, cycle);
            machine.follow_bus();
        }
    }

    // These two take the machine apart, so that the interpreter's loop can keep it in registers.
    #[inline(never)]
    fn load_outside_ram(core: &mut Core, program: &Program<I>, bus: &mut B, address: u32, cycle: u64) -> u32 {
        program.site(core.pc).mark(Mark::UsesBus);
        Self::load_anywhere(core, program, bus, address, cycle)
    }

    #[inline(never)]
    fn store_outside_ram(core: &mut Core, program: &Program<I>, bus: &mut B, address: u32, value: u32, cycle: u64) {
        program.site(core.pc).mark(Mark::UsesBus);
        Self::store_anywhere(core, program, bus, address, value, cycle);
    }

    /// Any access may bring the deadline forward or raise an interrupt.
    #[inline(always)]
    fn follow_bus(&mut self) {
        let requested = self.bus.requests_interrupt();
        self.core.interrupt_request = u32::from(requested);
        let interrupted = requested && I::interrupts_enabled(&self.core.slots);
        self.core.limit = if interrupted { 0 } else { self.core.limit.min(self.bus.deadline()) };
    }
}

impl<I: Isa, B: Bus> Machine for Interpreter<'_, I, B> {
    type Value = u32;

    #[inline(always)]
    fn constant(&mut self, value: u32) -> u32 {
        value
    }

    #[inline(always)]
    fn binary(&mut self, operation: Operation, a: u32, b: u32) -> u32 {
        operation.apply(a, b)
    }

    #[inline(always)]
    fn get(&mut self, slot: Slot) -> u32 {
        self.core.slots[slot]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: u32) {
        self.core.slots[slot] = value;
    }

    #[inline(always)]
    fn load(&mut self, address: u32, cycle: u8) -> u32 {
        if let Some(byte) = self.ram(address) {
            return u32::from(*byte);
        }
        self.core.pc = self.pc;
        Self::load_outside_ram(self.core, self.program, self.bus, address, self.cycle + u64::from(cycle))
    }

    #[inline(always)]
    fn store(&mut self, address: u32, value: u32, cycle: u8) {
        if let Some(byte) = self.ram(address) {
            *byte = value as u8;
            return;
        }
        self.core.pc = self.pc;
        Self::store_outside_ram(self.core, self.program, self.bus, address, value, self.cycle + u64::from(cycle));
    }

    #[inline(always)]
    fn load_code(&mut self, address: u32) -> u32 {
        self.program.code_byte(address)
    }

    #[inline(always)]
    fn check_stack(&mut self, address: u32) {
        if !self.program.isa.stack().contains(&address) {
            (self.core.stack_strayed_at, self.core.limit) = (Some(self.pc), 0);
        }
    }

    #[inline(always)]
    fn unmask_interrupts(&mut self, condition: u32, cycle: u8) {
        if condition != 0 {
            self.core.unmasked_at = self.cycle + u64::from(cycle);
            if self.core.interrupt_request != 0 {
                self.core.limit = 0;
            }
        }
    }
}
