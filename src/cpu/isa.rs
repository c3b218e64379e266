//! The seam between the engine and an instruction set.

use std::ops::Range;

/// One piece of CPU state: a register or a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub u8);

pub const SLOT_COUNT: usize = 64;

#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Slots(pub [u32; SLOT_COUNT]);

impl std::ops::Index<Slot> for Slots {
    type Output = u32;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &u32 {
        &self.0[usize::from(slot.0) % SLOT_COUNT]
    }
}

impl std::ops::IndexMut<Slot> for Slots {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut u32 {
        &mut self.0[usize::from(slot.0) % SLOT_COUNT]
    }
}

/// Wrapping arithmetic on 32-bit values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// 1 if equal, else 0.
    Equal,
}

impl Operation {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Operation::Add => a.wrapping_add(b),
            Operation::Subtract => a.wrapping_sub(b),
            Operation::Multiply => a.wrapping_mul(b),
            Operation::And => a & b,
            Operation::Or => a | b,
            Operation::Xor => a ^ b,
            Operation::ShiftLeft => a.wrapping_shl(b),
            Operation::ShiftRight => a.wrapping_shr(b),
            Operation::Equal => u32::from(a == b),
        }
    }
}

macro_rules! operations {
    ($($name:ident, $with_constant:ident: $operation:ident;)*) => {$(
        #[inline(always)]
        fn $name(&mut self, a: Self::Value, b: Self::Value) -> Self::Value {
            self.binary(Operation::$operation, a, b)
        }

        #[inline(always)]
        fn $with_constant(&mut self, a: Self::Value, b: u32) -> Self::Value {
            let b = self.constant(b);
            self.binary(Operation::$operation, a, b)
        }
    )*};
}

/// What an instruction's meaning is written against. The interpreter computes values; the lifter records expressions.
///
/// An instruction gets all its slots before its first access, and sets them after its last: compiled code leaves
/// before an instruction whose access it cannot make, and the interpreter starts that instruction again.
/// `cycle` arguments count from the start of the instruction.
pub trait Machine {
    type Value: Copy;

    fn constant(&mut self, value: u32) -> Self::Value;
    fn binary(&mut self, operation: Operation, a: Self::Value, b: Self::Value) -> Self::Value;
    fn get(&mut self, slot: Slot) -> Self::Value;
    fn set(&mut self, slot: Slot, value: Self::Value);
    /// Loads a byte of data.
    fn load(&mut self, address: Self::Value, cycle: u8) -> Self::Value;
    /// Stores a byte of data. The bus sees all of `value`.
    fn store(&mut self, address: Self::Value, value: Self::Value, cycle: u8);
    /// Loads a byte of the program.
    fn load_code(&mut self, address: Self::Value) -> Self::Value;
    /// Says, before any access, that interrupts are unmasked at `cycle` if `condition` is 1.
    fn unmask_interrupts(&mut self, condition: Self::Value, cycle: u8);
    /// Says, before any access, that the stack reaches `address`. Outside [`Isa::stack`], the CPU then stops.
    fn check_stack(&mut self, address: Self::Value);

    operations! {
        add, add_const: Add;
        sub, sub_const: Subtract;
        mul, mul_const: Multiply;
        and, and_const: And;
        or, or_const: Or;
        xor, xor_const: Xor;
        shl, shl_const: ShiftLeft;
        shr, shr_const: ShiftRight;
        eq, eq_const: Equal;
    }

    /// Bit `index` of `value`, as 0 or 1.
    #[inline(always)]
    fn bit(&mut self, value: Self::Value, index: u32) -> Self::Value {
        let shifted = self.shr_const(value, index);
        self.and_const(shifted, 1)
    }

    #[inline(always)]
    fn set_const(&mut self, slot: Slot, value: u32) {
        let value = self.constant(value);
        self.set(slot, value);
    }
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Flow<V> {
    Next,
    Jump(u32),
    /// Taken if `condition != 0` equals `when`, which costs `extra_cycles`.
    Branch {
        condition: V,
        when: bool,
        target: u32,
        extra_cycles: u8,
    },
    Indirect(V),
    /// A return from an interrupt. It lands anywhere, so its target says nothing about what is hot.
    Resume(V),
    /// The chip carries out this instruction itself. It has changed nothing.
    Trap,
}

#[derive(Clone, Copy, Debug)]
pub struct Decoded<T> {
    pub instruction: T,
    /// In units of the program counter.
    pub length: u8,
    pub cycles: u8,
}

/// An instruction set.
pub trait Isa: Clone + Send + Sync + 'static {
    type Instruction: Copy + Send + Sync;

    /// Bytes of code for each step of the program counter.
    const CODE_UNIT: usize;

    /// Stands in for an instruction that has a breakpoint. It traps.
    const BREAKPOINT: Self::Instruction;

    /// The data addresses that are plain memory.
    fn ram(&self) -> Range<u32>;

    /// Where the stack is expected to stay, within the RAM.
    fn stack(&self) -> Range<u32>;

    /// The bits that `slot` can hold, so that needless masking is left out.
    fn slot_bits(slot: Slot) -> u32;

    fn decode(&self, code: &[u8], pc: u32) -> Decoded<Self::Instruction>;

    fn execute<M: Machine>(machine: &mut M, instruction: Self::Instruction, pc: u32) -> Flow<M::Value>;

    /// Loads CPU state that is mapped at `address`, if any is.
    fn load_mapped<M: Machine>(&self, machine: &mut M, address: u32) -> Option<M::Value>;

    /// Stores to CPU state that is mapped at `address`, and says whether any is.
    fn store_mapped<M: Machine>(&self, machine: &mut M, address: u32, value: M::Value, cycle: u8) -> bool;

    fn interrupts_enabled(slots: &Slots) -> bool;
}
