//! Displays must take any bytes without a panic, and keep their size.

use std::collections::BTreeMap;

use fastrand::Rng;
use mokxi_circuit::{Builder, Circuit, PinId, Time};

use super::{ili9341, lcd, max7219, nokia_5110, seven_segment, sh1107, square_tft, ssd1306, tm1637};
use crate::{Attributes, PartType};

fn shift_out(circuit: &mut Circuit, [clock, data]: [PinId; 2], bits: u16, count: u32) {
    for bit in (0..count).rev() {
        circuit.drive(clock, false.into());
        circuit.drive(data, (bits >> bit & 1 == 1).into());
        circuit.drive(clock, true.into());
    }
    circuit.drive(clock, false.into());
}

/// `pins` are the clock, the data and, on SPI, `DC`.
fn survives(part: &PartType, pins: &[&str]) {
    let mut builder = Builder::new(5.0);
    let placed = part.place(&mut builder, &Attributes::read(part.attributes, &BTreeMap::new()).unwrap(), 0).unwrap();
    let find = |name| placed.pins.iter().find(|(names, _)| names.contains(name)).unwrap().1;
    let pins: Vec<_> = pins.iter().map(find).collect();
    let (mut circuit, mut random, bus) = (builder.build(), Rng::with_seed(1), [pins[0], pins[1]]);
    let screen = |circuit: &Circuit| part.screen.unwrap()(circuit, placed.device.unwrap());
    let (blank, mut has_shown) = (screen(&circuit), false);
    for _ in 0..20 {
        for _ in 0..500 {
            let is_data = random.bool();
            // Small parameters keep addresses on the glass.
            let largest = if is_data && random.bool() { 1 } else { 255 };
            let bytes: Vec<_> = (0..random.usize(1..8)).map(|_| random.u16(..=largest)).collect();
            if let Some(&dc) = pins.get(2) {
                circuit.drive(dc, is_data.into());
                bytes.iter().for_each(|&byte| shift_out(&mut circuit, bus, byte, 8));
            } else {
                for (pin, level) in [(1, true), (0, true), (1, false)] {
                    circuit.drive(bus[pin], level.into());
                }
                let header = [0x3c << 1, u16::from(is_data) << 6];
                header.iter().chain(&bytes).for_each(|&byte| shift_out(&mut circuit, bus, byte << 1, 9));
            }
        }
        circuit.advance(circuit.now() + Time::from_millis(random.u64(..10_000)));
        let shown = screen(&circuit);
        assert_eq!(shown.pixels.len(), blank.pixels.len(), "{}", part.title);
        has_shown |= shown != blank;
    }
    assert!(has_shown, "{}: the bytes never reached it", part.title);
}

#[test]
fn random_commands_and_data_are_survived() {
    survives(&ili9341::PART, &["SCK", "MOSI", "DC"]);
    survives(&square_tft::IL9163, &["SCL", "SDA", "DC"]);
    survives(&nokia_5110::PART, &["CLK", "DIN", "DC"]);
    survives(&ssd1306::PART, &["SCL", "SDA"]);
    survives(&sh1107::PART, &["SCL", "SDA"]);
}

#[test]
fn noise_on_the_pins_is_survived_at_wokwis_sizes() {
    for (part, size) in [
        (&lcd::LCD1602, (213, 44)),
        (&lcd::LCD2004, (266, 87)),
        (&max7219::PART, (64, 64)),
        (&seven_segment::PART, (48, 64)),
        (&tm1637::PART, (192, 64)),
    ] {
        let (mut builder, attributes) = (Builder::new(5.0), Attributes::read(part.attributes, &BTreeMap::new()));
        let placed = part.place(&mut builder, &attributes.unwrap(), 0).unwrap();
        let pins: Vec<_> = placed.pins.iter().map(|&(names, pin)| (names[0], pin)).collect();
        let (mut circuit, mut random) = (builder.build(), Rng::with_seed(1));
        let screen = |circuit: &Circuit| part.screen.unwrap()(circuit, placed.device.unwrap());
        let (blank, mut has_shown) = (screen(&circuit), false);
        for _ in 0..20 {
            for _ in 0..20_000 {
                let (name, pin) = pins[random.usize(..pins.len())];
                // A TM1637 takes a change of its data during a clock pulse for a start or a stop.
                let is_mid_pulse = name == "DIO" && circuit.signal(pins[0].1).volts > 0.0;
                if !is_mid_pulse || random.u8(..) < 16 {
                    circuit.drive(pin, random.bool().into());
                }
            }
            circuit.advance(circuit.now() + Time::from_millis(random.u64(..100)));
            let shown = screen(&circuit);
            assert_eq!((shown.width, shown.height), size, "{}", part.title);
            has_shown |= shown.text != blank.text || shown.text.is_none() && shown != blank;
        }
        assert!(has_shown, "{}: the noise never reached it", part.title);
    }
}
