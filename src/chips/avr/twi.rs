//! The two-wire interface, as master and as slave, edge by edge on its open-drain pins.
//!
//! As in the hardware, bits move on the edges that `SCL` really makes, whoever drives it. A master only adds the
//! timing, so clock stretching and arbitration follow. A floating line counts as high: diagrams omit the pull-ups.
//! Where only parts would see a master's edges, they get each byte whole, at its end.

use mokxi_circuit::{I2cBus, Level};
use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, NEVER, Peripheral, bit_if};
use super::ports::{Override, Owner, Pin};

const TWINT: u8 = 1 << 7;
const TWEA: u8 = 1 << 6;
const TWSTA: u8 = 1 << 5;
const TWSTO: u8 = 1 << 4;
const TWWC: u8 = 1 << 3;
const TWEN: u8 = 1 << 2;
const TWIE: u8 = 1 << 0;
const TWGCE: u8 = 1 << 0;

// Status codes. A byte that is not acknowledged has the code of one that is, plus `NACK`.
const BUS_ERROR: u8 = 0x00;
const START: u8 = 0x08;
const REP_START: u8 = 0x10;
const MT_SLA_ACK: u8 = 0x18;
const MT_DATA_ACK: u8 = 0x28;
const ARB_LOST: u8 = 0x38;
const MR_SLA_ACK: u8 = 0x40;
const MR_DATA_ACK: u8 = 0x50;
const SR_SLA_ACK: u8 = 0x60;
const SR_GCALL_ACK: u8 = 0x70;
const SR_DATA_ACK: u8 = 0x80;
const SR_GCALL_DATA_ACK: u8 = 0x90;
const SR_STOP: u8 = 0xa0;
const ST_SLA_ACK: u8 = 0xa8;
const ST_DATA_ACK: u8 = 0xb8;
const ST_LAST_DATA: u8 = 0xc8;
const NO_INFO: u8 = 0xf8;
const NACK: u8 = 8;
const AFTER_ARB_LOST: u8 = 8;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    TWBR,
    TWSR,
    TWAR,
    TWDR,
    TWCR,
    TWAMR,
}

pub(super) struct Wiring {
    pub sda: Pin,
    pub scl: Pin,
    pub vector: Vector,
    /// Its bit of `PRR`.
    pub power_reduction: u16,
}

/// What the present byte is to this interface.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Unaddressed,
    MasterAddressing,
    MasterSending,
    MasterReceiving,
    /// It lost arbitration in a data byte, and reports that at the byte's end.
    Outvoted,
    Listening {
        lost_arbitration: bool,
    },
    SlaveReceiving {
        general_call: bool,
    },
    SlaveSending,
}

/// What a master does when its alarm comes, or once `SCL` has risen.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    None,
    ReleaseClock,
    PullClock,
    ReleaseClockToStart,
    Start,
    FinishStart,
    ReleaseClockToStop,
    Stop,
    WholeByte(I2cBus),
}

pub(super) struct Twi {
    wiring: Wiring,
    twbr: u8,
    prescaler: u8,
    twar: u8,
    twamr: u8,
    twdr: u8,
    twcr: u8,
    status: u8,
    role: Role,
    /// Rising edges of `SCL` in the present byte.
    clocks: u8,
    acknowledged: bool,
    next_move: Move,
    bus_is_busy: bool,
    pulls_sda: bool,
    pulls_scl: bool,
    sda_was_high: bool,
    scl_was_high: bool,
}

impl Twi {
    pub fn new(wiring: Wiring) -> Twi {
        Twi {
            wiring,
            twbr: 0,
            prescaler: 0,
            twar: 0xfe,
            twamr: 0,
            twdr: 0xff,
            twcr: 0,
            status: NO_INFO,
            role: Role::Unaddressed,
            clocks: 0,
            acknowledged: false,
            next_move: Move::None,
            bus_is_busy: false,
            pulls_sda: false,
            pulls_scl: false,
            sda_was_high: true,
            scl_was_high: true,
        }
    }

    fn is_master(&self) -> bool {
        matches!(self.role, Role::MasterAddressing | Role::MasterSending | Role::MasterReceiving)
    }

    fn is_sending(&self) -> bool {
        matches!(self.role, Role::MasterAddressing | Role::MasterSending | Role::SlaveSending)
    }

    fn waits_for_firmware(&self, chip: &Context) -> bool {
        chip.shared.interrupts.flag(self.wiring.vector)
    }

    fn after_half_period(&mut self, next_move: Move, chip: &mut Context) {
        self.next_move = next_move;
        chip.set_alarm(chip.now + self.half_period());
    }

    fn half_period(&self) -> u64 {
        8 + (u64::from(self.twbr) << (2 * self.prescaler))
    }

    fn private_bus(&self, chip: &Context) -> Option<I2cBus> {
        let pins = [self.wiring.sda, self.wiring.scl];
        let [sda, scl] = pins.map(|pin| chip.shared.ports.pin_id(pin));
        chip.circuit.i2c_bus(sda, scl).filter(|_| self.clocks == 0 && !pins.iter().any(|&pin| chip.is_overheard(pin)))
    }

    fn clock_whole_byte(&mut self, bus: I2cBus, chip: &mut Context) {
        let acknowledges = self.role == Role::MasterReceiving && self.twcr & TWEA != 0;
        let sent = if self.is_sending() { self.twdr } else { 0xff };
        chip.update_circuit();
        let line = chip.circuit.clock_i2c(bus, u16::from(sent) << 1 | u16::from(!acknowledges));
        (self.twdr, self.acknowledged) = ((line >> 1) as u8, line & 1 == 0);
        if self.is_sending() && self.twdr != sent {
            self.role = Role::Outvoted;
        }
        (self.next_move, self.pulls_sda) = (Move::None, false);
        self.finish_byte(chip);
    }

    /// Sets `TWINT`, which holds `SCL` once that is low.
    fn report(&mut self, status: u8, chip: &mut Context) {
        self.status = status;
        chip.shared.interrupts.set_flag(self.wiring.vector, true);
    }

    fn drive_pins(&self, chip: &mut Context) {
        for (pin, pulls) in [(self.wiring.sda, self.pulls_sda), (self.wiring.scl, self.pulls_scl)] {
            let replacement = if pulls { Override::output(false) } else { Override::INPUT };
            chip.shared.ports.set_override(
                pin,
                Owner::Serial,
                if self.twcr & TWEN != 0 { replacement } else { Override::NONE },
            );
        }
    }

    fn line_is_high(pin: Pin, chip: &Context) -> bool {
        matches!(chip.signal(pin).level, Level::High | Level::Floating)
    }

    fn let_go(&mut self) {
        (self.role, self.next_move, self.pulls_sda, self.pulls_scl) = (Role::Unaddressed, Move::None, false, false);
    }

    fn write_twcr(&mut self, value: u8, chip: &mut Context) {
        let was_enabled = self.twcr & TWEN != 0;
        let is_stopping = matches!(self.next_move, Move::ReleaseClockToStop | Move::Stop);
        self.twcr = value & (TWEA | TWSTA | TWSTO | TWEN | TWIE) | self.twcr & TWWC | bit_if(is_stopping, TWSTO);
        let resumes = value & TWINT != 0 && self.waits_for_firmware(chip);
        chip.shared.interrupts.clear_flags(&[(7, self.wiring.vector)], value);
        chip.shared.interrupts.enable(self.wiring.vector, value & TWIE != 0);
        if (value & TWEN != 0) != was_enabled {
            self.let_go();
            self.bus_is_busy = false;
            chip.set_alarm(NEVER);
            chip.listen(self.wiring.sda, !was_enabled);
            chip.listen(self.wiring.scl, !was_enabled);
            self.sda_was_high = Twi::line_is_high(self.wiring.sda, chip);
            self.scl_was_high = Twi::line_is_high(self.wiring.scl, chip);
        }
        if value & TWEN != 0 && !self.waits_for_firmware(chip) {
            self.status = NO_INFO;
            if resumes || !self.is_master() {
                self.resume(resumes, chip);
            }
        }
        self.drive_pins(chip);
    }

    fn resume(&mut self, was_waiting: bool, chip: &mut Context) {
        if !self.is_master() {
            self.pulls_scl = false;
            if self.twcr & TWSTO != 0 {
                self.twcr &= !TWSTO;
                self.let_go();
            } else if was_waiting {
                self.put_bit();
            }
            self.start_if_free(chip);
        } else if self.twcr & TWSTO != 0 {
            self.pulls_sda = true;
            self.after_half_period(Move::ReleaseClockToStop, chip);
        } else if self.twcr & TWSTA != 0 {
            self.pulls_sda = false;
            self.after_half_period(Move::ReleaseClockToStart, chip);
        } else if let Some(bus) = self.private_bus(chip) {
            self.next_move = Move::WholeByte(bus);
            chip.set_alarm(chip.now + 18 * self.half_period());
        } else {
            self.put_bit();
            self.after_half_period(Move::ReleaseClock, chip);
        }
    }

    fn start_if_free(&mut self, chip: &mut Context) {
        let is_free = !self.bus_is_busy && self.sda_was_high && self.scl_was_high;
        if self.twcr & TWSTA != 0 && is_free && self.next_move == Move::None && !self.waits_for_firmware(chip) {
            self.after_half_period(Move::Start, chip);
        }
    }

    /// Sets `SDA` for the next clock: a data bit, or the acknowledgement.
    fn put_bit(&mut self) {
        self.pulls_sda = match self.role {
            _ if self.clocks < 8 => self.is_sending() && self.twdr & 0x80 == 0,
            Role::Listening { .. } => self.twcr & TWEA != 0 && self.is_addressed(),
            Role::MasterReceiving | Role::SlaveReceiving { .. } => self.twcr & TWEA != 0,
            _ => false,
        };
    }

    fn is_addressed(&self) -> bool {
        if self.twdr == 0 { self.twar & TWGCE != 0 } else { (self.twdr ^ self.twar) & !self.twamr & 0xfe == 0 }
    }

    fn clock_rose(&mut self, chip: &mut Context) {
        match self.next_move {
            Move::ReleaseClockToStart => return self.after_half_period(Move::Start, chip),
            Move::ReleaseClockToStop => return self.after_half_period(Move::Stop, chip),
            _ if self.role == Role::Unaddressed => return,
            _ => {}
        }
        let is_ours = if self.clocks < 8 { self.is_sending() } else { self.role == Role::MasterReceiving };
        if self.is_master() && is_ours && !self.pulls_sda && !self.sda_was_high {
            let was_addressing = self.role == Role::MasterAddressing;
            self.role = if was_addressing { Role::Listening { lost_arbitration: true } } else { Role::Outvoted };
            self.next_move = Move::None;
        }
        if self.clocks < 8 {
            self.twdr = self.twdr << 1 | u8::from(self.sda_was_high);
        } else {
            self.acknowledged = if self.is_sending() { !self.sda_was_high } else { self.pulls_sda };
        }
        self.clocks += 1;
        if self.is_master() {
            self.after_half_period(Move::PullClock, chip);
        }
    }

    fn clock_fell(&mut self, chip: &mut Context) {
        if self.clocks >= 9 {
            (self.clocks, self.pulls_sda) = (0, false);
            self.finish_byte(chip);
        }
        if self.waits_for_firmware(chip) {
            (self.pulls_scl, self.next_move) = (self.bus_is_busy, Move::None);
        } else if self.role != Role::Unaddressed {
            self.put_bit();
            if self.is_master() {
                self.pulls_scl = true;
                self.after_half_period(Move::ReleaseClock, chip);
            }
        }
    }

    fn finish_byte(&mut self, chip: &mut Context) {
        let (acknowledged, reads) = (self.acknowledged, self.twdr & 1 == 1);
        let nack = if acknowledged { 0 } else { NACK };
        let if_acknowledged = |role| if acknowledged { role } else { Role::Unaddressed };
        let (role, status) = match self.role {
            Role::MasterAddressing if reads => (Role::MasterReceiving, MR_SLA_ACK + nack),
            Role::MasterAddressing => (Role::MasterSending, MT_SLA_ACK + nack),
            Role::MasterSending => (self.role, MT_DATA_ACK + nack),
            Role::MasterReceiving => (self.role, MR_DATA_ACK + nack),
            Role::Listening { lost_arbitration } if acknowledged => {
                let (role, status) = match self.twdr {
                    0 => (Role::SlaveReceiving { general_call: true }, SR_GCALL_ACK),
                    _ if reads => (Role::SlaveSending, ST_SLA_ACK),
                    _ => (Role::SlaveReceiving { general_call: false }, SR_SLA_ACK),
                };
                (role, status + bit_if(lost_arbitration, AFTER_ARB_LOST))
            }
            Role::Outvoted | Role::Listening { lost_arbitration: true } => (Role::Unaddressed, ARB_LOST),
            Role::Unaddressed | Role::Listening { .. } => return self.role = Role::Unaddressed,
            Role::SlaveReceiving { general_call: true } => (if_acknowledged(self.role), SR_GCALL_DATA_ACK + nack),
            Role::SlaveReceiving { .. } => (if_acknowledged(self.role), SR_DATA_ACK + nack),
            Role::SlaveSending if acknowledged && self.twcr & TWEA == 0 => (Role::Unaddressed, ST_LAST_DATA),
            Role::SlaveSending => (if_acknowledged(self.role), ST_DATA_ACK + nack),
        };
        self.role = role;
        self.report(status, chip);
    }

    /// `SDA` changed while `SCL` was high.
    fn condition(&mut self, is_start: bool, chip: &mut Context) {
        self.bus_is_busy = is_start;
        if self.next_move == Move::FinishStart {
            return;
        }
        match self.role {
            Role::Unaddressed | Role::Listening { .. } => {}
            Role::SlaveReceiving { .. } if self.clocks <= 1 => self.report(SR_STOP, chip),
            _ => self.report(BUS_ERROR, chip),
        }
        self.let_go();
        self.clocks = 0;
        if is_start {
            self.role = Role::Listening { lost_arbitration: false };
        }
    }
}

impl Peripheral for Twi {
    type Register = Register;

    fn peek(&mut self, register: Register, chip: &mut Context) -> u8 {
        match register {
            Register::TWBR => self.twbr,
            Register::TWSR => self.status | self.prescaler,
            Register::TWAR => self.twar,
            Register::TWDR => self.twdr,
            Register::TWCR => self.twcr | bit_if(self.waits_for_firmware(chip), TWINT),
            Register::TWAMR => self.twamr,
        }
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        match register {
            Register::TWBR => self.twbr = write.ones,
            Register::TWSR => self.prescaler = write.ones & 0b11,
            Register::TWAR => self.twar = write.ones,
            Register::TWDR if self.waits_for_firmware(chip) => (self.twdr, self.twcr) = (write.ones, self.twcr & !TWWC),
            Register::TWDR => self.twcr |= TWWC,
            Register::TWCR => self.write_twcr(write.ones, chip),
            Register::TWAMR => self.twamr = write.ones & 0xfe,
        }
    }

    fn alarm(&mut self, chip: &mut Context) {
        match self.next_move {
            Move::None => {}
            Move::WholeByte(bus) => self.clock_whole_byte(bus, chip),
            Move::ReleaseClock | Move::ReleaseClockToStart | Move::ReleaseClockToStop => self.pulls_scl = false,
            Move::PullClock => self.pulls_scl = true,
            Move::Start => {
                self.pulls_sda = true;
                self.after_half_period(Move::FinishStart, chip);
            }
            Move::FinishStart => {
                self.report(if self.is_master() { REP_START } else { START }, chip);
                (self.role, self.clocks, self.next_move, self.pulls_scl) =
                    (Role::MasterAddressing, 0, Move::None, true);
            }
            Move::Stop => {
                self.twcr &= !TWSTO;
                self.let_go();
            }
        }
        self.drive_pins(chip);
    }

    fn pin_changed(&mut self, _pin: Pin, chip: &mut Context) {
        let (sda, scl) = (Twi::line_is_high(self.wiring.sda, chip), Twi::line_is_high(self.wiring.scl, chip));
        let sda_changed = std::mem::replace(&mut self.sda_was_high, sda) != sda;
        match (std::mem::replace(&mut self.scl_was_high, scl), scl) {
            // Asleep, it still matches its address. Under `PRR` it does nothing.
            _ if chip.shared.power.is_reduced(self.wiring.power_reduction) => return,
            (false, true) => self.clock_rose(chip),
            (true, false) => self.clock_fell(chip),
            (true, true) if sda_changed => self.condition(!sda, chip),
            _ => {}
        }
        if !self.is_master() {
            self.start_if_free(chip);
        }
        self.drive_pins(chip);
    }

    /// Only firmware clears `TWINT`.
    fn acknowledge(&mut self, _vector: Vector, _chip: &mut Context) {}
}
