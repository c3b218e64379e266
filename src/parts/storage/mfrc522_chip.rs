//! The MFRC522's registers, commands and timer. Names are those of NXP's datasheet, revision 3.9.

use fastrand::Rng;
use mokxi_circuit::{Drive, Time};

use super::mifare::{CRC_A_PRESET, Card, Frame, crc};

const COMMAND: usize = 0x01;
const COM_I_EN: usize = 0x02;
const DIV_I_EN: usize = 0x03;
const COM_IRQ: usize = 0x04;
const DIV_IRQ: usize = 0x05;
const ERROR: usize = 0x06;
const STATUS_1: usize = 0x07;
const STATUS_2: usize = 0x08;
const FIFO_DATA: usize = 0x09;
const FIFO_LEVEL: usize = 0x0A;
const WATER_LEVEL: usize = 0x0B;
const CONTROL: usize = 0x0C;
const BIT_FRAMING: usize = 0x0D;
const MODE: usize = 0x11;
const TX_MODE: usize = 0x12;
const RX_MODE: usize = 0x13;
const TX_CONTROL: usize = 0x14;
const CRC_RESULT_HIGH: usize = 0x21;
const CRC_RESULT_LOW: usize = 0x22;
const T_MODE: usize = 0x2A;
const T_RELOAD_HIGH: usize = 0x2C;
const T_COUNTER_HIGH: usize = 0x2E;
const T_COUNTER_LOW: usize = 0x2F;
const AUTO_TEST: usize = 0x36;
const VERSION: usize = 0x37;

#[rustfmt::skip]
const RESET_VALUES: [u8; 64] = [
    0x00, 0x20, 0x80, 0x00, 0x14, 0x00, 0x00, 0x21, 0x00, 0x00, 0x00, 0x08, 0x10, 0x00, 0xA0, 0x00,
    0x00, 0x3F, 0x00, 0x00, 0x80, 0x00, 0x10, 0x84, 0x84, 0x4D, 0x00, 0x00, 0x62, 0x00, 0x00, 0xEB,
    0x00, 0xFF, 0xFF, 0x00, 0x26, 0x00, 0x48, 0x88, 0x20, 0x20, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
    0x00, 0x00, 0x00, 0x80, 0x00, 0x00, 0x40, 0x92, 0x00, 0x00, 0x00, 0x00, 0xFF, 0x00, 0x03, 0x00,
];

/// What version 2.0 answers to its self test.
#[rustfmt::skip]
const SELF_TEST_RESULT: [u8; FIFO_BYTES] = [
    0x00, 0xEB, 0x66, 0xBA, 0x57, 0xBF, 0x23, 0x95, 0xD0, 0xE3, 0x0D, 0x3D, 0x27, 0x89, 0x5C, 0xDE,
    0x9D, 0x3B, 0xA7, 0x00, 0x21, 0x5B, 0x89, 0x82, 0x51, 0x3A, 0xEB, 0x02, 0x0C, 0xA5, 0x00, 0x49,
    0x7C, 0x84, 0x4D, 0xB3, 0xCC, 0xD2, 0x1B, 0x81, 0x5D, 0x48, 0x76, 0xD5, 0x71, 0x61, 0x21, 0xA9,
    0x86, 0x96, 0x83, 0x38, 0xCF, 0x9D, 0x5B, 0x6D, 0xDC, 0x15, 0xBA, 0x3E, 0x7D, 0x95, 0x3B, 0x2F,
];

// Commands.
const IDLE: u8 = 0x0;
const MEM: u8 = 0x1;
const GENERATE_RANDOM_ID: u8 = 0x2;
const CALC_CRC: u8 = 0x3;
const TRANSMIT: u8 = 0x4;
const NO_CMD_CHANGE: u8 = 0x7;
const RECEIVE: u8 = 0x8;
const TRANSCEIVE: u8 = 0xC;
const MF_AUTHENT: u8 = 0xE;
const SOFT_RESET: u8 = 0xF;

// Bits, each after its register.
const COMMAND_RCV_OFF: u8 = 1 << 5;
const COMMAND_POWER_DOWN: u8 = 1 << 4;
const COM_I_EN_IRQ_INV: u8 = 1 << 7;
const DIV_I_EN_IRQ_PUSH_PULL: u8 = 1 << 7;
const IRQ_SET: u8 = 1 << 7;
const COM_IRQ_TX: u8 = 1 << 6;
const COM_IRQ_RX: u8 = 1 << 5;
const COM_IRQ_IDLE: u8 = 1 << 4;
const COM_IRQ_HI_ALERT: u8 = 1 << 3;
const COM_IRQ_LO_ALERT: u8 = 1 << 2;
const COM_IRQ_ERR: u8 = 1 << 1;
const COM_IRQ_TIMER: u8 = 1 << 0;
const DIV_IRQ_MFIN_ACT: u8 = 1 << 4;
const DIV_IRQ_CRC: u8 = 1 << 2;
const ERROR_BUFFER_OVFL: u8 = 1 << 4;
const ERROR_CRC: u8 = 1 << 2;
const STATUS_2_MF_CRYPTO1_ON: u8 = 1 << 3;
const FIFO_LEVEL_FLUSH_BUFFER: u8 = 1 << 7;
const CONTROL_T_STOP_NOW: u8 = 1 << 7;
const CONTROL_T_START_NOW: u8 = 1 << 6;
const BIT_FRAMING_START_SEND: u8 = 1 << 7;
const MODE_CRC_EN: u8 = 1 << 7;
const TX_CONTROL_RF_EN: u8 = 0b11;
const T_MODE_AUTO: u8 = 1 << 7;
const T_MODE_AUTO_RESTART: u8 = 1 << 4;
const AUTO_TEST_SELF_TEST: u8 = 0b1001;

const FIFO_BYTES: usize = 64;
/// Of the carrier, at 13.56 MHz.
const CYCLE: Time = Time(73_746);
const BIT_CYCLES: u64 = 128;
const FRAME_DELAY: Time = Time(1172 * CYCLE.0);
const AUTHENTICATION_TIME: Time = Time::from_millis(2);

#[derive(Clone)]
pub struct Chip {
    registers: [u8; 64],
    fifo: Vec<u8>,
    internal_buffer: [u8; 25],
    random: Rng,
    crc: u16,
    /// When the frame that is going out ends. This and the next two are `NEVER` if nothing is under way.
    sent_at: Time,
    answered_at: Time,
    timer_start: Time,
    timer_stop: Time,
    answer: Frame,
}

impl Chip {
    pub fn new(random: Rng) -> Chip {
        Chip {
            registers: RESET_VALUES,
            fifo: Vec::new(),
            internal_buffer: [0; 25],
            random,
            crc: 0xFFFF,
            sent_at: Time::NEVER,
            answered_at: Time::NEVER,
            timer_start: Time::NEVER,
            timer_stop: Time::ZERO,
            answer: Frame::default(),
        }
    }

    pub fn reset(&mut self) {
        *self = Chip { internal_buffer: self.internal_buffer, ..Chip::new(self.random.clone()) };
    }

    fn has(&self, register: usize, bits: u8) -> bool {
        self.registers[register] & bits != 0
    }

    fn command(&self) -> u8 {
        self.registers[COMMAND] & 0x0F
    }

    pub fn is_field_on(&self) -> bool {
        self.has(TX_CONTROL, TX_CONTROL_RF_EN) && !self.has(COMMAND, COMMAND_POWER_DOWN)
    }

    fn is_interrupting(&self) -> bool {
        self.has(COM_IRQ, self.registers[COM_I_EN]) || self.has(DIV_IRQ, self.registers[DIV_I_EN])
    }

    /// As an open drain it is pulled up, as firmware may leave that out.
    pub fn irq_drive(&self) -> Drive {
        match self.is_interrupting() != self.has(COM_I_EN, COM_I_EN_IRQ_INV) {
            true if !self.has(DIV_I_EN, DIV_I_EN_IRQ_PUSH_PULL) => Drive::PullUp,
            is_high => is_high.into(),
        }
    }

    /// When `IRQ` may next change by itself.
    pub fn next_event(&self) -> Time {
        let is_heard = self.has(COM_I_EN, !COM_I_EN_IRQ_INV) && !self.is_interrupting();
        let underflow = if self.has(COM_IRQ, COM_IRQ_TIMER) { Time::NEVER } else { self.underflow() };
        if is_heard { self.sent_at.min(self.answered_at).min(underflow) } else { Time::NEVER }
    }

    /// The length of the timer's step in picoseconds, and the value that it counts down from.
    fn timer_setting(&self) -> (u64, u64) {
        let pair = |high: usize| u64::from(u16::from_be_bytes([self.registers[high], self.registers[high + 1]]));
        ((2 * (pair(T_MODE) & 0xFFF) + 1) * CYCLE.0, pair(T_RELOAD_HIGH))
    }

    fn underflow(&self) -> Time {
        let (step, reload) = self.timer_setting();
        Some(self.timer_start + Time(step * (reload + 1))).filter(|&it| it <= self.timer_stop).unwrap_or(Time::NEVER)
    }

    fn timer_value(&self, now: Time) -> [u8; 2] {
        let (step, reload) = self.timer_setting();
        let steps = (now.min(self.timer_stop) - self.timer_start).0 / step;
        if self.timer_start == Time::NEVER { [0; 2] } else { (reload.saturating_sub(steps) as u16).to_be_bytes() }
    }

    /// Must come before every access.
    pub fn catch_up(&mut self, now: Time) {
        if self.underflow() <= now {
            self.registers[COM_IRQ] |= COM_IRQ_TIMER;
            let (period, passed) = (self.underflow() - self.timer_start, now.min(self.timer_stop) - self.timer_start);
            let restarts = self.has(T_MODE, T_MODE_AUTO_RESTART);
            self.timer_start =
                if restarts { self.timer_start + passed - Time(passed.0 % period.0) } else { Time::NEVER };
        }
        if self.sent_at <= now {
            self.sent_at = Time::NEVER;
            self.registers[COM_IRQ] |= COM_IRQ_TX;
            if self.command() == TRANSMIT {
                self.end_command();
            }
        }
        if self.answered_at <= now {
            self.answered_at = Time::NEVER;
            self.take_answer();
        }
    }

    fn take_answer(&mut self) {
        if self.command() == MF_AUTHENT {
            self.registers[STATUS_2] |= STATUS_2_MF_CRYPTO1_ON;
            return self.end_command();
        } else if !matches!(self.command(), RECEIVE | TRANSCEIVE) || self.has(COMMAND, COMMAND_RCV_OFF) {
            return;
        }
        let answer = std::mem::take(&mut self.answer);
        let content = if self.has(RX_MODE, MODE_CRC_EN) { answer.checked() } else { Some(&answer.bytes[..]) };
        if content.is_none() {
            self.fail(ERROR_CRC);
        }
        self.fill_fifo(content.unwrap_or(&answer.bytes));
        self.registers[CONTROL] = RESET_VALUES[CONTROL] | answer.last_bits;
        self.registers[COM_IRQ] |= COM_IRQ_RX;
        if self.command() == RECEIVE {
            self.end_command();
        }
    }

    fn fail(&mut self, error: u8) {
        self.registers[ERROR] |= error;
        self.registers[COM_IRQ] |= COM_IRQ_ERR;
    }

    fn end_command(&mut self) {
        self.registers[COMMAND] &= 0xF0;
        self.registers[COM_IRQ] |= COM_IRQ_IDLE;
    }

    /// `HiAlert` and `LoAlert`.
    fn alerts(&self) -> [bool; 2] {
        [FIFO_BYTES - self.fifo.len(), self.fifo.len()].map(|count| count <= usize::from(self.registers[WATER_LEVEL]))
    }

    fn note_fifo_level(&mut self) {
        let [is_high, is_low] = self.alerts().map(u8::from);
        self.registers[COM_IRQ] |= (is_high * COM_IRQ_HI_ALERT) | (is_low * COM_IRQ_LO_ALERT);
    }

    fn fill_fifo(&mut self, bytes: &[u8]) {
        self.fifo.extend(bytes);
        if self.fifo.len() > FIFO_BYTES {
            self.fifo.truncate(FIFO_BYTES);
            self.fail(ERROR_BUFFER_OVFL);
        }
        self.note_fifo_level();
    }

    fn drain_fifo(&mut self, most: usize) -> Vec<u8> {
        let bytes = self.fifo.drain(..most.min(self.fifo.len())).collect();
        self.note_fifo_level();
        bytes
    }

    pub fn read(&mut self, register: usize, now: Time) -> u8 {
        match register {
            STATUS_1 => {
                let is_running = (self.timer_start..self.timer_stop).contains(&now);
                let [is_high, is_low] = self.alerts();
                let bits = [self.crc == 0, true, self.is_interrupting(), is_running, false, is_high, is_low];
                bits.into_iter().fold(0, |value, bit| value << 1 | u8::from(bit))
            }
            FIFO_DATA => self.drain_fifo(1).pop().unwrap_or(0),
            FIFO_LEVEL => self.fifo.len() as u8,
            CRC_RESULT_HIGH | CRC_RESULT_LOW => self.crc.to_be_bytes()[register - CRC_RESULT_HIGH],
            T_COUNTER_HIGH | T_COUNTER_LOW => self.timer_value(now)[register - T_COUNTER_HIGH],
            _ => self.registers[register],
        }
    }

    /// `card` is the one in the field.
    pub fn write(&mut self, register: usize, value: u8, card: Option<&mut Card>, now: Time) {
        match register {
            COMMAND => self.start(value, card, now),
            COM_IRQ | DIV_IRQ if value & IRQ_SET == 0 => self.registers[register] &= !value,
            COM_IRQ => self.registers[register] |= value & !IRQ_SET,
            DIV_IRQ => self.registers[register] |= value & (DIV_IRQ_MFIN_ACT | DIV_IRQ_CRC),
            STATUS_2 => self.registers[register] = value & (0xC0 | self.registers[register] & STATUS_2_MF_CRYPTO1_ON),
            FIFO_DATA if self.command() == CALC_CRC => self.crc = crc(self.crc, &[value]),
            FIFO_DATA => self.fill_fifo(&[value]),
            FIFO_LEVEL if value & FIFO_LEVEL_FLUSH_BUFFER != 0 => {
                self.drain_fifo(FIFO_BYTES);
                self.registers[ERROR] &= !ERROR_BUFFER_OVFL;
            }
            CONTROL if value & CONTROL_T_STOP_NOW != 0 => self.timer_stop = self.timer_stop.min(now),
            CONTROL if value & CONTROL_T_START_NOW != 0 => (self.timer_start, self.timer_stop) = (now, Time::NEVER),
            BIT_FRAMING => {
                self.registers[register] = value & !BIT_FRAMING_START_SEND;
                if value & BIT_FRAMING_START_SEND != 0 && self.command() == TRANSCEIVE {
                    self.transmit(card, now);
                }
            }
            ERROR | CONTROL | VERSION => {}
            _ => self.registers[register] = value,
        }
    }

    fn start(&mut self, value: u8, card: Option<&mut Card>, now: Time) {
        let command = if value & 0x0F == NO_CMD_CHANGE { self.command() } else { value & 0x0F };
        self.registers[COMMAND] = value & (COMMAND_RCV_OFF | COMMAND_POWER_DOWN) | command;
        if value & 0x0F == NO_CMD_CHANGE {
            return;
        }
        self.sent_at = Time::NEVER;
        if command != RECEIVE {
            self.answered_at = Time::NEVER;
        }
        if command != IDLE {
            self.registers[ERROR] &= ERROR_BUFFER_OVFL;
        }
        match command {
            IDLE | RECEIVE | TRANSCEIVE => {}
            SOFT_RESET => self.reset(),
            TRANSMIT => self.transmit(card, now),
            MF_AUTHENT => {
                let (request, is_encrypted) = (self.drain_fifo(12), self.has(STATUS_2, STATUS_2_MF_CRYPTO1_ON));
                let is_accepted = card.is_some_and(|card| card.authenticate(&request, is_encrypted));
                self.registers[STATUS_2] &= !STATUS_2_MF_CRYPTO1_ON;
                self.answered_at = if is_accepted { now + AUTHENTICATION_TIME } else { Time::NEVER };
                self.time_answer(now + AUTHENTICATION_TIME, is_accepted);
            }
            CALC_CRC if self.registers[AUTO_TEST] & 0x0F == AUTO_TEST_SELF_TEST => self.fifo = SELF_TEST_RESULT.into(),
            CALC_CRC => {
                let preset = [0x0000, CRC_A_PRESET, 0xA671, 0xFFFF][usize::from(self.registers[MODE] & 3)];
                self.crc = crc(preset, &self.drain_fifo(FIFO_BYTES));
                self.registers[DIV_IRQ] |= DIV_IRQ_CRC;
            }
            MEM => {
                match self.drain_fifo(self.internal_buffer.len()) {
                    bytes if bytes.is_empty() => self.fill_fifo(&{ self.internal_buffer }),
                    bytes => self.internal_buffer[..bytes.len()].copy_from_slice(&bytes),
                }
                self.end_command();
            }
            GENERATE_RANDOM_ID => {
                self.random.fill(&mut self.internal_buffer[..10]);
                self.end_command();
            }
            _ => self.end_command(),
        }
    }

    fn transmit(&mut self, card: Option<&mut Card>, now: Time) {
        // Each byte has a parity bit, and each frame a start and an end.
        let duration = |frame: &Frame| {
            let unsent = if frame.last_bits == 0 { 0 } else { 9 - u64::from(frame.last_bits) };
            Time((9 * frame.bytes.len() as u64 + 2).saturating_sub(unsent) * BIT_CYCLES * CYCLE.0)
        };
        let mut frame = Frame { bytes: self.drain_fifo(FIFO_BYTES), last_bits: self.registers[BIT_FRAMING] & 7 };
        if self.has(TX_MODE, MODE_CRC_EN) && frame.last_bits == 0 {
            frame = Frame::with_crc(&frame.bytes);
        }
        let answer = card.and_then(|card| card.answer(&frame, self.has(STATUS_2, STATUS_2_MF_CRYPTO1_ON)));
        self.sent_at = now + duration(&frame);
        self.answered_at = answer.as_ref().map_or(Time::NEVER, |answer| self.sent_at + FRAME_DELAY + duration(answer));
        self.time_answer(self.sent_at, answer.is_some());
        self.answer = answer.unwrap_or_default();
    }

    /// With `TAuto` the timer runs from the end of a frame to the start of its answer.
    fn time_answer(&mut self, sent_at: Time, is_answered: bool) {
        if self.has(T_MODE, T_MODE_AUTO) {
            self.timer_start = sent_at;
            self.timer_stop = if is_answered { sent_at + FRAME_DELAY } else { Time::NEVER };
        }
    }
}
