//! A microSD card in SPI mode, from chapter 7 of the Physical Layer Simplified Specification.

use std::collections::VecDeque;
use std::sync::LazyLock;

use mokxi_circuit::{Context, Device, Drive, PinId, Spi, SpiPins, Time};

use super::sd_registers::{self as registers, check_byte, crc16, is_high_capacity};
use super::{BLOCK_BYTES, Disk, fat};
use crate::drawing::{Canvas, Colour, MM, Side};
use crate::{Attribute, PartType, Pin, Probe, Values};

pub const DEFAULT_BYTES: u64 = 8 << 20;

const BLOCK_COUNT: Values = Values::number(0.0..=f64::INFINITY, "");

pub static PART: PartType = PartType {
    title: "microSD card",
    description: "A card in SPI mode: 8 MB, formatted and empty, unless it is [preloaded](sd-cards.md). It reads, \
        writes and erases single and multiple blocks, has its CSD, CID, OCR and SCR, and checks CRCs once `CMD59` asks \
        for that. It is busy for 0.1 ms after a write, and never for longer as real cards now and then are. `CD` is \
        low while the socket is empty. Locking, write protection, `CMD6` and the 4-bit bus are not modelled.",
    type_names: &["wokwi-microsd-card", "microsd-card", "microsd"],
    pins: &[
        Pin::new(&["CD"]),
        Pin::new(&["DO", "MISO"]),
        Pin::ground(&["GND"]),
        Pin::new(&["SCK"]),
        Pin::supply(&["VCC"]),
        Pin::new(&["DI", "MOSI"]),
        Pin::new(&["CS"]),
    ],
    attributes: &[Attribute::live(&["inserted"], Values::Flag, "1", "whether the card is in its socket")],
    probes: &[
        Probe::new("writes", BLOCK_COUNT, "how many blocks have been written"),
        Probe::new("reads", BLOCK_COUNT, "how many blocks have been read"),
        Probe::new("inserted", Values::Flag, "whether the card is in its socket"),
    ],
    build: |part| {
        static EMPTY: LazyLock<Disk> =
            LazyLock::new(|| fat::pack(DEFAULT_BYTES, &fat::Tree::new()).expect("nothing fits on any card"));
        let [detect, sck, mosi, miso, cs] = part.pins(["CD", "SCK", "DI", "DO", "CS"]);
        let is_inserted = part.flag("inserted");
        let card = SdCard {
            disk: EMPTY.clone(),
            detect,
            is_inserted,
            serial_number: part.seed as u32,
            blocks_read: 0,
            blocks_written: 0,
            state: State::default(),
        };
        part.circuit.drive(detect, card.detect_drive());
        let device = part.circuit.device(card, &[]);
        let (mosi, miso, cs) = (Some(mosi), Some(miso), Some(cs));
        part.circuit.spi::<SdCard>(device, SpiPins { sck, mosi, miso, cs, reset: None, samples_on_rising_edge: true });
        Ok(Some(device))
    },
    draw,
    ..PartType::BLANK
};

fn draw(canvas: &mut Canvas) {
    canvas.board(21.6 * MM, 20.4 * MM, Colour::RED_BOARD);
    canvas.rounded([4.0, 14.0, 48.0, 49.0], 2.0, Colour::METAL.darker(0.4));
    if canvas.probe("inserted") != 0.0 {
        canvas.rounded([1.0, 18.0, 48.0, 41.0], 3.0, Colour::PLASTIC);
    }
    canvas.panel([14.0, 14.0, 38.0, 49.0], Colour::METAL);
    canvas.label((33.0, 38.5), 9.0, "SD", Colour::INK);
    canvas.header(Side::Right, (76.7, 9.3), &["CD", "DO", "GND", "SCK", "VCC", "DI", "CS"]);
}

const GO_IDLE_STATE: u8 = 0;
const SEND_OP_COND: u8 = 1;
const SEND_IF_COND: u8 = 8;
const SEND_CSD: u8 = 9;
const SEND_CID: u8 = 10;
const STOP_TRANSMISSION: u8 = 12;
const SEND_STATUS: u8 = 13;
const SET_BLOCKLEN: u8 = 16;
const READ_SINGLE_BLOCK: u8 = 17;
const READ_MULTIPLE_BLOCK: u8 = 18;
const WRITE_BLOCK: u8 = 24;
const WRITE_MULTIPLE_BLOCK: u8 = 25;
const ERASE_WR_BLK_START_ADDR: u8 = 32;
const ERASE_WR_BLK_END_ADDR: u8 = 33;
const ERASE: u8 = 38;
const APP_CMD: u8 = 55;
const READ_OCR: u8 = 58;
const CRC_ON_OFF: u8 = 59;
// These follow `APP_CMD`.
const SD_STATUS: u8 = 13;
const SEND_NUM_WR_BLOCKS: u8 = 22;
const SET_WR_BLK_ERASE_COUNT: u8 = 23;
const SD_SEND_OP_COND: u8 = 41;
const SET_CLR_CARD_DETECT: u8 = 42;
const SEND_SCR: u8 = 51;
const HCS: u32 = 1 << 30;

// The bits of R1, and one of R2's second byte.
const IN_IDLE_STATE: u8 = 1 << 0;
const ILLEGAL_COMMAND: u8 = 1 << 2;
const COM_CRC_ERROR: u8 = 1 << 3;
const ERASE_SEQUENCE_ERROR: u8 = 1 << 4;
const ADDRESS_ERROR: u8 = 1 << 5;
const PARAMETER_ERROR: u8 = 1 << 6;
const OUT_OF_RANGE: u8 = 1 << 7;

// Tokens.
const START_BLOCK: u8 = 0xFE;
const START_MULTIPLE_BLOCK: u8 = 0xFC;
const STOP_TRAN: u8 = 0xFD;
const DATA_ACCEPTED: u8 = 0xE5;
const DATA_CRC_ERROR: u8 = 0xEB;
const DATA_WRITE_ERROR: u8 = 0xED;
const READ_ERROR: u8 = 0x01;
const READ_OUT_OF_RANGE: u8 = 0x08;
const NOTHING: u8 = 0xFF;
const BUSY: u8 = 0x00;

const COMMAND_BYTES: usize = 6;
const PROGRAMMING_TIME: Time = Time::from_micros(100);

#[derive(Clone)]
pub struct SdCard {
    pub disk: Disk,
    detect: PinId,
    is_inserted: bool,
    serial_number: u32,
    blocks_read: u64,
    blocks_written: u64,
    state: State,
}

/// What the card forgets at a reset.
#[derive(Clone, Default)]
struct State {
    mode: Mode,
    checks_crc: bool,
    follows_app_cmd: bool,
    /// Reads of less than a block, which only a card of standard capacity has.
    partial_length: Option<usize>,
    transfer: Transfer,
    /// The start of a command, or of a block and its CRC.
    incoming: Vec<u8>,
    is_in_block: bool,
    outgoing: VecDeque<u8>,
    /// The byte that is on its way out.
    sending: u8,
    busy_until: Time,
    erase_range: [Option<u32>; 2],
    well_written: u32,
    /// The second byte of R2, until it is read.
    status: u8,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    /// Until `GO_IDLE_STATE`, nothing is answered over SPI.
    #[default]
    SdBus,
    Idle,
    Ready,
}

#[derive(Clone, Copy, Default)]
enum Transfer {
    #[default]
    None,
    /// Of multiple blocks, with the address in bytes of the next.
    Read(u64),
    Write {
        block: u32,
        is_multiple: bool,
    },
}

/// The error bits of R1.
type Refusal = u8;

impl SdCard {
    fn detect_drive(&self) -> Drive {
        if self.is_inserted { Drive::Floating } else { Drive::Low }
    }

    fn take_command(&mut self, frame: [u8; COMMAND_BYTES], now: Time) {
        let [first, argument @ .., check] = frame;
        let index = first & 0x3F;
        if self.state.mode == Mode::SdBus && index != GO_IDLE_STATE {
            return;
        }
        let follows_app_cmd = std::mem::take(&mut self.state.follows_app_cmd);
        self.state.outgoing.clear();
        self.state.transfer = Transfer::None;
        let result = if self.state.checks_crc && check != check_byte(&frame[..5]) {
            Err(COM_CRC_ERROR)
        } else {
            self.execute(index, follows_app_cmd, u32::from_be_bytes(argument), now)
        };
        let idle = if self.state.mode == Mode::Idle { IN_IDLE_STATE } else { 0 };
        self.state.outgoing.push_front(result.err().unwrap_or(0) | idle);
        self.state.outgoing.push_front(NOTHING);
    }

    /// Queues what follows R1.
    fn execute(&mut self, index: u8, follows_app_cmd: bool, argument: u32, now: Time) -> Result<(), Refusal> {
        let (state, blocks) = (&mut self.state, self.disk.blocks());
        match (index, follows_app_cmd) {
            (GO_IDLE_STATE, _) => *state = State { mode: Mode::Idle, ..State::default() },
            (SEND_OP_COND, _) | (SD_SEND_OP_COND, true) => {
                if argument & HCS != 0 || !is_high_capacity(blocks) {
                    state.mode = Mode::Ready;
                }
            }
            (SEND_IF_COND, _) => state.outgoing.extend((argument & 0x1FF).to_be_bytes()),
            (APP_CMD, _) => state.follows_app_cmd = true,
            (READ_OCR, _) => state.outgoing.extend(registers::ocr(blocks, state.mode == Mode::Ready)),
            (CRC_ON_OFF, _) => state.checks_crc = argument & 1 != 0,
            _ if state.mode != Mode::Ready => return Err(ILLEGAL_COMMAND),
            (SEND_STATUS, false) => state.send_status(),
            (SD_STATUS, true) => {
                state.send_status();
                state.send_data(&registers::SD_STATUS);
            }
            (SEND_CSD, _) => state.send_data(&registers::csd(blocks)),
            (SEND_CID, _) => state.send_data(&registers::cid(self.serial_number)),
            (SEND_SCR, true) => state.send_data(&registers::SCR),
            (SEND_NUM_WR_BLOCKS, true) => state.send_data(&state.well_written.to_be_bytes()),
            (STOP_TRANSMISSION, _) | (SET_WR_BLK_ERASE_COUNT | SET_CLR_CARD_DETECT, true) => {}
            (SET_BLOCKLEN, _) => match argument as usize {
                length @ 1..BLOCK_BYTES if !is_high_capacity(blocks) => state.partial_length = Some(length),
                1..=BLOCK_BYTES => state.partial_length = None,
                _ => return Err(PARAMETER_ERROR),
            },
            (READ_SINGLE_BLOCK, _) => _ = self.send_block(self.address(argument))?,
            (READ_MULTIPLE_BLOCK, _) => self.state.transfer = Transfer::Read(self.send_block(self.address(argument))?),
            (WRITE_BLOCK | WRITE_MULTIPLE_BLOCK, _) if state.partial_length.is_some() => return Err(PARAMETER_ERROR),
            (WRITE_BLOCK | WRITE_MULTIPLE_BLOCK, _) => {
                let (block, _) = self.locate(self.address(argument), BLOCK_BYTES)?;
                self.state.transfer = Transfer::Write { block, is_multiple: index == WRITE_MULTIPLE_BLOCK };
                self.state.well_written = 0;
            }
            (ERASE_WR_BLK_START_ADDR, _) => self.state.erase_range = [Some(self.block_at(argument)?), None],
            (ERASE_WR_BLK_END_ADDR, _) if state.erase_range[0].is_none() => return Err(ERASE_SEQUENCE_ERROR),
            (ERASE_WR_BLK_END_ADDR, _) => self.state.erase_range[1] = Some(self.block_at(argument)?),
            (ERASE, _) => match std::mem::take(&mut state.erase_range) {
                [Some(first), Some(last)] if first <= last => {
                    self.disk.erase(first..=last);
                    state.busy_until = now + PROGRAMMING_TIME;
                }
                _ => return Err(ERASE_SEQUENCE_ERROR),
            },
            _ => return Err(ILLEGAL_COMMAND),
        }
        Ok(())
    }

    /// In bytes.
    fn address(&self, argument: u32) -> u64 {
        u64::from(argument) * if is_high_capacity(self.disk.blocks()) { BLOCK_BYTES as u64 } else { 1 }
    }

    fn block_at(&self, argument: u32) -> Result<u32, Refusal> {
        Ok(self.locate(self.address(argument), 1)?.0)
    }

    /// The block that holds `length` bytes, and where in it they start.
    fn locate(&self, address: u64, length: usize) -> Result<(u32, usize), Refusal> {
        let offset = (address % BLOCK_BYTES as u64) as usize;
        if address >= self.disk.bytes() {
            Err(PARAMETER_ERROR)
        } else if offset + length > BLOCK_BYTES {
            Err(ADDRESS_ERROR)
        } else {
            Ok(((address / BLOCK_BYTES as u64) as u32, offset))
        }
    }

    /// Returns the address of the next.
    fn send_block(&mut self, address: u64) -> Result<u64, Refusal> {
        let length = self.state.partial_length.unwrap_or(BLOCK_BYTES);
        let (block, offset) = self.locate(address, length)?;
        self.state.send_data(&self.disk.read(block)[offset..][..length]);
        self.blocks_read += 1;
        Ok(address + length as u64)
    }

    fn take_block(&mut self, now: Time) {
        let state = &mut self.state;
        let Transfer::Write { block, is_multiple } = std::mem::take(&mut state.transfer) else { return };
        let Some((data, crc)) = state.incoming.split_first_chunk() else { return };
        let response = if state.checks_crc && crc != crc16(data) {
            DATA_CRC_ERROR
        } else if block >= self.disk.blocks() {
            state.status |= OUT_OF_RANGE;
            DATA_WRITE_ERROR
        } else {
            self.disk.write(block, data);
            self.blocks_written += 1;
            state.well_written += 1;
            state.busy_until = now + PROGRAMMING_TIME;
            DATA_ACCEPTED
        };
        if is_multiple {
            state.transfer = Transfer::Write { block: block + u32::from(response == DATA_ACCEPTED), is_multiple };
        }
        state.outgoing.push_back(response);
        state.drop_incoming();
    }

    fn take_byte(&mut self, byte: u8, now: Time) {
        let state = &mut self.state;
        if state.is_in_block {
            state.incoming.push(byte);
            if state.incoming.len() == BLOCK_BYTES + 2 {
                self.take_block(now);
            }
        } else if !state.incoming.is_empty() || byte & 0xC0 == 0x40 {
            state.incoming.push(byte);
            if let Ok(frame) = state.incoming[..].try_into() {
                state.drop_incoming();
                self.take_command(frame, now);
            }
        } else if let Transfer::Write { is_multiple, .. } = state.transfer {
            match (byte, is_multiple) {
                (START_BLOCK, false) | (START_MULTIPLE_BLOCK, true) => state.is_in_block = true,
                (STOP_TRAN, true) => state.transfer = Transfer::None,
                _ => {}
            }
        }
    }

    fn next_byte(&mut self, now: Time) -> u8 {
        if let Some(byte) = self.state.outgoing.pop_front() {
            return byte;
        }
        let Transfer::Read(address) = self.state.transfer else {
            return if now < self.state.busy_until { BUSY } else { NOTHING };
        };
        self.state.transfer = self.send_block(address).map(Transfer::Read).unwrap_or_else(|refusal| {
            self.state.outgoing.push_back(if refusal == PARAMETER_ERROR { READ_OUT_OF_RANGE } else { READ_ERROR });
            Transfer::None
        });
        NOTHING
    }
}

impl State {
    fn send_status(&mut self) {
        self.outgoing.push_back(std::mem::take(&mut self.status));
    }

    fn send_data(&mut self, data: &[u8]) {
        self.outgoing.extend([NOTHING, START_BLOCK]);
        self.outgoing.extend(data);
        self.outgoing.extend(crc16(data));
    }

    fn drop_incoming(&mut self) {
        self.incoming.clear();
        self.is_in_block = false;
    }
}

impl Spi for SdCard {
    /// Drivers let go of the bus between the blocks of one transfer, which then goes on where it was.
    fn select(&mut self, circuit: &mut Context) -> Option<u8> {
        self.state.drop_incoming();
        if !matches!(self.state.transfer, Transfer::Read(_)) {
            self.state.outgoing.clear();
            self.state.sending = self.next_byte(circuit.now);
        }
        Some(self.state.sending)
    }

    fn receive(&mut self, byte: u8, circuit: &mut Context) -> Option<u8> {
        if self.is_inserted {
            self.take_byte(byte, circuit.now);
        }
        self.state.sending = self.next_byte(circuit.now);
        Some(self.state.sending)
    }
}

impl Device for SdCard {
    fn set(&mut self, _control: &str, value: f64, circuit: &mut Context) {
        self.is_inserted = value != 0.0;
        if !self.is_inserted {
            self.state = State::default();
        }
        circuit.drive(self.detect, self.detect_drive());
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "writes" => self.blocks_written as f64,
            "reads" => self.blocks_read as f64,
            "inserted" => f64::from(self.is_inserted),
            _ => unreachable!(),
        }
    }
}
