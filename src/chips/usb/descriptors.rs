//! What the host needs from a configuration descriptor.

const INTERFACE: u8 = 4;
const ENDPOINT: u8 = 5;
const COMMUNICATIONS_CLASS: u8 = 2;
const ABSTRACT_CONTROL_MODEL: u8 = 2;
const DATA_CLASS: u8 = 0x0a;
const IN: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SerialPort {
    pub control_interface: u8,
    /// Endpoint numbers, named from the host's side.
    pub input: u8,
    pub output: u8,
    pub output_packet_size: usize,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Configuration {
    pub value: u8,
    /// The first, if it has several.
    pub serial: Option<SerialPort>,
    /// The IN endpoints of all else but serial ports' notifications.
    pub other_inputs: Vec<u8>,
}

impl Configuration {
    /// `None` if the descriptors are cut short.
    pub fn parse(mut bytes: &[u8]) -> Option<Configuration> {
        let (value, mut other_inputs) = (*bytes.get(5)?, Vec::new());
        let (mut class, mut control_interface, mut input, mut output) = (0, None, None, None);
        while let Some(&length) = bytes.first() {
            let descriptor;
            (descriptor, bytes) = bytes.split_at_checked(length.into()).filter(|_| length >= 2)?;
            match descriptor[1..] {
                [INTERFACE, number, _, _, its_class, subclass, ..] => {
                    class = its_class;
                    if (class, subclass) == (COMMUNICATIONS_CLASS, ABSTRACT_CONTROL_MODEL) {
                        control_interface.get_or_insert(number);
                    }
                }
                [ENDPOINT, address, _, size, ..] if address & IN == 0 && class == DATA_CLASS && size > 0 => {
                    output.get_or_insert((address, usize::from(size)));
                }
                [ENDPOINT, address, ..] if address & IN == 0 || class == COMMUNICATIONS_CLASS => {}
                [ENDPOINT, address, ..] if class == DATA_CLASS && input.is_none() => input = Some(address & !IN),
                [ENDPOINT, address, ..] => other_inputs.push(address & !IN),
                _ => {}
            }
        }
        let serial = || {
            let (output, output_packet_size) = output?;
            Some(SerialPort { control_interface: control_interface?, input: input?, output, output_packet_size })
        };
        Some(Configuration { value, serial: serial(), other_inputs })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rustfmt::skip]
    const MOUSE_AND_SERIAL: &[u8] = &[
        9, 2, 64, 0, 3, 1, 0, 0x80, 50,
        9, INTERFACE, 0, 0, 1, 3, 1, 2, 0,  7, ENDPOINT, 0x84, 3, 8, 0, 1,
        9, INTERFACE, 1, 0, 1, 2, 2, 0, 0,  7, ENDPOINT, 0x81, 3, 8, 0, 64,
        9, INTERFACE, 2, 0, 2, 10, 0, 0, 0,  7, ENDPOINT, 0x83, 2, 64, 0, 0,  7, ENDPOINT, 0x02, 2, 16, 0, 0,
    ];

    #[test]
    fn the_serial_port_is_found_among_other_interfaces() {
        let serial = Some(SerialPort { control_interface: 1, input: 3, output: 2, output_packet_size: 16 });
        assert_eq!(
            Configuration::parse(MOUSE_AND_SERIAL),
            Some(Configuration { value: 1, serial, other_inputs: vec![4] })
        );
    }

    #[test]
    fn a_wrong_length_is_refused() {
        for length in [0, 1, 200] {
            assert_eq!(Configuration::parse(&[MOUSE_AND_SERIAL, &[length, ENDPOINT]].concat()), None);
        }
    }
}
