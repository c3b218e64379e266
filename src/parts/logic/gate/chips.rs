//! The 74HC chips that hold several gates in 14 pins.

use mokxi_circuit::DeviceId;

use super::{Gate, Outputs};
use crate::drawing::Canvas;
use crate::{Assembly, PartType, Pin};

/// In the order of the package, each with its number as an alias.
macro_rules! pins {
    ($a:literal $b:literal $c:literal $d:literal $e:literal $f:literal,
     $g:literal $h:literal $i:literal $j:literal $k:literal $l:literal) => {
        &[
            Pin::new(&[$a, "1"]),
            Pin::new(&[$b, "2"]),
            Pin::new(&[$c, "3"]),
            Pin::new(&[$d, "4"]),
            Pin::new(&[$e, "5"]),
            Pin::new(&[$f, "6"]),
            Pin::ground(&["GND", "7"]),
            Pin::new(&[$g, "8"]),
            Pin::new(&[$h, "9"]),
            Pin::new(&[$i, "10"]),
            Pin::new(&[$j, "11"]),
            Pin::new(&[$k, "12"]),
            Pin::new(&[$l, "13"]),
            Pin::supply(&["VCC", "14"]),
        ]
    };
}

const QUAD: &[Pin] = pins!("1A" "1B" "1Y" "2A" "2B" "2Y", "3Y" "3A" "3B" "4Y" "4A" "4B");
const QUAD_NOR: &[Pin] = pins!("1Y" "1A" "1B" "2Y" "2A" "2B", "3A" "3B" "3Y" "4A" "4B" "4Y");
const HEX: &[Pin] = pins!("1A" "1Y" "2A" "2Y" "3A" "3Y", "4Y" "4A" "5Y" "5A" "6Y" "6A");

macro_rules! chip {
    ($number:literal, $gates:literal, $pins:ident, $count:literal x $inputs:expr, $table:literal) => {
        PartType {
            title: concat!("74HC", $number, " ", $gates),
            description: "Each `Y` is the output for the inputs with its number. The gates have no delay, run without \
                a supply, and take a floating input for low.",
            type_names: &[concat!("74hc", $number)],
            pins: $pins,
            build: |part| Ok(add(part, $count, &$inputs, $table)),
            draw: |canvas| draw(canvas, concat!("74HC", $number), $pins),
            ..PartType::BLANK
        }
    };
}

pub static HC00: PartType = chip!("00", "NAND gates", QUAD, 4 x ["A", "B"], 0b0111);
pub static HC02: PartType = chip!("02", "NOR gates", QUAD_NOR, 4 x ["A", "B"], 0b0001);
pub static HC04: PartType = chip!("04", "inverters", HEX, 6 x ["A"], 0b01);
pub static HC08: PartType = chip!("08", "AND gates", QUAD, 4 x ["A", "B"], 0b1000);
pub static HC32: PartType = chip!("32", "OR gates", QUAD, 4 x ["A", "B"], 0b1110);
pub static HC86: PartType = chip!("86", "XOR gates", QUAD, 4 x ["A", "B"], 0b0110);

/// Each gate is a device, so none stands for the chip.
fn add(part: Assembly, count: u8, inputs: &[&str], table: u8) -> Option<DeviceId> {
    for gate in 1..=count {
        let inputs: Vec<_> = inputs.iter().map(|input| part.pin(&format!("{gate}{input}"))).collect();
        let output = Outputs::new([part.pin(&format!("{gate}Y"))]);
        part.circuit.device(Gate { inputs: inputs.clone(), output, table, is_high: false }, &inputs);
    }
    None
}

fn draw(canvas: &mut Canvas, marking: &str, pins: &[Pin]) {
    canvas.size(67.2, 31.6);
    canvas.dip((4.8, 30.2), 28.8, marking, &pins.iter().map(|pin| pin.names[0]).collect::<Vec<_>>());
}
