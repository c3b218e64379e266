//! MIFARE cards: ISO/IEC 14443-3 type A, and the commands of the MF1S50 (Classic) and MF0ICU1 (Ultralight).

use crc::{CRC_16_KERMIT, Crc};

use std::ops::Range;

pub const CRC_A_PRESET: u16 = 0x6363;

const REQA: u8 = 0x26;
const WUPA: u8 = 0x52;
const SELECT_LEVELS: [u8; 2] = [0x93, 0x95];
const CASCADE_TAG: u8 = 0x88;
const UID_INCOMPLETE: u8 = 0x04;
const HLTA: u8 = 0x50;
const AUTHENTICATE_A: u8 = 0x60;
const AUTHENTICATE_B: u8 = 0x61;
const READ: u8 = 0x30;
const WRITE: u8 = 0xA0;
const WRITE_PAGE: u8 = 0xA2;
const TRANSFER: u8 = 0xB0;
const DECREMENT: u8 = 0xC0;
const INCREMENT: u8 = 0xC1;
const RESTORE: u8 = 0xC2;
const ACK: u8 = 0xA;
const NAK: u8 = 0x4;

const FACTORY_TRAILER: [u8; 16] =
    [0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x07, 0x80, 0x69, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF];
const KEY_A: Range<usize> = 0..6;
const ACCESS_BITS: Range<usize> = 6..10;
const KEY_B: Range<usize> = 10..16;

/// Which keys may do something, for each value of a block's access bits `C1 C2 C3`.
type Rights = [u8; 8];
const A: u8 = 1;
const B: u8 = 2;
const AB: u8 = A | B;
const MAY_READ: Rights = [AB, AB, AB, B, AB, B, AB, 0];
const MAY_WRITE: Rights = [AB, 0, 0, B, B, 0, B, 0];
const MAY_INCREMENT: Rights = [AB, 0, 0, 0, 0, 0, B, 0];
const MAY_DECREMENT: Rights = [AB, AB, 0, 0, 0, 0, AB, 0];
// For a sector's trailer. Where key B can be read, it acts as key A, as on the cards that come with most readers.
const MAY_READ_KEY_B: Rights = [AB, AB, AB, 0, 0, 0, 0, 0];
const MAY_WRITE_KEYS: Rights = [AB, AB, 0, B, B, 0, 0, 0];
const MAY_WRITE_ACCESS_BITS: Rights = [0, AB, 0, B, 0, B, 0, 0];

#[derive(Clone, Default)]
pub struct Frame {
    pub bytes: Vec<u8>,
    /// How many bits of the last byte count, or 0 for all.
    pub last_bits: u8,
}

impl Frame {
    fn plain(bytes: &[u8]) -> Frame {
        Frame { bytes: bytes.into(), last_bits: 0 }
    }

    fn nibble(value: u8) -> Frame {
        Frame { bytes: vec![value], last_bits: 4 }
    }

    pub fn with_crc(bytes: &[u8]) -> Frame {
        Frame::plain(&[bytes, &crc(CRC_A_PRESET, bytes).to_le_bytes()].concat())
    }

    /// What comes before its CRC, if that is right.
    pub fn checked(&self) -> Option<&[u8]> {
        let (content, _) = self.bytes.split_last_chunk::<2>()?;
        (self.last_bits == 0 && crc(CRC_A_PRESET, &self.bytes) == 0).then_some(content)
    }
}

/// x¹⁶ + x¹² + x⁵ + 1, least significant bit first.
pub fn crc(preset: u16, bytes: &[u8]) -> u16 {
    static KERMIT: Crc<u16> = Crc::<u16>::new(&CRC_16_KERMIT);
    let mut digest = KERMIT.digest_with_initial(preset.reverse_bits());
    digest.update(bytes);
    digest.finalize()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Classic1K,
    Mini,
    Ultralight,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    /// At this cascade level.
    Ready(usize),
    Active,
}

#[derive(Clone)]
pub struct Card {
    kind: Kind,
    uid: Vec<u8>,
    /// Blocks of 16 bytes, or an Ultralight's pages of 4.
    memory: Vec<u8>,
    state: State,
    /// Only `WUPA` wakes it.
    is_halted: bool,
    /// The sector, and the key `A` or `B`.
    authenticated: Option<(usize, u8)>,
    /// A command of two frames, and its block.
    pending: Option<(u8, usize)>,
    transfer_buffer: Option<[u8; 16]>,
    pub times_selected: u32,
}

impl Card {
    /// An Ultralight has a UID of 7 bytes, and the others one of 4.
    pub fn new(kind: Kind, uid: &[u8]) -> Card {
        let mut card = Card {
            kind,
            uid: uid.into(),
            memory: Vec::new(),
            state: State::Idle,
            is_halted: false,
            authenticated: None,
            pending: None,
            transfer_buffer: None,
            times_selected: 0,
        };
        let sector = [&[0; 48][..], &FACTORY_TRAILER].concat();
        let (mut memory, start) = match kind {
            Kind::Ultralight => (vec![0; 64], [&card.uid_at(0)[1..], &card.uid_at(1), &[0x48]].concat()),
            _ => {
                let sectors = if kind == Kind::Mini { 5 } else { 16 };
                (sector.repeat(sectors), [&card.uid_at(0)[..], &[card.sak()], &card.atqa()].concat())
            }
        };
        memory[..start.len()].copy_from_slice(&start);
        card.memory = memory;
        card
    }

    fn sak(&self) -> u8 {
        match self.kind {
            Kind::Classic1K => 0x08,
            Kind::Mini => 0x09,
            Kind::Ultralight => 0x00,
        }
    }

    fn atqa(&self) -> [u8; 2] {
        [if self.kind == Kind::Ultralight { 0x44 } else { 0x04 }, 0]
    }

    /// The four bytes of one cascade level, and their check byte.
    fn uid_at(&self, level: usize) -> Vec<u8> {
        let mut bytes = match &self.uid[3 * level..] {
            last @ [_, _, _, _] => last.to_vec(),
            more => [&[CASCADE_TAG], &more[..3]].concat(),
        };
        bytes.push(bytes.iter().fold(0, |check, byte| check ^ byte));
        bytes
    }

    pub fn leave_field(&mut self) {
        self.give_up();
        self.is_halted = false;
    }

    /// As after anything that it does not expect.
    fn give_up(&mut self) {
        (self.state, self.authenticated, self.pending, self.transfer_buffer) = (State::Idle, None, None, None);
    }

    /// The reader's whole exchange: a command, a block, a key and the last four bytes of the UID.
    pub fn authenticate(&mut self, request: &[u8], is_encrypted: bool) -> bool {
        let is_heard = self.state == State::Active && is_encrypted == self.authenticated.is_some();
        self.authenticated = self.key_in(request).filter(|_| is_heard && self.kind != Kind::Ultralight);
        if self.authenticated.is_none() {
            self.give_up();
        }
        self.authenticated.is_some()
    }

    fn key_in(&self, request: &[u8]) -> Option<(usize, u8)> {
        let (key, place, block, secret) = match *request {
            [AUTHENTICATE_A, block, ref secret @ ..] => (A, KEY_A, block, secret),
            [AUTHENTICATE_B, block, ref secret @ ..] => (B, KEY_B, block, secret),
            _ => return None,
        };
        let trailer = self.block(usize::from(block) | 3)?;
        (secret == [&trailer[place], &self.uid[self.uid.len() - 4..]].concat()).then_some((usize::from(block) / 4, key))
    }

    /// No cipher runs, but a frame is noise unless both sides would use one, or neither.
    pub fn answer(&mut self, frame: &Frame, is_encrypted: bool) -> Option<Frame> {
        let is_heard = is_encrypted == self.authenticated.is_some();
        match (self.state, &frame.bytes[..], frame.last_bits) {
            (State::Idle, &[command @ (REQA | WUPA)], 7) if is_heard && (command == WUPA || !self.is_halted) => {
                self.state = State::Ready(0);
                return Some(Frame::plain(&self.atqa()));
            }
            (State::Ready(level), &[command, _, ..], _) if is_heard && command == SELECT_LEVELS[level] => {
                return self.select(level, frame);
            }
            (State::Active, ..) if is_heard && let Some(content) = frame.checked() => {
                return self.obey(content).unwrap_or_else(|| {
                    self.give_up();
                    Some(Frame::nibble(if self.kind == Kind::Ultralight { 0 } else { NAK }))
                });
            }
            _ => self.give_up(),
        }
        None
    }

    fn select(&mut self, level: usize, frame: &Frame) -> Option<Frame> {
        let (uid, known) = (self.uid_at(level), &frame.bytes[2..]);
        if frame.bytes[1] == 0x70 {
            if frame.checked()?.get(2..)? != uid {
                return None;
            }
            let is_complete = self.uid.len() == 3 * level + 4;
            self.state = if is_complete { State::Active } else { State::Ready(level + 1) };
            self.times_selected = self.times_selected.saturating_add(is_complete.into());
            return Some(Frame::with_crc(&[if is_complete { self.sak() } else { UID_INCOMPLETE }]));
        }
        // Anticollision: the reader sends the bits that it knows, and a card that has them sends the rest.
        let whole = known.len().checked_sub(usize::from(frame.last_bits != 0))?;
        let mut rest = uid.strip_prefix(&known[..whole]).filter(|rest| !rest.is_empty())?.to_vec();
        let mask = (1 << frame.last_bits) - 1;
        let agrees = known.get(whole).is_none_or(|byte| (byte ^ rest[0]) & mask == 0);
        rest[0] &= !mask;
        agrees.then(|| Frame::plain(&rest))
    }

    /// `None` refuses the command, and `Some(None)` obeys it in silence.
    fn obey(&mut self, content: &[u8]) -> Option<Option<Frame>> {
        let is_classic = self.kind != Kind::Ultralight;
        match (self.pending.take(), content) {
            (Some((WRITE, block)), data) if is_classic => self.write_block(block, data.try_into().ok()?)?,
            (Some((WRITE, page)), data) if data.len() == 16 => self.write_page(page, &data[..4])?,
            (Some((command @ (DECREMENT | INCREMENT | RESTORE), block)), operand) => {
                self.calculate(command, block, i32::from_le_bytes(operand.try_into().ok()?))?;
                return Some(None);
            }
            (Some(_), _) => return None,
            (None, [HLTA, 0]) => {
                self.give_up();
                self.is_halted = true;
                return Some(None);
            }
            (None, &[READ, address]) => return Some(Some(Frame::with_crc(&self.read(address.into())?))),
            (None, &[WRITE_PAGE, page, ref data @ ..]) if !is_classic => self.write_page(page.into(), data)?,
            (None, &[WRITE, page @ 2..16]) if !is_classic => self.pending = Some((WRITE, page.into())),
            (None, &[command, block]) => {
                let block = usize::from(block);
                let rights = match command {
                    WRITE if block % 4 == 3 => [AB; 8],
                    _ if block % 4 == 3 || block == 0 => return None,
                    WRITE => MAY_WRITE,
                    INCREMENT => MAY_INCREMENT,
                    DECREMENT | RESTORE | TRANSFER => MAY_DECREMENT,
                    _ => return None,
                };
                self.may(rights, block).then_some(())?;
                match command {
                    TRANSFER => self.write_block(block, self.transfer_buffer?)?,
                    _ => self.pending = Some((command, block)),
                }
            }
            _ => return None,
        }
        Some(Some(Frame::nibble(ACK)))
    }

    fn block(&self, index: usize) -> Option<[u8; 16]> {
        self.memory.as_chunks().0.get(index).copied()
    }

    /// Access bits that disagree with their inverted copies close the sector for good.
    fn may(&self, rights: Rights, block: usize) -> bool {
        let key = self.authenticated.filter(|&(sector, _)| sector == block / 4);
        let Some(((_, key), trailer)) = key.zip(self.block(block | 3)) else { return false };
        let [c1, c2, c3] = [trailer[7] >> 4, trailer[8] & 15, trailer[8] >> 4];
        let is_sound = !trailer[6] == c2 << 4 | c1 && !trailer[7] & 15 == c3;
        let condition = [c1, c2, c3].iter().fold(0, |condition, bits| condition << 1 | (bits >> (block % 4)) & 1);
        is_sound && rights[usize::from(condition)] & key != 0
    }

    fn read(&self, address: usize) -> Option<[u8; 16]> {
        if self.kind == Kind::Ultralight {
            return (address < 16).then(|| std::array::from_fn(|at| self.memory[(4 * address + at) % 64]));
        }
        let mut data = self.block(address)?;
        if address % 4 != 3 {
            return self.may(MAY_READ, address).then_some(data);
        }
        data[KEY_A].fill(0);
        if !self.may(MAY_READ_KEY_B, address) {
            data[KEY_B].fill(0);
        }
        self.may([AB; 8], address).then_some(data)
    }

    fn write_block(&mut self, block: usize, data: [u8; 16]) -> Option<()> {
        let mut places = vec![(KEY_A, MAY_WRITE_KEYS), (ACCESS_BITS, MAY_WRITE_ACCESS_BITS), (KEY_B, MAY_WRITE_KEYS)];
        places.retain(|&(_, rights)| block % 4 != 3 || self.may(rights, block));
        for (place, _) in &places {
            self.memory[16 * block..][place.clone()].copy_from_slice(&data[place.clone()]);
        }
        (!places.is_empty()).then_some(())
    }

    /// A value block holds its number three times, the second time inverted.
    fn calculate(&mut self, command: u8, block: usize, operand: i32) -> Option<()> {
        let encode = |value: i32| [value, !value, value].map(i32::to_le_bytes).concat();
        let mut data = self.block(block)?;
        let value = Some(i32::from_le_bytes(*data.first_chunk()?)).filter(|&value| data[..12] == encode(value))?;
        data[..12].copy_from_slice(&encode(match command {
            INCREMENT => value.checked_add(operand)?,
            DECREMENT => value.checked_sub(operand)?,
            _ => value,
        }));
        self.transfer_buffer = Some(data);
        Some(())
    }

    /// The lock bits in page 2, and all of page 3, can be set but never cleared.
    fn write_page(&mut self, page: usize, data: &[u8]) -> Option<()> {
        let locks = u16::from_le_bytes([self.memory[10], self.memory[11]]) & !0b111;
        let data = u32::from_le_bytes(data.try_into().ok()?);
        let stored = self.memory.as_chunks_mut().0.get_mut(page).filter(|_| page >= 2 && locks >> page & 1 == 0)?;
        *stored = u32::to_le_bytes(match page {
            2 => u32::from_le_bytes(*stored) | data & 0xFFFF_0000,
            3 => u32::from_le_bytes(*stored) | data,
            _ => data,
        });
        Some(())
    }
}
