//! Writes random programs for an ATmega2560, which call, jump and read all over its flash.

use fastrand::Rng;

use crate::programs::{CALL, ICALL, IJMP, JMP, LDS, RCALL, RET, RETI, STS, input, ldi, output};

const FLASH_WORDS: usize = 128 * 1024;
const BLOCK_WORDS: usize = 64;
const BLOCKS: usize = 24;
const RAMPZ: u16 = 0x3b;
const EIND: u16 = 0x3c;
const EIJMP: u16 = 0x9419;
const EICALL: u16 = 0x9519;
const ELPM: u16 = 0x95d8;
const ELPM_Z: u16 = 0x9006;
const ELPM_Z_PLUS: u16 = 0x9007;
const LD_Z: u16 = 0x8000;
const ST_Z: u16 = 0x8200;

/// What is new or takes longer than with a 16-bit program counter.
pub const PATTERNS: &[(&str, &str)] = &[
    ("far jmp", "1001010000001101"),
    ("far call", "1001010000001111"),
    ("rcall", "1101kkkkkkkkkkkk"),
    ("icall", "1001010100001001"),
    ("eicall", "1001010100011001"),
    ("eijmp", "1001010000011001"),
    ("ret", "1001010100001000"),
    ("reti", "1001010100011000"),
    ("elpm", "1001010111011000"),
    ("elpm Z", "1001000ddddd0110"),
    ("elpm Z+", "1001000ddddd0111"),
];

fn absolute(opcode: u16, target: usize) -> Vec<u16> {
    vec![opcode | (target >> 16) as u16, target as u16]
}

/// Puts `address` in Z and `extension`, by any of the ways to write that, and runs `opcode`.
fn through_z(random: &mut Rng, extension: u16, address: usize, opcode: u16) -> Vec<u16> {
    let mut words = vec![ldi(16, (address >> 16) as u16)];
    words.extend(match random.u32(..3) {
        0 => vec![output(extension, 16)],
        1 => vec![STS | 16 << 4, extension + 0x20],
        _ => vec![ldi(30, extension + 0x20), ldi(31, 0), ST_Z | 16 << 4],
    });
    words.extend([ldi(30, address as u16 & 0xff), ldi(31, (address >> 8) as u16 & 0xff), opcode]);
    words
}

/// Each block starts with a subroutine of one instruction. The rest is entered from the block before it.
pub fn program(seed: u64) -> Vec<u8> {
    let random = &mut Rng::with_seed(seed);
    let mut flash: Vec<u16> = (0..FLASH_WORDS).map(|_| random.u16(..)).collect();
    let mut blocks: Vec<usize> = (BLOCK_WORDS..FLASH_WORDS).step_by(BLOCK_WORDS).collect();
    random.shuffle(&mut blocks);
    blocks.truncate(BLOCKS);
    flash[..3].copy_from_slice(&[absolute(JMP, blocks[0] + 1), vec![RETI]].concat());
    for (index, &start) in blocks.iter().enumerate() {
        let mut words = vec![[RET, RETI][index % 2]];
        for _ in 0..6 {
            let (callee, d) = (blocks[random.usize(..BLOCKS)], random.u16(..26) << 4);
            let extension = RAMPZ + random.u16(..2);
            // Some reads carry into RAMPZ.
            let byte = [random.usize(..0x3_ffff), random.usize(1..4) * 0x1_0000 - 1][random.usize(..2)];
            words.extend(match random.u32(..10) {
                0 => absolute(CALL, callee),
                1 => vec![RCALL | (words.len() as u16 + 1).wrapping_neg() & 0x0fff],
                2 => through_z(random, EIND, callee, EICALL),
                // The interrupt's handler is at word 2, and ICALL must ignore EIND.
                3 => through_z(random, EIND, 0x1_0002, ICALL),
                4 => through_z(random, RAMPZ, byte, ELPM),
                5 => through_z(random, RAMPZ, byte, ELPM_Z | d),
                6 => through_z(random, RAMPZ, byte, ELPM_Z_PLUS | d),
                7 => vec![input(d >> 4, extension)],
                8 => vec![LDS | d, extension + 0x20],
                _ => vec![ldi(30, extension + 0x20), ldi(31, 0), LD_Z | d],
            });
        }
        let next = blocks[(index + 1) % BLOCKS] + 1;
        words.extend(match random.u32(..3) {
            0 if next < 0x1_0000 => through_z(random, EIND, next | 0x1_0000, IJMP),
            1 => through_z(random, EIND, next, EIJMP),
            _ => absolute(JMP, next),
        });
        flash[start..][..words.len()].copy_from_slice(&words);
    }
    flash.iter().flat_map(|word| word.to_le_bytes()).collect()
}
