//! Writes random programs. The opcodes are spelled out here again, so that a slip in the decoder cannot hide.

use fastrand::Rng;

const FLASH_WORDS: usize = 16 * 1024;
/// I/O addresses of three registers that only hold a byte, on the real chip too.
pub const GPIOR: [u16; 3] = [0x1e, 0x2a, 0x2b];
pub const TCNT0: u16 = 0x26;
const SPL: u16 = 0x3d;
const SPH: u16 = 0x3e;
const SREG: u16 = 0x3f;
pub const STACK_FLOOR: u16 = 0x880;
const SUBROUTINES: usize = 4;

const NOP: u16 = 0;
pub const RET: u16 = 0x9508;
pub const RETI: u16 = 0x9518;
pub const JMP: u16 = 0x940c;
pub const CALL: u16 = 0x940e;
const RJMP: u16 = 0xc000;
pub const RCALL: u16 = 0xd000;
pub const IJMP: u16 = 0x9409;
pub const ICALL: u16 = 0x9509;
const SEI: u16 = 0x9478;
const CLI: u16 = 0x94f8;
const PUSH: u16 = 0x920f;
const POP: u16 = 0x900f;
pub const LDS: u16 = 0x9000;
pub const STS: u16 = 0x9200;
const INC: u16 = 0x9403;
const DEC: u16 = 0x940a;
const MOVW: u16 = 0x0100;
const ADIW: u16 = 0x9600;
const SBIW: u16 = 0x9700;
const BREQ: u16 = 0xf001;

/// Instructions that are safe with any operands. Any letter stands for a random bit.
const PLAIN: &[(&str, &str)] = &[
    ("add", "000011rdddddrrrr"),
    ("adc", "000111rdddddrrrr"),
    ("sub", "000110rdddddrrrr"),
    ("sbc", "000010rdddddrrrr"),
    ("cp", "000101rdddddrrrr"),
    ("cpc", "000001rdddddrrrr"),
    ("and", "001000rdddddrrrr"),
    ("or", "001010rdddddrrrr"),
    ("eor", "001001rdddddrrrr"),
    ("mov", "001011rdddddrrrr"),
    ("subi", "0101KKKKddddKKKK"),
    ("sbci", "0100KKKKddddKKKK"),
    ("cpi", "0011KKKKddddKKKK"),
    ("andi", "0111KKKKddddKKKK"),
    ("ori", "0110KKKKddddKKKK"),
    ("ldi", "1110KKKKddddKKKK"),
    ("com", "1001010ddddd0000"),
    ("neg", "1001010ddddd0001"),
    ("swap", "1001010ddddd0010"),
    ("inc", "1001010ddddd0011"),
    ("asr", "1001010ddddd0101"),
    ("lsr", "1001010ddddd0110"),
    ("ror", "1001010ddddd0111"),
    ("dec", "1001010ddddd1010"),
    ("bld", "1111100ddddd0bbb"),
    ("bst", "1111101ddddd0bbb"),
    ("bset", "100101000sss1000"),
    ("bclr", "100101001sss1000"),
    ("movw", "00000001ddddrrrr"),
    ("adiw", "10010110KKddKKKK"),
    ("sbiw", "10010111KKddKKKK"),
    ("mul", "100111rdddddrrrr"),
    ("muls", "00000010ddddrrrr"),
    ("mulsu", "000000110ddd0rrr"),
    ("fmul", "000000110ddd1rrr"),
    ("fmuls", "000000111ddd0rrr"),
    ("fmulsu", "000000111ddd1rrr"),
    ("sbi", "1001101011110bbb"),
    ("cbi", "1001100011110bbb"),
    ("nop", "0000000000000000"),
    ("wdr", "1001010110101000"),
    ("break", "1001010110011000"),
];

const SKIPS: &[(&str, &str)] = &[
    ("cpse", "000100rdddddrrrr"),
    ("sbrc", "1111110rrrrr0bbb"),
    ("sbrs", "1111111rrrrr0bbb"),
    ("sbic", "1001100111110bbb"),
    ("sbis", "1001101111110bbb"),
];

/// With the pointer's register. The data register is below 16, as a pointer that loads itself is undefined.
const THROUGH_POINTERS: &[(&str, &str, u16)] = &[
    ("ld X", "10010000dddd1100", 26),
    ("ld X+", "10010000dddd1101", 26),
    ("ld -X", "10010000dddd1110", 26),
    ("ld Y+", "10010000dddd1001", 28),
    ("ld -Y", "10010000dddd1010", 28),
    ("ldd Y", "10q0qq00dddd1qqq", 28),
    ("ld Z+", "10010000dddd0001", 30),
    ("ld -Z", "10010000dddd0010", 30),
    ("ldd Z", "10q0qq00dddd0qqq", 30),
    ("st X", "10010010rrrr1100", 26),
    ("st X+", "10010010rrrr1101", 26),
    ("st -X", "10010010rrrr1110", 26),
    ("st Y+", "10010010rrrr1001", 28),
    ("st -Y", "10010010rrrr1010", 28),
    ("std Y", "10q0qq10rrrr1qqq", 28),
    ("st Z+", "10010010rrrr0001", 30),
    ("st -Z", "10010010rrrr0010", 30),
    ("std Z", "10q0qq10rrrr0qqq", 30),
    ("lpm", "1001010111001000", 30),
    ("lpm Z", "10010000dddd0100", 30),
    ("lpm Z+", "10010000dddd0101", 30),
];

/// The rest of the instruction set, but for `SLEEP` and `SPM`, which the chip carries out.
const OTHERS: &[(&str, &str)] = &[
    ("brbs", "111100kkkkkkksss"),
    ("brbc", "111101kkkkkkksss"),
    ("rjmp", "1100kkkkkkkkkkkk"),
    ("rcall", "1101kkkkkkkkkkkk"),
    ("jmp", "1001010000001100"),
    ("call", "1001010000001110"),
    ("ijmp", "1001010000001001"),
    ("icall", "1001010100001001"),
    ("ret", "1001010100001000"),
    ("reti", "1001010100011000"),
    ("in", "10110AAdddddAAAA"),
    ("out", "10111AArrrrrAAAA"),
    ("lds", "1001000ddddd0000"),
    ("sts", "1001001rrrrr0000"),
    ("push", "1001001rrrrr1111"),
    ("pop", "1001000ddddd1111"),
];

/// Arithmetic on r16 to r19.
const ON_FOUR_REGISTERS: &[(&str, &str)] = &[
    ("add, adc", "000o111100dd00rr"),
    ("cp, cpc", "000o011100dd00rr"),
    ("sub, sbc", "000o101100dd00rr"),
    ("and, eor, or, mov", "0010oo1100dd00rr"),
    ("sbci, subi, ori, andi", "01ooKKKK00ddKKKK"),
    ("cpi", "0011KKKK00ddKKKK"),
    ("lsr, ror", "1001010100dd011o"),
    ("com, neg, swap, inc", "1001010100dd00oo"),
];

/// Arithmetic on r0 to r15, which is more than a loop can keep in host registers.
const ON_LOW_REGISTERS: &[(&str, &str)] = &[
    ("add, adc", "000o1100ddddrrrr"),
    ("sub, sbc", "000o1000ddddrrrr"),
    ("and, eor, or, mov", "0010oo00ddddrrrr"),
    ("com, neg, swap, inc", "10010100dddd00oo"),
    ("mul", "10011100ddddrrrr"),
    ("bld, bst", "111110o0dddd0bbb"),
    ("movw", "000000010ddd0rrr"),
];

pub fn all_patterns() -> Vec<(&'static str, &'static str)> {
    let through_pointers = THROUGH_POINTERS.iter().map(|&(name, pattern, _)| (name, pattern));
    [PLAIN, SKIPS, OTHERS].concat().into_iter().chain(through_pointers).collect()
}

pub fn matches(pattern: &str, word: u16) -> bool {
    pattern
        .chars()
        .rev()
        .enumerate()
        .all(|(bit, letter)| letter.to_digit(2).is_none_or(|it| u32::from(word) >> bit & 1 == it))
}

pub fn ldi(register: u16, value: u16) -> u16 {
    0xe000 | (value & 0xf0) << 4 | (register - 16) << 4 | value & 0x0f
}

fn mov(to: u16, from: u16) -> u16 {
    0x2c00 | (from & 0x10) << 5 | to << 4 | from & 0x0f
}

pub fn input(register: u16, address: u16) -> u16 {
    0xb000 | (address & 0x30) << 5 | register << 4 | address & 0x0f
}

pub fn output(address: u16, register: u16) -> u16 {
    input(register, address) | 0x0800
}

struct Writer {
    random: Rng,
    words: Vec<u16>,
    subroutines: Vec<u16>,
}

impl Writer {
    /// Word 0 is the reset vector and word 2 the one interrupt's, whose handler counts at address 0x100.
    fn new(seed: u64) -> Writer {
        let [push, pop, lds, sts, inc] = [PUSH, POP, LDS, STS, INC].map(|opcode| opcode | 16 << 4);
        let (save, restore) = (input(16, SREG), output(SREG, 16));
        let words = vec![JMP, 0, push, save, push, lds, 0x100, inc, sts, 0x100, pop, restore, pop, RETI];
        Writer { random: Rng::with_seed(seed), words, subroutines: Vec::new() }
    }

    fn here(&self) -> u16 {
        self.words.len() as u16
    }

    /// The rest of the flash is random too, for `LPM` and for programs that lose their way.
    fn finish(mut self) -> Vec<u8> {
        let patterns = all_patterns();
        while self.words.len() < FLASH_WORDS {
            let (_, pattern) = self.pick(&patterns);
            self.fill(pattern);
        }
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, pattern: &str) {
        let bit = |letter: char| letter.to_digit(2).unwrap_or_else(|| self.random.u32(..2)) as u16;
        let word = pattern.chars().map(bit).fold(0, |word, bit| word << 1 | bit);
        self.words.push(word);
    }

    fn one_of(&mut self, table: &[(&str, &str)]) {
        let (_, pattern) = self.pick(table);
        self.fill(pattern);
    }

    fn load_pair(&mut self, low: u16, value: u16) {
        self.words.extend([ldi(low, value & 0xff), ldi(low + 1, value >> 8)]);
    }

    fn direct_access(&mut self) {
        self.fill("100100sddddd0000");
        let choices = [self.random.u16(0x101..0x120), self.random.u16(..32), SREG + 0x20, GPIOR[1] + 0x20];
        let address = self.pick(&choices);
        self.words.push(address);
    }

    fn pointer_accesses(&mut self) {
        let (.., pointer) = self.pick(THROUGH_POINTERS);
        // Just around a multiple of 256, so that the pointer's high byte moves.
        let address = self.random.u16(0x1fc..0x204);
        self.load_pair(pointer, address);
        let forms: Vec<_> =
            THROUGH_POINTERS.iter().filter(|form| form.2 == pointer).map(|form| (form.0, form.1)).collect();
        (0..self.random.u32(1..5)).for_each(|_| self.one_of(&forms));
    }

    fn call(&mut self) {
        let Some(&target) = self.subroutines.get(self.random.usize(..SUBROUTINES)) else { return };
        match self.random.u32(..3) {
            0 => self.words.extend([CALL, target]),
            1 => self.words.push(RCALL | target.wrapping_sub(self.here() + 1) & 0x0fff),
            _ => {
                self.load_pair(30, target);
                self.words.push(ICALL);
            }
        }
    }

    fn jump_over_one(&mut self) {
        match self.random.u32(..3) {
            0 => self.words.extend([JMP, self.here() + 3]),
            1 => self.words.push(RJMP | 1),
            _ => {
                self.load_pair(30, self.here() + 4);
                self.words.push(IJMP);
            }
        }
        self.one_of(PLAIN);
    }

    /// A few instructions that stay within memory and come out at their end.
    fn snippet(&mut self) {
        let register = self.random.u16(..32);
        match self.random.u32(..24) {
            0..3 => {
                self.fill("11110c0000010sss");
                (0..2).for_each(|_| self.one_of(PLAIN));
            }
            3..5 => {
                self.one_of(SKIPS);
                if self.random.bool() {
                    return self.direct_access();
                }
                self.one_of(PLAIN);
                // simavr 1.6 takes some `ADIW` and `SBIW` for two-word instructions when it skips them.
                if let Some(word) = self.words.last_mut().filter(|word| matches("1001011xxxxx11xx", **word)) {
                    *word &= !0b1000;
                }
            }
            5..7 => self.pointer_accesses(),
            7 => self.direct_access(),
            8 => self.call(),
            9 => self.jump_over_one(),
            10 => {
                let address = self.pick(&[GPIOR[0], GPIOR[1], GPIOR[2], SREG, SPL, SPH]);
                self.words.push(input(register, address));
            }
            11 => {
                let address = self.pick(&[GPIOR[0], GPIOR[1], GPIOR[2], SREG]);
                self.words.push(output(address, register));
            }
            12 => {
                self.fill("1001001rrrrr1111");
                self.snippet();
                self.fill("1001000ddddd1111");
            }
            13 => {
                let value = self.pick(&[0, 1, 0x0f, 0x7f, 0x80, 0xff]);
                self.words.push(ldi(register | 16, value));
            }
            _ => self.one_of(PLAIN),
        }
    }

    fn jump_back(&mut self, head: u16) {
        self.words.push(RJMP | head.wrapping_sub(self.here() + 1) & 0x0fff);
    }

    /// Writes a jump that a random flag decides, and returns its place for [`Writer::land`].
    fn jump_on_flag(&mut self) -> u16 {
        self.fill("11110c00000010ss");
        self.words.push(RJMP);
        self.here() - 1
    }

    fn land(&mut self, jump: u16) {
        self.words[usize::from(jump)] |= self.here() - jump - 1;
    }

    /// A loop that counts in r20, r21 or r22 by its `depth`, and may be left or continued early.
    fn counted_loop(&mut self, depth: u16, mut statement: impl FnMut(&mut Writer)) {
        let (counter, passes) = (20 + depth, self.random.u16(2..9));
        self.words.push(ldi(counter, passes));
        let head = self.here();
        let mut jumps = [Vec::new(), Vec::new()];
        for _ in 0..self.random.u32(1..7) {
            match self.random.usize(..16) {
                kind @ (0 | 1) => jumps[kind].push(self.jump_on_flag()),
                _ => statement(self),
            }
        }
        let [continues, breaks] = jumps;
        continues.into_iter().for_each(|jump| self.land(jump));
        self.words.extend([DEC | counter << 4, BREQ | 1 << 3]);
        self.jump_back(head);
        breaks.into_iter().for_each(|jump| self.land(jump));
    }

    /// A statement within `depth` loops. It changes no register above r19 but Y, which it loads from r25:r24.
    fn statement(&mut self, depth: u16) {
        match self.random.u32(..20) {
            0..4 if depth < 3 => self.counted_loop(depth, |writer| writer.statement(depth + 1)),
            4..6 => {
                let otherwise = self.jump_on_flag();
                self.statement(depth);
                let end = self.here();
                self.words.push(RJMP);
                self.land(otherwise);
                self.statement(depth);
                self.land(end);
            }
            6..8 => {
                self.words.push(MOVW | 14 << 4 | 12);
                let forms = [("ldd, std", "100000s0dddd1qqq"), ("Y+", "100100s0dddd1001"), ("-Y", "100100s0dddd1010")];
                (0..self.random.u32(1..4)).for_each(|_| self.one_of(&forms));
            }
            8 => {
                self.fill("100100s0dddd0000");
                self.words.push(self.random.u16(0x100..0x104));
            }
            9 if depth < 2 => {
                self.fill("10010010rrrr1111");
                self.statement(depth);
                self.fill("10010000dddd1111");
            }
            10 => self.one_of(&[("in SREG", "10110110dddd1111"), ("sei, cli", "10010100o1111000")]),
            // A result that is overwritten after about as long as compiled code may leave it unstored.
            11 => {
                let value = self.random.u16(..256);
                self.words.push(INC | 16 << 4);
                let end = self.jump_on_flag();
                self.words.push(NOP);
                self.land(end);
                self.words.extend(std::iter::repeat_n(NOP, self.random.usize(8..16)).chain([ldi(16, value)]));
            }
            // The interrupt's handler saves r16, and so shows a value that would soon have been overwritten.
            12 if depth < 2 => self.words.extend([input(16, GPIOR[2]), NOP, ldi(16, 0x5a)]),
            12..15 => self.one_of(ON_FOUR_REGISTERS),
            _ => self.one_of(ON_LOW_REGISTERS),
        }
    }

    fn start_main(&mut self) -> u16 {
        self.words[1] = self.here();
        self.here()
    }
}

/// An endless loop, with subroutines, that does only what the instruction set defines.
pub fn orderly(seed: u64) -> Vec<u8> {
    let mut writer = Writer::new(seed);
    for _ in 0..SUBROUTINES {
        let start = writer.here();
        (0..6).for_each(|_| writer.snippet());
        let end = writer.pick(&[RET, RETI]);
        writer.words.push(end);
        writer.subroutines.push(start);
    }
    let main = writer.start_main();
    (0..120).for_each(|_| writer.snippet());
    writer.words.extend([JMP, main]);
    writer.finish()
}

/// A loop whose pointers go anywhere: registers, I/O, the stack pointer and beyond the RAM.
pub fn wild(seed: u64) -> Vec<u8> {
    let mut writer = Writer::new(seed);
    let main = writer.start_main();
    for _ in 0..40 {
        let (_, pattern, pointer) = writer.pick(THROUGH_POINTERS);
        match writer.random.u32(..8) {
            0 => {
                let high = writer.pick(&[0, 0, 1, 8, 9, 0xff]);
                writer.words.push(ldi(pointer + 1, high));
            }
            1 | 2 => writer.fill(pattern),
            3 => writer.fill("1011oAAdddddAAAA"),
            4 => writer.fill("100100oddddd1111"),
            _ => writer.snippet(),
        }
    }
    writer.words.extend([NOP, JMP, main]);
    writer.finish()
}

/// Nested loops with branches in them. Long after they have been compiled, their pointer drifts over an end of the
/// RAM and their stack below its floor.
pub fn nested(seed: u64) -> Vec<u8> {
    let mut writer = Writer::new(seed);
    let main = writer.start_main();
    let (pointer, drift) = writer.pick(&[(0x100 + 100, SBIW), (0x900 - 100, ADIW)]);
    writer.load_pair(24, pointer);
    writer.words.extend([ldi(23, (STACK_FLOOR & 0xff) + 110), output(SPL, 23), ldi(23, 120), SEI]);
    let round = writer.here();
    writer.words.push(ldi(26, 20));
    let pass = writer.here();
    writer.counted_loop(0, |writer| writer.statement(1));
    (0..4).for_each(|_| writer.statement(0));
    writer.words.extend([DEC | 26 << 4, BREQ | 1 << 3]);
    writer.jump_back(pass);
    writer.words.extend([drift | 1, PUSH, DEC | 23 << 4, BREQ | 1 << 3]);
    writer.jump_back(round);
    writer.words.extend([JMP, main]);
    writer.finish()
}

/// Like [`waiting`], but each step starts from the counter or a constant, so that longer loops still only wait. They
/// have inner loops, calls, tables, and readings that linger in registers and RAM for some passes.
pub fn waiting_at_length(seed: u64) -> Vec<u8> {
    let mut writer = Writer::new(seed);
    let read_counter = writer.here();
    writer.words.extend([input(16, TCNT0), RET]);
    let main = writer.start_main();
    writer.words.push(SEI);
    let head = writer.here();
    let mut exits = Vec::new();
    writer.words.push(input(16, TCNT0));
    for _ in 0..writer.random.u32(1..7) {
        let (register, value) = (writer.random.u16(16..20), writer.random.u16(..256));
        match writer.random.u32(..13) {
            0 => writer.words.extend([CALL, read_counter]),
            1 => writer.counted_loop(0, |writer| writer.fill("0010111100dd0000")),
            // Moves a value from r0 to r2, or from one byte of RAM to another, by one place in each pass.
            2 => writer.words.extend([mov(2, 1), mov(1, 0), mov(0, register)]),
            3 => writer.words.extend([LDS | 4 << 4, 0x101, STS | 4 << 4, 0x102, STS | register << 4, 0x101]),
            4 => {
                writer.words.extend([ldi(31, 2), input(30, TCNT0)]);
                writer.one_of(&[("lpm", "1001000100dd0100"), ("ld", "1000000100dd0000"), ("st", "1000001100rr0000")]);
            }
            5 => writer.words.extend([LDS | register << 4, 0x100]),
            6 => {
                let afterwards = writer.pick(&[CLI, NOP]);
                writer.words.extend([CLI, input(register, TCNT0), SEI, NOP, afterwards]);
            }
            7 => writer.words.extend([STS | 16 << 4, 0x103, LDS | register << 4, 0x103, STS | 5 << 4, 0x103]),
            8..11 => {
                writer.fill("0011KKKK00ddKKKK");
                exits.push(writer.jump_on_flag());
            }
            _ => {
                writer.words.extend([input(register, TCNT0), ldi(register ^ 1, value)]);
                writer.one_of(ON_FOUR_REGISTERS);
            }
        }
    }
    writer.jump_back(head);
    exits.into_iter().for_each(|exit| writer.land(exit));
    writer.words.extend([INC | 23 << 4, JMP, main]);
    writer.finish()
}

/// A short loop on four registers that reads a counter. Some such loops carry state, and some only wait.
pub fn waiting(seed: u64) -> Vec<u8> {
    let mut writer = Writer::new(seed);
    let main = writer.start_main();
    writer.words.push(SEI);
    let head = writer.here();
    let mut exits = Vec::new();
    for register in 16..20 {
        let value = writer.random.u16(..256);
        let choices =
            [vec![input(register, TCNT0)], vec![ldi(register, value)], vec![LDS | register << 4, 0x100], vec![]];
        let choice = writer.random.usize(..choices.len());
        writer.words.extend(&choices[choice]);
    }
    for _ in 0..writer.random.u32(..7) {
        let register = writer.random.u16(16..20);
        match writer.random.u32(..12) {
            0 => writer.words.push(input(register, SREG)),
            1 => writer.words.push(output(SREG, register)),
            2 => writer.words.extend([STS | register << 4, 0x101]),
            3 => writer.words.extend([PUSH | register << 4, POP | (register ^ 1) << 4]),
            4 => writer.words.push(output(GPIOR[0], register)),
            5..8 => {
                exits.push(writer.here());
                writer.fill("11110c0000000sss");
            }
            _ => writer.one_of(ON_FOUR_REGISTERS),
        }
    }
    writer.jump_back(head);
    for exit in exits {
        writer.words[usize::from(exit)] |= (writer.here() - exit - 1) << 3;
    }
    writer.words.extend([INC | 20 << 4, JMP, main]);
    writer.finish()
}
