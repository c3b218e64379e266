//! The serial monitor on pins that have no hardware port: 8N1 at 115200 baud, as Wokwi's is.

use std::collections::VecDeque;

use mokxi_circuit::{Builder, Context, Device, DeviceId, Drive, Level, PinId, Time};

const BIT: Time = Time(Time::SECOND.0 / 115_200);
const FRAME_BITS: u32 = 10;
pub const FRAME: Time = Time(BIT.0 * FRAME_BITS as u64);

/// Prints what arrives on `pin`.
pub fn add_receiver(circuit: &mut Builder, pin: PinId) {
    circuit.device(Receiver { pin, was_high: false, frame: 0, sampled: None }, &[pin]);
}

/// Returns a device that sends on `pin` each byte that its control is set to.
pub fn add_transmitter(circuit: &mut Builder, pin: PinId) -> DeviceId {
    circuit.drive(pin, Drive::High);
    circuit.device(Transmitter { pin, bytes: VecDeque::new(), sent: 0, is_busy: false }, &[])
}

#[derive(Clone)]
struct Receiver {
    pin: PinId,
    was_high: bool,
    frame: u16,
    /// How many bits of a frame have been sampled.
    sampled: Option<u32>,
}

impl Device for Receiver {
    fn nets_changed(&mut self, circuit: &mut Context) {
        let is_high = circuit.signal(self.pin).level == Level::High;
        if std::mem::replace(&mut self.was_high, is_high) && !is_high && self.sampled.is_none() {
            (self.frame, self.sampled) = (0, Some(0));
            circuit.wake_after(Time(BIT.0 / 2));
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        let Some(bit) = self.sampled.take() else { return };
        self.frame |= u16::from(self.was_high) << bit;
        if bit == FRAME_BITS - 1 {
            circuit.print((self.frame >> 1) as u8);
        } else if self.frame & 1 == 0 {
            self.sampled = Some(bit + 1);
            circuit.wake_after(BIT);
        }
    }
}

#[derive(Clone)]
struct Transmitter {
    pin: PinId,
    bytes: VecDeque<u8>,
    /// How many bits of the first byte's frame have been sent.
    sent: u32,
    is_busy: bool,
}

impl Device for Transmitter {
    fn set(&mut self, _control: &str, byte: f64, circuit: &mut Context) {
        self.bytes.push_back(byte as u8);
        if !self.is_busy {
            self.wake(circuit);
        }
    }

    fn wake(&mut self, circuit: &mut Context) {
        self.is_busy = !self.bytes.is_empty();
        let Some(&byte) = self.bytes.front() else { return };
        let frame = 1 << (FRAME_BITS - 1) | u16::from(byte) << 1;
        circuit.drive(self.pin, if frame >> self.sent & 1 == 1 { Drive::High } else { Drive::Low });
        self.sent = (self.sent + 1) % FRAME_BITS;
        if self.sent == 0 {
            self.bytes.pop_front();
        }
        circuit.wake_after(BIT);
    }
}
