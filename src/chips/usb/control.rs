//! One control transfer on endpoint 0, from its `SETUP` to its status.

use super::{Device, Refusal};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Setup,
    Data,
    Status,
}

pub(super) struct Transfer {
    setup: [u8; 8],
    stage: Stage,
    /// What has been read so far, or what is still to be written.
    data: Vec<u8>,
    to_read: usize,
}

impl Transfer {
    pub fn read(request: [u8; 2], value: u16, length: u16) -> Transfer {
        Transfer {
            setup: setup(request, [value, 0, length]),
            stage: Stage::Setup,
            data: Vec::new(),
            to_read: length.into(),
        }
    }

    pub fn write(request: [u8; 2], value: u16, interface: u8, data: &[u8]) -> Transfer {
        let setup = setup(request, [value, interface.into(), data.len() as u16]);
        Transfer { setup, stage: Stage::Setup, data: data.to_vec(), to_read: 0 }
    }

    /// Goes on to the end, and returns what was read. After a refusal it can be called again.
    pub fn advance(&mut self, device: &mut impl Device, address: u8, packet_size: usize) -> Result<Vec<u8>, Refusal> {
        if self.stage == Stage::Setup {
            device.setup(address, self.setup)?;
            self.stage = Stage::Data;
        }
        if self.to_read == 0 {
            while let Some(packet) = self.data.chunks(packet_size).next() {
                device.write(address, 0, packet)?;
                self.data.drain(..packet.len());
            }
            return device.read(address, 0);
        }
        while self.stage == Stage::Data {
            let packet = device.read(address, 0)?;
            self.data.extend(&packet);
            if packet.len() < packet_size || self.data.len() >= self.to_read {
                self.stage = Stage::Status;
            }
        }
        device.write(address, 0, &[])?;
        Ok(std::mem::take(&mut self.data))
    }
}

/// `words` are `wValue`, `wIndex` and `wLength`.
fn setup([kind, request]: [u8; 2], words: [u16; 3]) -> [u8; 8] {
    let [[a, b], [c, d], [e, f]] = words.map(u16::to_le_bytes);
    [kind, request, a, b, c, d, e, f]
}
