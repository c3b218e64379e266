//! One endpoint of the USB controller: its banks and its flags.

use std::collections::VecDeque;

use crate::avr::peripheral::bit_if;
use crate::usb::Refusal;

const TXINI: u8 = 1 << 0;
const STALLEDI: u8 = 1 << 1;
const RXOUTI: u8 = 1 << 2;
const RXSTPI: u8 = 1 << 3;
const NAKOUTI: u8 = 1 << 4;
const RWAL: u8 = 1 << 5;
const NAKINI: u8 = 1 << 6;
const FIFOCON: u8 = 1 << 7;
const EPEN: u8 = 1 << 0;
const STALLRQC: u8 = 1 << 4;
const STALLRQ: u8 = 1 << 5;
const EPDIR: u8 = 1 << 0;
const EPTYPE: u8 = 0b11 << 6;
const ALLOC: u8 = 1 << 1;
const EPBK0: u8 = 1 << 2;
const CFGOK: u8 = 1 << 7;
const CTRLDIR: u8 = 1 << 2;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unused,
    Control,
    In,
    Out,
}

#[derive(Default)]
pub(super) struct Endpoint {
    pub ueconx: u8,
    pub uecfg0x: u8,
    pub uecfg1x: u8,
    pub ueienx: u8,
    pub uesta1x: u8,
    /// Those of `UEINTX` that can interrupt.
    flags: u8,
    /// The bank that firmware is writing, and those that it has handed over.
    filling: Vec<u8>,
    to_host: VecDeque<Vec<u8>>,
    from_host: VecDeque<VecDeque<u8>>,
}

impl Endpoint {
    fn kind(&self) -> Kind {
        match self.uecfg0x {
            _ if self.ueconx & EPEN == 0 || self.uecfg1x & ALLOC == 0 => Kind::Unused,
            bits if bits & EPTYPE == 0 => Kind::Control,
            bits if bits & EPDIR != 0 => Kind::In,
            _ => Kind::Out,
        }
    }

    fn size(&self) -> usize {
        8 << (self.uecfg1x >> 4 & 0b111)
    }

    fn has_free_bank(&self) -> bool {
        self.to_host.len() + self.from_host.len() < 1 + usize::from(self.uecfg1x & EPBK0 != 0)
    }

    pub fn empty(&mut self) {
        (self.filling, self.to_host, self.from_host) = Default::default();
        self.flags = bit_if(matches!(self.kind(), Kind::In | Kind::Control), TXINI);
    }

    pub fn write_ueconx(&mut self, value: u8) {
        let changed = (self.ueconx ^ value) & EPEN;
        self.ueconx = value & EPEN | bit_if(value & STALLRQC == 0, (self.ueconx | value) & STALLRQ);
        if changed != 0 {
            self.empty();
        }
    }

    pub fn write_uecfg1x(&mut self, value: u8) {
        if std::mem::replace(&mut self.uecfg1x, value & 0x7e) != self.uecfg1x {
            self.empty();
        }
    }

    pub fn uesta0x(&self) -> u8 {
        bit_if(self.kind() != Kind::Unused, CFGOK) | (self.to_host.len() + self.from_host.len()) as u8
    }

    pub fn requests_interrupt(&self) -> bool {
        self.flags & self.ueienx != 0
    }

    pub fn ueintx(&self) -> u8 {
        let (has_bank, has_room) = match self.kind() {
            Kind::In => (self.has_free_bank(), self.filling.len() < self.size()),
            Kind::Out => (!self.from_host.is_empty(), self.byte_count() > 0),
            Kind::Control | Kind::Unused => (false, false),
        };
        self.flags | bit_if(has_bank, FIFOCON) | bit_if(has_bank && has_room, RWAL)
    }

    /// A 0 clears a bit. That hands a bank over if it is `FIFOCON`, or on a control endpoint the bank's flag.
    pub fn write_ueintx(&mut self, value: u8) {
        let cleared = self.ueintx() & !value;
        self.flags &= value;
        match self.kind() {
            Kind::Control => {
                if cleared & (RXSTPI | RXOUTI) != 0 {
                    self.from_host.clear();
                }
                if cleared & TXINI != 0 {
                    self.to_host.push_back(std::mem::take(&mut self.filling));
                }
                self.flags |= bit_if(cleared & RXSTPI != 0, TXINI);
            }
            Kind::In if cleared & FIFOCON != 0 => {
                self.to_host.push_back(std::mem::take(&mut self.filling));
                self.flags |= bit_if(self.has_free_bank(), TXINI);
            }
            Kind::Out if cleared & FIFOCON != 0 => {
                self.from_host.pop_front();
                self.flags |= bit_if(!self.from_host.is_empty(), RXOUTI);
            }
            _ => {}
        }
    }

    pub fn byte_count(&self) -> usize {
        self.from_host.front().map_or(self.filling.len(), VecDeque::len)
    }

    pub fn next_byte(&self) -> u8 {
        self.from_host.front().and_then(VecDeque::front).copied().unwrap_or(0)
    }

    pub fn take_byte(&mut self) {
        self.from_host.front_mut().and_then(VecDeque::pop_front);
    }

    pub fn put_byte(&mut self, byte: u8) {
        if matches!(self.kind(), Kind::In | Kind::Control) && self.filling.len() < self.size() {
            self.filling.push(byte);
        }
    }

    pub fn setup(&mut self, packet: [u8; 8]) -> Result<(), Refusal> {
        if self.kind() != Kind::Control {
            return Err(Refusal::Silence);
        }
        self.empty();
        self.from_host.push_back(packet.into());
        (self.flags, self.ueconx, self.uesta1x) =
            (RXSTPI, self.ueconx & !STALLRQ, bit_if(packet[0] >> 7 == 1, CTRLDIR));
        Ok(())
    }

    fn answers_as(&mut self, kind: Kind) -> Result<(), Refusal> {
        if ![kind, Kind::Control].contains(&self.kind()) {
            return Err(Refusal::Silence);
        }
        if self.ueconx & STALLRQ != 0 {
            self.flags |= STALLEDI;
            return Err(Refusal::Stall);
        }
        Ok(())
    }

    pub fn read(&mut self) -> Result<Vec<u8>, Refusal> {
        self.answers_as(Kind::In)?;
        let packet = self.to_host.pop_front();
        self.flags |= if packet.is_some() { TXINI } else { NAKINI };
        packet.ok_or(Refusal::Nak)
    }

    pub fn write(&mut self, packet: &[u8]) -> Result<(), Refusal> {
        self.answers_as(Kind::Out)?;
        let is_free = if self.kind() == Kind::Control { self.from_host.is_empty() } else { self.has_free_bank() };
        if !is_free {
            self.flags |= NAKOUTI;
            return Err(Refusal::Nak);
        }
        self.flags |= bit_if(self.from_host.is_empty(), RXOUTI);
        self.from_host.push_back(packet.iter().copied().take(self.size()).collect());
        Ok(())
    }
}
