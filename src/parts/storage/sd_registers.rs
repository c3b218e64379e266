//! An SD card's registers, from chapter 5 of the Physical Layer Simplified Specification.

use crc::{CRC_7_MMC, CRC_16_XMODEM, Crc};

/// Up to 2 GB a card is of standard capacity, and is addressed in bytes.
const MOST_STANDARD_BLOCKS: u32 = 1 << 22;
/// Basic, block read, block write, erase and application commands.
const COMMAND_CLASSES: u32 = 0b1_0011_0101;

/// Version 2.00, erases to zeros, no security, buses of 1 and 4 bits.
pub const SCR: [u8; 8] = [0x02, 0x05, 0, 0, 0, 0, 0, 0];
/// A regular card on one data line, with no speed class.
pub const SD_STATUS: [u8; 64] = [0; 64];

pub fn is_high_capacity(blocks: u32) -> bool {
    blocks > MOST_STANDARD_BLOCKS
}

/// The last byte of a command or register: the CRC7 of the others, and an end bit.
pub fn check_byte(bytes: &[u8]) -> u8 {
    const { Crc::<u8>::new(&CRC_7_MMC) }.checksum(bytes) << 1 | 1
}

/// What follows a block of data.
pub fn crc16(bytes: &[u8]) -> [u8; 2] {
    const { Crc::<u16>::new(&CRC_16_XMODEM) }.checksum(bytes).to_be_bytes()
}

/// It takes 2.7 to 3.6 V.
pub fn ocr(blocks: u32, is_ready: bool) -> [u8; 4] {
    [u8::from(is_ready) << 7 | u8::from(is_ready && is_high_capacity(blocks)) << 6, 0xFF, 0x80, 0]
}

pub fn cid(serial_number: u32) -> [u8; 16] {
    let (revision, january_2024) = ([0x10], [0x01, 0x81]);
    let fields: [&[u8]; _] = [&[0], b"MX", b"MOKXI", &revision, &serial_number.to_be_bytes(), &january_2024];
    let mut register = [0; 16];
    register[..15].copy_from_slice(&fields.concat());
    sealed(register)
}

/// A size that the register cannot express is rounded down.
pub fn csd(blocks: u32) -> [u8; 16] {
    let field = |lowest_bit: u32, value: u32| u128::from(value) << lowest_bit;
    let read_bl_len = if blocks > MOST_STANDARD_BLOCKS / 2 && !is_high_capacity(blocks) { 10 } else { 9 };
    let common = field(112, 0x0E) // TAAC: 1 ms
        | field(96, 0x32) // TRAN_SPEED: 25 MHz
        | field(84, COMMAND_CLASSES)
        | field(80, read_bl_len)
        | field(46, 1) // ERASE_BLK_EN
        | field(39, 0x7F) // SECTOR_SIZE
        | field(26, 2) // R2W_FACTOR
        | field(22, read_bl_len); // WRITE_BL_LEN
    let size = if is_high_capacity(blocks) {
        field(126, 1) | field(48, blocks / 1024 - 1) // CSD_STRUCTURE, C_SIZE
    } else {
        let units = |c_size_mult: u32| blocks >> (read_bl_len - 9 + c_size_mult + 2);
        let c_size_mult = (0..7).find(|&it| units(it) <= 4096).unwrap_or(7);
        // READ_BL_PARTIAL, C_SIZE, C_SIZE_MULT
        field(79, 1) | field(62, units(c_size_mult).saturating_sub(1)) | field(47, c_size_mult)
    };
    sealed((common | size).to_be_bytes())
}

fn sealed(mut register: [u8; 16]) -> [u8; 16] {
    register[15] = check_byte(&register[..15]);
    register
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crcs_match_the_specification_s_examples() {
        assert_eq!([0x40, 0x51].map(|command| check_byte(&[command, 0, 0, 0, 0])), [0x95, 0x55]);
        assert_eq!(crc16(&[0xFF; 512]), [0x7F, 0xA1]);
    }

    #[test]
    fn the_csd_gives_the_capacity_by_the_specification_s_formulas() {
        for blocks in [4, 4352, 16_384, 65_536, 1 << 21, 3 << 20, 1 << 22, 1 << 23, 1 << 26] {
            let csd = u128::from_be_bytes(csd(blocks));
            let bits = |lowest: u32, count: u32| (csd >> lowest) as u64 & ((1 << count) - 1);
            let bytes = match bits(126, 2) {
                0 => (bits(62, 12) + 1) << (bits(47, 3) + 2 + bits(80, 4)),
                _ => (bits(48, 22) + 1) * 512 * 1024,
            };
            assert_eq!(bytes, u64::from(blocks) * 512);
        }
    }
}
