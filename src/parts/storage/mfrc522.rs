//! An RFID reader module, and the cards that can be held to it.

use fastrand::Rng;
use mokxi_circuit::{Context, Device, Drive, Level, PinId, Spi, SpiPins, Time};

use super::mfrc522_chip::Chip;
use super::mifare::{Card, Kind};
use crate::drawing::{Canvas, Colour, MM, Side};
use crate::{Attribute, Control, PartType, Pin, Probe, Values};

pub static PART: PartType = PartType {
    title: "MFRC522 RFID reader",
    description: "A reader on SPI, with six cards. 0 to 3 are MIFARE Classic 1K: blue (`01:02:03:04`), green \
        (`11:22:33:44`), yellow (`55:66:77:88`) and red (`AA:BB:CC:DD`). 4 is an Ultralight tag \
        (`04:11:22:33:44:55:66`), and 5 a MIFARE Mini key fob (`C0:FF:EE:99`). Each starts blank, with keys of `FF`, \
        and keeps what is written to it until the test ends. Keys, access bits, value blocks, the timer and `IRQ` \
        work. As on hardware, a halted card is not found again until it has been taken away, and none is found \
        after authenticating until `MFCrypto1On` is cleared. A readable key B works as key A does. The cipher, the \
        time that a card takes to write, collisions and rates other than 106 kBd are not modelled.",
    type_names: &["board-mfrc522", "wokwi-mfrc522", "mfrc522", "rc522"],
    pins: &[
        Pin::new(&["SDA", "SS", "CS"]),
        Pin::new(&["SCK"]),
        Pin::new(&["MOSI"]),
        Pin::new(&["MISO"]),
        Pin::new(&["IRQ"]),
        Pin::ground(&["GND"]),
        Pin::new(&["RST"]),
        Pin::supply(&["3.3V", "VCC", "3V3"]),
    ],
    attributes: &[Attribute::new(
        &["uid"],
        Values::Text,
        "",
        "replaces card 0's, if it is 4 bytes as in `DE:AD:BE:EF`, or 7, which make it an Ultralight",
    )
    .formed(|text| parse_uid(text).is_some_and(|uid| [4, 7].contains(&uid.len())))],
    controls: &[
        Control::new(&["card"], Values::whole(0..=5), "which card is in the hand; 0 at the start"),
        Control::new(&["tagPresent", "present"], Values::Flag, "holds that card to the reader"),
    ],
    probes: &[
        Probe::new("selections", Values::number(0.0..=f64::INFINITY, ""), "how often a card has been selected"),
        Probe::new("antenna", Values::Flag, "whether the field is on"),
    ],
    build: |part| {
        let [cs, sck, mosi, miso, irq, reset] = part.pins(["SDA", "SCK", "MOSI", "MISO", "IRQ", "RST"]);
        let mut cards = CARDS.map(|(kind, uid, _)| Card::new(kind, uid));
        match parse_uid(part.text("uid")) {
            Some(uid) if uid.len() == 4 => cards[0] = Card::new(Kind::Classic1K, &uid),
            Some(uid) if uid.len() == 7 => cards[0] = Card::new(Kind::Ultralight, &uid),
            _ => {}
        }
        let reader = Reader {
            chip: Chip::new(Rng::with_seed(part.seed)),
            cards,
            chosen: 0,
            is_present: false,
            irq,
            irq_drive: Drive::Floating,
            reset,
            access: None,
            wake_at: Time::NEVER,
        };
        let device = part.circuit.device(reader, &[reset]);
        let [mosi, miso, cs, reset] = [mosi, miso, cs, reset].map(Some);
        part.circuit.spi::<Reader>(device, SpiPins { sck, mosi, miso, cs, reset, samples_on_rising_edge: true });
        Ok(Some(device))
    },
    draw,
    ..PartType::BLANK
};

const CARDS: [(Kind, &[u8], Colour); 6] = [
    (Kind::Classic1K, &[0x01, 0x02, 0x03, 0x04], Colour::BLUE),
    (Kind::Classic1K, &[0x11, 0x22, 0x33, 0x44], Colour::GREEN),
    (Kind::Classic1K, &[0x55, 0x66, 0x77, 0x88], Colour::hex(0xf2d335)),
    (Kind::Classic1K, &[0xAA, 0xBB, 0xCC, 0xDD], Colour::RED),
    (Kind::Ultralight, &[0x04, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66], Colour::METAL),
    (Kind::Mini, &[0xC0, 0xFF, 0xEE, 0x99], Colour::hex(0xf58a1f)),
];

fn parse_uid(text: &str) -> Option<Vec<u8>> {
    let digits = text.chars().filter(|it| !": -".contains(*it)).map(|it| it.to_digit(16));
    let digits: Vec<_> = digits.collect::<Option<_>>()?;
    digits.chunks(2).map(|pair| Some((pair[0] << 4 | pair.get(1)?) as u8)).collect()
}

fn draw(canvas: &mut Canvas) {
    let (reader, centre) = (canvas.device::<Reader>(), (152.0, 75.5));
    canvas.board(59.5 * MM, 40.0 * MM, Colour::BLUE_BOARD);
    canvas.chip([42.0, 62.0, 27.0, 27.0], "RC522");
    canvas.label((56.0, 136.0), 7.0, "RFID", Colour::SILK);
    let waves = Colour::SILK.with_opacity(if reader.chip.is_field_on() { 1.0 } else { 0.35 });
    canvas.disc(centre, 5.0, waves);
    for radius in [18.0, 32.0, 46.0, 60.0] {
        canvas.arc(centre, radius, (45.0, 135.0), 3.0, waves);
        canvas.arc(centre, radius, (225.0, 315.0), 3.0, waves);
    }
    if reader.is_present {
        canvas.rounded([107.0, 46.0, 90.0, 59.0], 7.0, Colour::WHITE);
        canvas.rounded([109.0, 48.0, 86.0, 55.0], 5.0, CARDS[reader.chosen].2);
        canvas.label(centre, 9.0, &format!("CARD {}", reader.chosen), Colour::PLASTIC);
    }
    canvas.header(Side::Left, (1.63 * MM, 10.86 * MM), &["SDA", "SCK", "MOSI", "MISO", "IRQ", "GND", "RST", "3.3V"]);
}

#[derive(Clone)]
struct Reader {
    chip: Chip,
    cards: [Card; CARDS.len()],
    chosen: usize,
    is_present: bool,
    irq: PinId,
    irq_drive: Drive,
    reset: PinId,
    /// The address byte that this transfer began with.
    access: Option<u8>,
    wake_at: Time,
}

impl Reader {
    fn update_irq(&mut self, circuit: &mut Context) {
        let drive = self.chip.irq_drive();
        if std::mem::replace(&mut self.irq_drive, drive) != drive {
            circuit.drive(self.irq, drive);
        }
        let next = self.chip.next_event();
        if next < self.wake_at {
            self.wake_at = next;
            circuit.wake_after(next - circuit.now);
        }
    }
}

impl Spi for Reader {
    fn select(&mut self, _circuit: &mut Context) -> Option<u8> {
        self.access = None;
        Some(0)
    }

    /// In a read, each byte is the next address. In a write, all go to the first.
    fn receive(&mut self, byte: u8, circuit: &mut Context) -> Option<u8> {
        const READ: u8 = 0x80;
        let register = |address: u8| usize::from(address >> 1 & 0x3F);
        self.chip.catch_up(circuit.now);
        let mut answer = 0;
        match self.access {
            Some(address) if address & READ == 0 => {
                let card = (self.is_present && self.chip.is_field_on()).then(|| &mut self.cards[self.chosen]);
                self.chip.write(register(address), byte, card, circuit.now);
                if !self.chip.is_field_on() {
                    self.cards[self.chosen].leave_field();
                }
            }
            _ if byte & READ != 0 => answer = self.chip.read(register(byte), circuit.now),
            _ => {}
        }
        self.access.get_or_insert(byte);
        self.update_irq(circuit);
        Some(answer)
    }
}

impl Device for Reader {
    fn nets_changed(&mut self, circuit: &mut Context) {
        if circuit.signal(self.reset).level == Level::Low {
            self.chip.reset();
            self.cards[self.chosen].leave_field();
        }
        self.update_irq(circuit);
    }

    fn wake(&mut self, circuit: &mut Context) {
        if self.wake_at <= circuit.now {
            self.wake_at = Time::NEVER;
        }
        self.chip.catch_up(circuit.now);
        self.update_irq(circuit);
    }

    fn set(&mut self, control: &str, value: f64, _circuit: &mut Context) {
        let before = (self.chosen, self.is_present);
        match control {
            "card" => self.chosen = value as usize,
            "tagPresent" => self.is_present = value != 0.0,
            _ => unreachable!(),
        }
        if before != (self.chosen, self.is_present) {
            self.cards[self.chosen].leave_field();
        }
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "selections" => self.cards.iter().map(|card| f64::from(card.times_selected)).sum(),
            "antenna" => f64::from(self.chip.is_field_on()),
            _ => unreachable!(),
        }
    }
}
