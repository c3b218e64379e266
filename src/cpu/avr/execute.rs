//! What each instruction means. A load sees the start of its instruction's last cycle; a store takes effect at its end.

use super::decode::Instruction::{self, *};
use super::status::{self, BIT_C, C, H, N, T, V, Z};
use super::{Avr, EIND, RAMPZ, SP, WATCHDOG_RESET, Write, decode, load_common, store_common};
use crate::{Flow, Isa, Machine, Operation, Slot};

#[inline(always)]
pub(super) fn execute<M: Machine>(m: &mut M, instruction: Instruction, pc: u32) -> Flow<M::Value> {
    let relative = |offset: i32| (pc + 1).wrapping_add_signed(offset);
    let skip_if = |condition, when, skip: u8| {
        let target = pc + 1 + u32::from(skip);
        Flow::Branch { condition, when, target, extra_cycles: skip }
    };
    match instruction {
        Nop => {}
        Add(d, r) => apply(m, d, Operand::Register(r), |m, a, b| arithmetic(m, Operation::Add, a, b, false)),
        Adc(d, r) => apply(m, d, Operand::Register(r), |m, a, b| arithmetic(m, Operation::Add, a, b, true)),
        Sub(d, r) => apply(m, d, Operand::Register(r), |m, a, b| arithmetic(m, Operation::Subtract, a, b, false)),
        Sbc(d, r) => apply(m, d, Operand::Register(r), |m, a, b| arithmetic(m, Operation::Subtract, a, b, true)),
        Subi(d, k) => apply(m, d, Operand::Constant(k), |m, a, b| arithmetic(m, Operation::Subtract, a, b, false)),
        Sbci(d, k) => apply(m, d, Operand::Constant(k), |m, a, b| arithmetic(m, Operation::Subtract, a, b, true)),
        Neg(d) => apply(m, d, Operand::Constant(0), |m, a, zero| arithmetic(m, Operation::Subtract, zero, a, false)),
        Cp(d, r) => compare(m, d, Operand::Register(r), false),
        Cpc(d, r) => compare(m, d, Operand::Register(r), true),
        Cpi(d, k) => compare(m, d, Operand::Constant(k), false),
        Inc(d) => apply(m, d, Operand::Constant(1), |m, a, b| count(m, Operation::Add, a, b)),
        Dec(d) => apply(m, d, Operand::Constant(1), |m, a, b| count(m, Operation::Subtract, a, b)),
        And(d, r) => apply(m, d, Operand::Register(r), |m, a, b| logic(m, Operation::And, a, b)),
        Or(d, r) => apply(m, d, Operand::Register(r), |m, a, b| logic(m, Operation::Or, a, b)),
        Eor(d, r) => apply(m, d, Operand::Register(r), |m, a, b| logic(m, Operation::Xor, a, b)),
        Andi(d, k) => apply(m, d, Operand::Constant(k), |m, a, b| logic(m, Operation::And, a, b)),
        Ori(d, k) => apply(m, d, Operand::Constant(k), |m, a, b| logic(m, Operation::Or, a, b)),
        Com(d) => {
            apply(m, d, Operand::Constant(0xff), |m, a, b| logic(m, Operation::Xor, a, b));
            status::set_flag(m, BIT_C, true);
        }
        Adiw(d, k) => word_arithmetic(m, Operation::Add, d, k),
        Sbiw(d, k) => word_arithmetic(m, Operation::Subtract, d, k),
        Lsr(d) => apply(m, d, Operand::Constant(0), shift_right),
        Asr(d) => apply(m, d, Operand::Constant(0x80), |m, a, sign| {
            let top = m.and(a, sign);
            shift_right(m, a, top)
        }),
        Ror(d) => apply(m, d, Operand::Constant(7), |m, a, position| {
            let carry = status::flag(m, BIT_C);
            let top = m.shl(carry, position);
            shift_right(m, a, top)
        }),
        Swap(d) => apply(m, d, Operand::Constant(4), |m, a, nibble| {
            let (up, down) = (m.shl(a, nibble), m.shr(a, nibble));
            let both = m.or(up, down);
            m.and_const(both, 0xff)
        }),
        Multiply { d, r, signed, fractional } => multiply(m, d, r, signed, fractional),

        Ldi(d, k) => m.set_const(d, k.into()),
        Mov(d, r) => copy(m, d, r),
        Movw(d, r) => {
            copy(m, d, r);
            copy(m, high(d), high(r));
        }
        Bset(bit) => status::set_flag(m, bit, true),
        Bclr(bit) => status::set_flag(m, bit, false),
        Bst(d, bit) => {
            let value = m.get(d);
            let bit = m.bit(value, bit.into());
            m.set(T, bit);
        }
        Bld(d, bit) => apply(m, d, Operand::Register(T), |m, a, t| {
            let (others, placed) = (m.and_const(a, !(1 << bit)), m.shl_const(t, bit.into()));
            m.or(others, placed)
        }),

        Branch { flag, when, offset } => {
            let (condition, means_set) = status::test(m, flag);
            return Flow::Branch {
                condition,
                when: when == means_set,
                target: relative(offset.into()),
                extra_cycles: 1,
            };
        }
        Cpse { d, r, skip } => {
            let (a, b) = (m.get(d), m.get(r));
            return skip_if(m.xor(a, b), false, skip);
        }
        SkipOnRegister { r, bit, when, skip } => {
            let value = m.get(r);
            return skip_if(m.and_const(value, 1 << bit), when, skip);
        }
        SkipOnIo { address, bit, when, skip } => {
            let value = load_fixed(m, address.into(), 0);
            return skip_if(m.and_const(value, 1 << bit), when, skip);
        }
        Rjmp(offset) => return Flow::Jump(relative(offset.into())),
        Jmp(target) => return Flow::Jump(target.into()),
        Ijmp => return Flow::Indirect(get_pair(m, decode::Z)),
        Eijmp => return Flow::Indirect(extended_z(m, EIND)),
        Rcall(offset, bytes) => {
            push_return_address(m, pc + 1, bytes);
            return Flow::Jump(relative(offset.into()));
        }
        Call(target, bytes) => {
            push_return_address(m, pc + 2, bytes);
            return Flow::Jump(target.into());
        }
        Icall(bytes) => {
            let target = get_pair(m, decode::Z);
            push_return_address(m, pc + 1, bytes);
            return Flow::Indirect(target);
        }
        Eicall => {
            let target = extended_z(m, EIND);
            push_return_address(m, pc + 1, 3);
            return Flow::Indirect(target);
        }
        Ret(bytes) => return Flow::Indirect(pop_return_address(m, bytes)),
        Reti(bytes) => {
            let always = m.constant(1);
            m.unmask_interrupts(always, 2 + bytes);
            let target = pop_return_address(m, bytes);
            m.set(status::I, always);
            return Flow::Resume(target);
        }

        In(d, address) => {
            let value = load_fixed(m, address.into(), 0);
            m.set(d, value);
        }
        Lds(d, address) => {
            let value = load_fixed(m, address.into(), 1);
            m.set(d, value);
        }
        Out(address, r) => store_fixed(m, address.into(), r, 1),
        Sts(address, r) => store_fixed(m, address.into(), r, 2),
        WriteIoBit { address, bit, set } => {
            let write = Write { ones: u8::from(set) << bit, untouched: !(1 << bit) };
            let (address, value) = (m.constant(address.into()), m.constant(write.to_bus()));
            m.store(address, value, 2);
        }
        Ldd { d, pointer, offset } => {
            let base = get_pair(m, pointer);
            let address = moved(m, base, offset.into());
            let value = m.load(address, 1);
            m.set(d, value);
        }
        Std { r, pointer, offset } => {
            let (base, value) = (get_pair(m, pointer), m.get(r));
            let address = moved(m, base, offset.into());
            m.store(address, value, 2);
        }
        Ld { d, pointer, step } => {
            let (address, after) = stepped(m, pointer, step);
            let value = m.load(address, 1);
            set_pair(m, pointer, after);
            m.set(d, value);
        }
        St { r, pointer, step } => {
            let ((address, after), value) = (stepped(m, pointer, step), m.get(r));
            m.store(address, value, 2);
            set_pair(m, pointer, after);
        }
        Push(r) => {
            let (sp, value) = (m.get(SP), m.get(r));
            m.check_stack(sp);
            m.store(sp, value, 2);
            let sp = moved(m, sp, -1);
            m.set(SP, sp);
        }
        Pop(d) => {
            let sp = m.get(SP);
            let sp = moved(m, sp, 1);
            let value = m.load(sp, 1);
            m.set(SP, sp);
            m.set(d, value);
        }
        Lpm { d, increment } => {
            let (address, after) = stepped(m, decode::Z, 1);
            let value = m.load_code(address);
            if increment {
                set_pair(m, decode::Z, after);
            }
            m.set(d, value);
        }
        Elpm { d, increment } => {
            let address = extended_z(m, RAMPZ);
            let value = m.load_code(address);
            if increment {
                let after = m.add_const(address, 1);
                let (z, rampz) = (m.and_const(after, 0xffff), m.shr_const(after, 16));
                set_pair(m, decode::Z, z);
                set_extension(m, RAMPZ, rampz);
            }
            m.set(d, value);
        }
        SetExtension(slot, r) => {
            let value = m.get(r);
            set_extension(m, slot, value);
        }
        Wdr => {
            let (address, nothing) = (m.constant(WATCHDOG_RESET), m.constant(0));
            m.store(address, nothing, 1);
        }
        Sleep | Spm | Undefined(_) | Breakpoint => return Flow::Trap,
    }
    Flow::Next
}

#[derive(Clone, Copy)]
enum Operand {
    Register(Slot),
    Constant(u8),
}

impl Operand {
    #[inline(always)]
    fn value<M: Machine>(self, m: &mut M) -> M::Value {
        match self {
            Operand::Register(r) => m.get(r),
            Operand::Constant(k) => m.constant(k.into()),
        }
    }
}

/// Rd ← `operation`(Rd, `operand`)
#[inline(always)]
fn apply<M: Machine>(
    m: &mut M,
    d: Slot,
    operand: Operand,
    operation: impl FnOnce(&mut M, M::Value, M::Value) -> M::Value,
) {
    let (a, b) = (m.get(d), operand.value(m));
    let result = operation(m, a, b);
    m.set(d, result);
}

#[inline(always)]
fn compare<M: Machine>(m: &mut M, d: Slot, operand: Operand, with_carry: bool) {
    let (a, b) = (m.get(d), operand.value(m));
    arithmetic(m, Operation::Subtract, a, b, with_carry);
}

/// The carry into each bit of `result`, the sum or difference of `a` and `b`.
#[inline(always)]
fn carries<M: Machine>(m: &mut M, a: M::Value, b: M::Value, result: M::Value) -> M::Value {
    let without_carries = m.xor(a, b);
    m.xor(without_carries, result)
}

#[inline(always)]
fn arithmetic<M: Machine>(m: &mut M, operation: Operation, a: M::Value, b: M::Value, with_carry: bool) -> M::Value {
    let mut wide = m.binary(operation, a, b);
    if with_carry {
        let carry = status::flag(m, BIT_C);
        wide = m.binary(operation, wide, carry);
    }
    let (result, carries) = (m.and_const(wide, 0xff), carries(m, a, b, wide));
    // A subtraction with carry can only clear Z, so that a comparison spans bytes.
    let earlier = if with_carry && operation == Operation::Subtract { m.get(Z) } else { m.constant(0) };
    let zero = m.or(result, earlier);
    m.set(C, wide);
    m.set(H, carries);
    set_result_flags(m, zero, result, carries);
    result
}

#[inline(always)]
fn set_result_flags<M: Machine>(m: &mut M, zero: M::Value, negative: M::Value, overflow: M::Value) {
    m.set(Z, zero);
    m.set(N, negative);
    m.set(V, overflow);
}

#[inline(always)]
fn count<M: Machine>(m: &mut M, operation: Operation, a: M::Value, one: M::Value) -> M::Value {
    let wide = m.binary(operation, a, one);
    let (result, carries) = (m.and_const(wide, 0xff), carries(m, a, one, wide));
    set_result_flags(m, result, result, carries);
    result
}

#[inline(always)]
fn logic<M: Machine>(m: &mut M, operation: Operation, a: M::Value, b: M::Value) -> M::Value {
    let (result, no_overflow) = (m.binary(operation, a, b), m.constant(0));
    set_result_flags(m, result, result, no_overflow);
    result
}

/// `top` is the new bit 7, in place.
#[inline(always)]
fn shift_right<M: Machine>(m: &mut M, a: M::Value, top: M::Value) -> M::Value {
    let (shifted, carry) = (m.shr_const(a, 1), m.shl_const(a, 8));
    let result = m.or(shifted, top);
    let negative_and_carry = m.or(top, carry);
    m.set(C, carry);
    set_result_flags(m, result, result, negative_and_carry);
    result
}

#[inline(always)]
fn word_arithmetic<M: Machine>(m: &mut M, operation: Operation, d: Slot, k: u8) {
    let (a, k) = (get_pair(m, d), m.constant(k.into()));
    let wide = m.binary(operation, a, k);
    // The constant has no bits in the high byte, which is all that the flags look at.
    let (result, carries) = (m.and_const(wide, 0xffff), m.xor(a, wide));
    set_pair(m, d, result);
    let [carry, negative, overflow] = [m.shr_const(wide, 8), m.shr_const(result, 8), m.shr_const(carries, 8)];
    m.set(C, carry);
    set_result_flags(m, result, negative, overflow);
}

#[inline(always)]
fn multiply<M: Machine>(m: &mut M, d: Slot, r: Slot, signed: (bool, bool), fractional: bool) {
    let mut factor = |register, signed: bool| {
        let (value, sign) = (m.get(register), if signed { 0x80 } else { 0 });
        let biased = m.xor_const(value, sign);
        m.sub_const(biased, sign)
    };
    let (a, b) = (factor(d, signed.0), factor(r, signed.1));
    let product = m.mul(a, b);
    let (carry, shifted) = (m.shr_const(product, 7), m.shl_const(product, fractional.into()));
    let result = m.and_const(shifted, 0xffff);
    set_pair(m, Slot(0), result);
    m.set(C, carry);
    m.set(Z, result);
}

#[inline(always)]
fn copy<M: Machine>(m: &mut M, d: Slot, r: Slot) {
    let value = m.get(r);
    m.set(d, value);
}

#[inline(always)]
fn high(low: Slot) -> Slot {
    Slot(low.0 + 1)
}

#[inline(always)]
fn join<M: Machine>(m: &mut M, low: M::Value, high: M::Value) -> M::Value {
    let high = m.shl_const(high, 8);
    m.or(low, high)
}

#[inline(always)]
fn get_pair<M: Machine>(m: &mut M, low: Slot) -> M::Value {
    let (low, high) = (m.get(low), m.get(high(low)));
    join(m, low, high)
}

/// `value` has 16 bits.
#[inline(always)]
fn set_pair<M: Machine>(m: &mut M, low: Slot, value: M::Value) {
    let (low_byte, high_byte) = (m.and_const(value, 0xff), m.shr_const(value, 8));
    m.set(low, low_byte);
    m.set(high(low), high_byte);
}

#[inline(always)]
fn moved<M: Machine>(m: &mut M, address: M::Value, by: i32) -> M::Value {
    let sum = m.add_const(address, by as u32);
    m.and_const(sum, 0xffff)
}

/// The address that a post-increment or pre-decrement uses, and the pointer's value afterwards.
#[inline(always)]
fn stepped<M: Machine>(m: &mut M, pointer: Slot, step: i8) -> (M::Value, M::Value) {
    let before = get_pair(m, pointer);
    let after = moved(m, before, step.into());
    (if step > 0 { before } else { after }, after)
}

#[inline(always)]
fn load_fixed<M: Machine>(m: &mut M, address: u32, cycle: u8) -> M::Value {
    match load_common(m, address) {
        Some(value) => value,
        None => {
            let address = m.constant(address);
            m.load(address, cycle)
        }
    }
}

#[inline(always)]
fn store_fixed<M: Machine>(m: &mut M, address: u32, r: Slot, cycle: u8) {
    let value = m.get(r);
    if !store_common(m, address, value, cycle) {
        let address = m.constant(address);
        m.store(address, value, cycle);
    }
}

#[inline(always)]
fn extended_z<M: Machine>(m: &mut M, extension: Slot) -> M::Value {
    let (z, top) = (get_pair(m, decode::Z), m.get(extension));
    let top = m.shl_const(top, 16);
    m.or(z, top)
}

#[inline(always)]
pub(super) fn set_extension<M: Machine>(m: &mut M, slot: Slot, value: M::Value) {
    let kept = m.and_const(value, Avr::slot_bits(slot));
    m.set(slot, kept);
}

/// A third byte shares the second's cycle, as chips that take turns count on no access coming later than that.
#[inline(always)]
pub(super) fn push_return_address<M: Machine>(m: &mut M, address: u32, bytes: u8) {
    let (sp, low, high) = (m.get(SP), m.constant(address & 0xff), m.constant(address >> 8 & 0xff));
    let (below, lowest, after) =
        (moved(m, sp, -1), moved(m, sp, 1 - i32::from(bytes)), moved(m, sp, -i32::from(bytes)));
    m.check_stack(lowest);
    m.store(sp, low, 1);
    m.store(below, high, 2);
    if bytes == 3 {
        let top = m.constant(address >> 16);
        m.store(lowest, top, 2);
    }
    m.set(SP, after);
}

#[inline(always)]
fn pop_return_address<M: Machine>(m: &mut M, bytes: u8) -> M::Value {
    let sp = m.get(SP);
    let (first, second, after) = (moved(m, sp, 1), moved(m, sp, 2), moved(m, sp, bytes.into()));
    let (high, low) = (m.load(first, 1), m.load(second, 2));
    let mut address = join(m, low, high);
    if bytes == 3 {
        let lowest = m.load(after, 2);
        address = join(m, lowest, address);
    }
    m.set(SP, after);
    address
}
