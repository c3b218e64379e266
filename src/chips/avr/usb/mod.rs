//! The ATmega32U4's USB device controller, plugged into a host that shows its serial port in the monitor.

mod endpoint;

use std::collections::VecDeque;

use endpoint::Endpoint;
use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::interrupts::Vector;
use super::peripheral::{Context, NEVER, Notice, Peripheral, bit_if};
use crate::ConsolePort;
use crate::usb::{Device, FRAME, Host, Refusal};

const USBE: u8 = 1 << 7;
const FRZCLK: u8 = 1 << 5;
const OTGPADE: u8 = 1 << 4;
const VBUSTE: u8 = 1 << 0;
/// A bit of `USBSTA` that always reads 1.
const ID: u8 = 1 << 1;
const VBUS: u8 = 1 << 0;
const VBUSTI: u8 = 1 << 0;
const DETACH: u8 = 1 << 0;
const SOFI: u8 = 1 << 2;
const EORSTI: u8 = 1 << 3;
const WAKEUPI: u8 = 1 << 4;
const ADDEN: u8 = 1 << 7;
const ENDPOINTS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::upper_case_acronyms)]
pub(super) enum Register {
    UHWCON,
    USBCON,
    USBSTA,
    USBINT,
    UDCON,
    UDINT,
    UDIEN,
    UDADDR,
    UDFNUML,
    UDFNUMH,
    UDMFN,
    UEINTX,
    UENUM,
    UERST,
    UECONX,
    UECFG0X,
    UECFG1X,
    UESTA0X,
    UESTA1X,
    UEIENX,
    UEDATX,
    UEBCLX,
    UEBCHX,
    UEINT,
}

/// What clearing `USBE` resets.
#[derive(Default)]
struct Controller {
    has_clock: bool,
    udcon: u8,
    udint: u8,
    udien: u8,
    udaddr: u8,
    frame_number: u16,
    uenum: u8,
    uerst: u8,
    /// With a spare for the value of `UENUM` that chooses none.
    endpoints: [Endpoint; ENDPOINTS + 1],
}

impl Controller {
    fn detached() -> Controller {
        Controller { udcon: DETACH, ..Controller::default() }
    }

    fn chosen(&mut self) -> &mut Endpoint {
        &mut self.endpoints[usize::from(self.uenum)]
    }

    fn addressed(&mut self, address: u8, endpoint: u8) -> Result<&mut Endpoint, Refusal> {
        let answers = self.has_clock && address == bit_if(self.udaddr & ADDEN != 0, self.udaddr & !ADDEN);
        self.endpoints[..ENDPOINTS].get_mut(usize::from(endpoint)).filter(|_| answers).ok_or(Refusal::Silence)
    }

    fn ueint(&self) -> u8 {
        self.endpoints[..ENDPOINTS].iter().rev().fold(0, |bits, it| bits << 1 | u8::from(it.requests_interrupt()))
    }
}

impl Device for Controller {
    /// Endpoint 0 stays configured.
    fn reset(&mut self) {
        self.udint |= WAKEUPI;
        if self.has_clock {
            (self.udint, self.udaddr) = (self.udint | EORSTI, 0);
            self.endpoints[0].empty();
            self.endpoints[1..].fill_with(Endpoint::default);
        }
    }

    fn start_of_frame(&mut self, number: u16) {
        if self.has_clock {
            (self.udint, self.frame_number) = (self.udint | SOFI, number);
        }
    }

    fn setup(&mut self, address: u8, packet: [u8; 8]) -> Result<(), Refusal> {
        self.addressed(address, 0)?.setup(packet)
    }

    fn read(&mut self, address: u8, endpoint: u8) -> Result<Vec<u8>, Refusal> {
        self.addressed(address, endpoint)?.read()
    }

    fn write(&mut self, address: u8, endpoint: u8, packet: &[u8]) -> Result<(), Refusal> {
        self.addressed(address, endpoint)?.write(packet)
    }
}

pub(super) struct Usb {
    general_vector: Vector,
    endpoint_vector: Vector,
    uhwcon: u8,
    usbcon: u8,
    usbint: u8,
    pll_runs: bool,
    controller: Controller,
    host: Option<Host>,
}

impl Usb {
    pub fn new(general_vector: Vector, endpoint_vector: Vector) -> Usb {
        let (uhwcon, usbint, pll_runs, host) = Default::default();
        Usb {
            general_vector,
            endpoint_vector,
            uhwcon,
            usbcon: FRZCLK,
            usbint,
            pll_runs,
            controller: Controller::detached(),
            host,
        }
    }

    fn write_usbcon(&mut self, value: u8) {
        // The pad finds VBUS there as soon as it is switched on.
        self.usbint |= bit_if(!self.usbcon & value & OTGPADE != 0, VBUSTI);
        self.usbcon = value & (USBE | FRZCLK | OTGPADE | VBUSTE);
        if value & USBE == 0 {
            self.controller = Controller::detached();
        }
    }

    /// Gives the host its turn, and brings the interrupts and the alarm in line.
    fn update(&mut self, chip: &mut Context) {
        self.controller.has_clock = self.pll_runs && self.usbcon & FRZCLK == 0;
        if self.usbcon & (USBE | OTGPADE) != USBE | OTGPADE || self.controller.udcon & DETACH != 0 {
            self.host = None;
        } else if chip.runs {
            self.serve(chip);
        }
        let Controller { udint, udien, .. } = self.controller;
        let interrupts = &mut chip.shared.interrupts;
        interrupts.set_flag(self.general_vector, udint & udien != 0 || self.usbint & self.usbcon & VBUSTI != 0);
        interrupts.set_flag(self.endpoint_vector, self.controller.ueint() != 0);
        chip.set_alarm(self.host.as_ref().map_or(NEVER, |host| chip.cycle_at(host.next_frame())));
    }

    fn serve(&mut self, chip: &mut Context) {
        let (now, console, nothing) = (chip.time(), &mut chip.shared.console, &mut VecDeque::new());
        let host = self.host.get_or_insert_with(|| Host::new(now, &mut self.controller));
        let typed = if console.input_port == ConsolePort::Pinless { &mut console.input } else { nothing };
        let received = host.serve(now, &mut self.controller, typed);
        if console.output == ConsolePort::Pinless {
            received.serial.into_iter().for_each(|byte| chip.print(byte));
        }
        if received.has_dropped {
            chip.shared.unmodelled.insert("USB interfaces other than the serial port, whose data go nowhere".into());
        }
    }
}

impl Peripheral for Usb {
    type Register = Register;

    fn peek(&mut self, register: Register, _chip: &mut Context) -> u8 {
        let it = &mut self.controller;
        match register {
            Register::UHWCON => self.uhwcon,
            Register::USBCON => self.usbcon,
            Register::USBSTA => ID | bit_if(self.usbcon & OTGPADE != 0, VBUS),
            Register::USBINT => self.usbint,
            Register::UDCON => it.udcon,
            Register::UDINT => it.udint,
            Register::UDIEN => it.udien,
            Register::UDADDR => it.udaddr,
            Register::UDFNUML => it.frame_number as u8,
            Register::UDFNUMH => (it.frame_number >> 8) as u8,
            Register::UDMFN => 0,
            Register::UENUM => it.uenum,
            Register::UERST => it.uerst,
            Register::UEINT => it.ueint(),
            Register::UEINTX => it.chosen().ueintx(),
            Register::UECONX => it.chosen().ueconx,
            Register::UECFG0X => it.chosen().uecfg0x,
            Register::UECFG1X => it.chosen().uecfg1x,
            Register::UESTA0X => it.chosen().uesta0x(),
            Register::UESTA1X => it.chosen().uesta1x,
            Register::UEIENX => it.chosen().ueienx,
            Register::UEDATX => it.chosen().next_byte(),
            Register::UEBCLX => it.chosen().byte_count() as u8,
            Register::UEBCHX => (it.chosen().byte_count() >> 8) as u8,
        }
    }

    fn after_read(&mut self, register: Register, _chip: &mut Context) {
        if register == Register::UEDATX {
            self.controller.chosen().take_byte();
        }
    }

    fn forecast(&mut self, register: Register, chip: &mut Context) -> Option<Forecast> {
        (register != Register::UEDATX).then(|| Forecast::steady(self.peek(register, chip).into()))
    }

    fn write(&mut self, register: Register, write: Write, chip: &mut Context) {
        let (it, value) = (&mut self.controller, write.ones);
        match register {
            // Neither changes anything that the host or an interrupt could see.
            Register::UENUM => return it.uenum = value & 0b111,
            Register::UEDATX => return it.chosen().put_byte(value),
            Register::UHWCON => self.uhwcon = value & 1,
            Register::USBCON => self.write_usbcon(value),
            Register::USBINT => self.usbint &= value,
            // The bus is never suspended, so `RMWKUP` has nothing to do.
            Register::UDCON => it.udcon = value & 0b1101,
            Register::UDINT => it.udint &= value,
            Register::UDIEN => it.udien = value & 0x7d,
            Register::UDADDR => it.udaddr = value,
            Register::UERST => {
                it.uerst = value & 0x7f;
                (0..ENDPOINTS)
                    .filter(|number| value >> number & 1 == 1)
                    .for_each(|number| it.endpoints[number].empty());
            }
            Register::UEINTX => it.chosen().write_ueintx(value),
            Register::UECONX => it.chosen().write_ueconx(value),
            Register::UECFG0X => it.chosen().uecfg0x = value & 0xc1,
            Register::UECFG1X => it.chosen().write_uecfg1x(value),
            // Bit 7 enables errors of isochronous endpoints, which the host does not use.
            Register::UEIENX => it.chosen().ueienx = value & 0xdf,
            _ => {}
        }
        self.update(chip);
    }

    fn ignores(&self, register: Register, write: Write) -> bool {
        register == Register::UENUM && write.ones == self.controller.uenum
    }

    fn alarm(&mut self, chip: &mut Context) {
        self.update(chip);
    }

    /// Only firmware clears the flags.
    fn acknowledge(&mut self, _vector: Vector, _chip: &mut Context) {}

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        match notice {
            // The enable bits are the controller's own, so a flag here is a request.
            Notice::Started => [self.general_vector, self.endpoint_vector]
                .into_iter()
                .for_each(|vector| chip.shared.interrupts.enable(vector, true)),
            Notice::Pll(clocks) => self.pll_runs = clocks.drives_usb,
            // Firmware sends what it has gathered once a frame.
            Notice::ClockRateChanged if chip.shared.console.output == ConsolePort::Pinless => {
                chip.shared.console.frame_cycles = chip.shared.clock.cycles_in(FRAME);
            }
            Notice::ClockRateChanged | Notice::ClocksGated | Notice::ConsoleInput => {}
            _ => return,
        }
        self.update(chip);
    }
}
