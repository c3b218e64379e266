//! What each board looks like. One with no drawing here is a plain module.

use mokxi_parts::drawing::{Canvas, Colour, PITCH, Point, Side};

use crate::BoardType;

const TEAL: Colour = Colour::hex(0x14798a);
/// From one socket to the next on the large boards, as Wokwi has them.
const SOCKET_PITCH: f64 = 9.53;
const POWER: [&str; 7] = ["IOREF", "RESET", "3.3V", "5V", "GND.2", "GND.3", "VIN"];
const LOW_PINS: [&str; 8] = ["7", "6", "5", "4", "3", "2", "1", "0"];

type IsHigh<'a> = &'a dyn Fn(&str) -> bool;

pub fn draw(canvas: &mut Canvas, board: &BoardType, is_high: IsHigh) {
    match board.name {
        "uno" => uno(canvas, is_high, "UNO", ["A5.2", "A4.2"], board.chip()),
        "leonardo" => uno(canvas, is_high, "LEONARDO", ["SCL", "SDA"], board.chip()),
        "mega" => mega(canvas, is_high, board.chip()),
        "nano" => nano(canvas, is_high),
        "pro-mini" => pro_mini(canvas, is_high),
        "attiny85" => attiny85(canvas),
        "franzininho" => franzininho(canvas, is_high),
        _ => canvas.plain_module(),
    }
}

fn uno(canvas: &mut Canvas, is_high: IsHigh, name: &str, [scl, sda]: [&str; 2], chip: &str) {
    large_board(canvas, (274.3, 201.6), name, is_high("13"));
    sockets(canvas, Side::Top, (87.0, 9.0), &[scl, sda, "AREF", "GND.1", "13", "12", "11", "10", "9", "8"]);
    sockets(canvas, Side::Top, (189.0, 9.0), &LOW_PINS);
    sockets(canvas, Side::Bottom, (131.0, 191.5), &POWER);
    sockets(canvas, Side::Bottom, (208.0, 191.5), &["A0", "A1", "A2", "A3", "A4", "A5"]);
    match name {
        "UNO" => canvas.dip((131.0, 152.0), 34.0, chip, &[""; 28]),
        _ => {
            flat_chip(canvas, (190.0, 134.0), 42.0, chip);
            canvas.header(Side::Right, (263.0, 105.0), &["MISO", "SCK", "MOSI"]);
        }
    }
    canvas.hole((263.0, 68.0), 5.0);
}

fn mega(canvas: &mut Canvas, is_high: IsHigh, chip: &str) {
    large_board(canvas, (388.0, 192.0), "MEGA", is_high("13"));
    sockets(canvas, Side::Top, (90.5, 9.0), &["SCL", "SDA", "AREF", "GND.1", "13", "12", "11", "10", "9", "8"]);
    sockets(canvas, Side::Top, (190.3, 9.0), &LOW_PINS);
    sockets(canvas, Side::Top, (270.7, 9.0), &["14", "15", "16", "17", "18", "19", "20", "21"]);
    sockets(canvas, Side::Bottom, (136.0, 184.5), &POWER);
    sockets(canvas, Side::Bottom, (208.5, 184.5), &["A0", "A1", "A2", "A3", "A4", "A5", "A6", "A7"]);
    sockets(canvas, Side::Bottom, (290.5, 184.5), &["A8", "A9", "A10", "A11", "A12", "A13", "A14", "A15"]);
    canvas.rounded([356.2, 3.2, 2.0 * PITCH + 0.4, 18.0 * PITCH], 1.0, Colour::PLASTIC);
    for (row, column) in (0..18_u8).flat_map(|row| [(row, 0), (row, 1)]) {
        let at = (361.0 + 10.0 * f64::from(column), 8.0 + f64::from(row) * PITCH);
        let name = match row {
            0 => format!("5V.{}", 1 + column),
            17 => format!("GND.{}", 4 + column),
            _ => (20 + 2 * row + column).to_string(),
        };
        socket(canvas, &name, at);
        if (1..17).contains(&row) {
            canvas.pin_label(if column == 0 { Side::Right } else { Side::Left }, at, &name);
        }
    }
    flat_chip(canvas, (278.0, 96.0), 54.0, chip);
}

fn nano(canvas: &mut Canvas, is_high: IsHigh) {
    canvas.size(169.7, 67.3);
    canvas.panel([5.3, 0.0, 164.4, 67.3], Colour::BLUE_BOARD);
    canvas.panel([0.0, 21.0, 25.0, 25.0], Colour::METAL);
    let digital = ["12", "11", "10", "9", "8", "7", "6", "5", "4", "3", "2", "GND.2", "RESET.2", "0", "1"];
    let analog = ["13", "3.3V", "AREF", "A0", "A1", "A2", "A3", "A4", "A5", "A6", "A7", "5V", "RESET", "GND.1", "VIN"];
    canvas.header(Side::Top, (19.7, 4.8), &digital);
    canvas.header(Side::Bottom, (19.7, 62.4), &analog);
    for (x, names) in [(163.7, ["RESET.3", "13.2", "12.2"]), (154.1, ["GND.3", "11.2", "5V.2"])] {
        Side::Right.row((x, 24.0), PITCH, &names).into_iter().for_each(|(name, at)| canvas.pad(name, at));
    }
    small_board_middle(canvas, (58.0, 33.6), "NANO", is_high("13"));
}

fn pro_mini(canvas: &mut Canvas, is_high: IsHigh) {
    canvas.board(124.8, 67.3, Colour::BLUE_BOARD);
    canvas.header(
        Side::Top,
        (14.4, 4.8),
        &["RAW", "GND", "RESET", "VCC", "A3", "A2", "A1", "A0", "13", "12", "11", "10"],
    );
    canvas.header(Side::Bottom, (14.4, 62.4), &["1", "0", "RESET", "GND", "2", "3", "4", "5", "6", "7", "8", "9"]);
    canvas.header(Side::Left, (4.8, 24.0), &["", "A4", "A5"]);
    canvas.header(Side::Right, (120.0, 28.8), &["A6", "A7"]);
    small_board_middle(canvas, (60.0, 33.6), "MINI", is_high("13"));
}

fn attiny85(canvas: &mut Canvas) {
    canvas.size(38.4, 33.0);
    canvas.dip((4.8, 31.0), 28.8, "tiny85", &["PB5", "PB3", "PB4", "GND", "PB0", "PB1", "PB2", "VCC"]);
    canvas.pin("RESET", (4.8, 31.0));
}

fn franzininho(canvas: &mut Canvas, is_high: IsHigh) {
    canvas.size(241.9, 113.4);
    canvas.panel([0.0, 35.0, 56.0, 44.0], Colour::METAL);
    canvas.panel([46.0, 0.0, 195.9, 113.4], Colour::GREEN_BOARD);
    sockets(canvas, Side::Right, (218.5, 23.5), &["GND.1", "VCC.1", "PB4", "PB5", "PB3", "PB2", "PB1", "PB0"]);
    sockets(canvas, Side::Top, (133.3, 8.1), &["VIN", "GND.2", "VCC.2"]);
    canvas.dip((130.0, 74.0), 30.0, "tiny85", &[""; 8]);
    canvas.label((130.0, 97.0), 8.0, "FRANZININHO", Colour::SILK);
    indicator(canvas, (88.0, 44.0), "ON", Colour::GREEN, true);
    indicator(canvas, (88.0, 66.0), "L", Colour::AMBER, is_high("PB1"));
}

/// What the Uno and its larger kin have in common.
fn large_board(canvas: &mut Canvas, (width, height): Point, name: &str, is_lit: bool) {
    canvas.size(width, height);
    canvas.panel([15.0, 0.0, width - 15.0, height], TEAL);
    canvas.panel([0.0, 38.0, 58.0, 44.0], Colour::METAL);
    canvas.rounded([8.0, height - 48.0, 52.0, 34.0], 2.0, Colour::PLASTIC);
    canvas.panel([27.0, 7.0, 22.0, 22.0], Colour::METAL.lighter(0.4));
    canvas.knob((38.0, 18.0), 6.5, Colour::RED_BOARD);
    canvas.rounded([70.0, 100.0, 36.0, 14.0], 7.0, Colour::METAL);
    canvas.chip([74.0, 62.0, 19.0, 19.0], "");
    for x in [78.0, 103.0] {
        canvas.knob((x, height - 42.0), 10.5, Colour::METAL);
    }
    canvas.hole((70.0, 10.0), 5.0);
    canvas.hole((72.0, height - 11.0), 5.0);
    canvas.label((180.0, 82.0), if name.len() > 4 { 13.0 } else { 20.0 }, name, Colour::SILK);
    indicator(canvas, (125.0, 44.0), "L", Colour::AMBER, is_lit);
    indicator(canvas, (236.0, 50.0), "ON", Colour::GREEN, true);
}

fn small_board_middle(canvas: &mut Canvas, (x, y): Point, name: &str, is_lit: bool) {
    flat_chip(canvas, (x, y), 22.0, name);
    indicator(canvas, (x + 42.0, y - 5.5), "ON", Colour::GREEN, true);
    indicator(canvas, (x + 42.0, y + 5.5), "L", Colour::AMBER, is_lit);
}

fn indicator(canvas: &mut Canvas, at: Point, name: &str, colour: Colour, is_lit: bool) {
    canvas.light(at, 3.2, colour, f64::from(is_lit));
    canvas.pin_label(Side::Right, at, name);
}

fn flat_chip(canvas: &mut Canvas, (x, y): Point, side: f64, marking: &str) {
    let (half, legs) = (side / 2.0, (side / 3.0) as u8);
    for leg in 1..legs {
        let along = side * f64::from(leg) / f64::from(legs) - half;
        canvas.line(&[(x + along, y - half - 2.0), (x + along, y + half + 2.0)], 1.2, Colour::METAL);
        canvas.line(&[(x - half - 2.0, y + along), (x + half + 2.0, y + along)], 1.2, Colour::METAL);
    }
    canvas.chip([x - half, y - half, side, side], marking);
}

fn sockets(canvas: &mut Canvas, side: Side, first: Point, names: &[&str]) {
    let row = side.row(first, SOCKET_PITCH, names);
    let (_, last) = row[row.len() - 1];
    let strip = [first.0 - PITCH / 2.0, first.1 - PITCH / 2.0, last.0 - first.0 + PITCH, last.1 - first.1 + PITCH];
    canvas.rounded(strip, 1.0, Colour::PLASTIC);
    for (name, at) in row {
        socket(canvas, name, at);
        canvas.pin_label(side, at, name);
    }
}

fn socket(canvas: &mut Canvas, name: &str, (x, y): Point) {
    canvas.rectangle([x - 1.9, y - 1.9, 3.8, 3.8], Colour::METAL.darker(0.45));
    canvas.pin(name, (x, y));
}

#[cfg(test)]
mod tests {
    use mokxi_parts::drawing::{Figure, Shape};

    use crate::{BOARDS, Bench};

    #[test]
    fn every_board_has_a_drawing_of_its_own() {
        for board in BOARDS {
            let bench = Bench::bare(board);
            let drawing = bench.draw_part(&bench.circuit, &bench.diagram.parts[0]);
            let is_title =
                |it: &Figure| matches!(it, Figure::Shape(Shape::Text { text, .. }, _) if text == board.title);
            assert!(!drawing.figures.iter().any(is_title), "{} is a plain module", board.name);
        }
    }
}
