//! A colour display controller with the MIPI command set, on four-wire SPI.

use mokxi_circuit::{Context, Device, Level, PinId, Spi, Time};

use super::graphic::{BLACK, count_lit};
use crate::{Rgba, Screen};

const NOP: u8 = 0x00;
const SWRESET: u8 = 0x01;
const RDDPM: u8 = 0x0a;
const RDDMADCTL: u8 = 0x0b;
const RDDCOLMOD: u8 = 0x0c;
const RDDIM: u8 = 0x0d;
const RDDSDR: u8 = 0x0f;
const SLPIN: u8 = 0x10;
const SLPOUT: u8 = 0x11;
const NORON: u8 = 0x13;
const INVOFF: u8 = 0x20;
const INVON: u8 = 0x21;
const DISPOFF: u8 = 0x28;
const DISPON: u8 = 0x29;
const CASET: u8 = 0x2a;
const PASET: u8 = 0x2b;
const RAMWR: u8 = 0x2c;
const RAMRD: u8 = 0x2e;
const VSCRDEF: u8 = 0x33;
const MADCTL: u8 = 0x36;
const VSCRSADD: u8 = 0x37;
const IDMOFF: u8 = 0x38;
const IDMON: u8 = 0x39;
const COLMOD: u8 = 0x3a;
const RAMWRC: u8 = 0x3c;
const RAMRDC: u8 = 0x3e;
const RDID4: u8 = 0xd3;
/// Chooses the parameter that the next read begins with. Libraries rely on it, though the datasheet omits it.
const READ_INDEX: u8 = 0xd9;

const MY: u8 = 0x80;
const MX: u8 = 0x40;
const MV: u8 = 0x20;
const BGR: u8 = 0x08;

/// A controller's memory, and how the glass is wired to it.
#[derive(Clone, Copy)]
pub struct Panel {
    pub columns: usize,
    pub memory_rows: usize,
    /// The first rows of the memory, which the glass shows.
    pub rows: usize,
    pub is_bgr: bool,
    pub flips_x: bool,
    pub flips_y: bool,
    pub swaps_axes: bool,
    /// Whether a channel's top bits repeat in its low bits, so that white is `#ffffff`.
    pub fills_low_bits: bool,
    pub obeys_inversion: bool,
}

/// An address counter, and the window that it runs through.
#[derive(Clone, Copy)]
struct Axis {
    first: u16,
    last: u16,
    at: u16,
}

impl Axis {
    fn whole(length: usize) -> Axis {
        Axis { first: 0, last: length as u16 - 1, at: 0 }
    }

    /// Returns whether it wrapped.
    #[inline]
    fn advance(&mut self) -> bool {
        let wraps = self.at >= self.last;
        self.at = if wraps { self.first } else { self.at + 1 };
        wraps
    }
}

/// All that a reset restores.
#[derive(Clone)]
struct Registers {
    column: Axis,
    page: Axis,
    madctl: u8,
    colmod: u8,
    is_awake: bool,
    is_on: bool,
    is_inverted: bool,
    is_idle: bool,
    top_fixed_rows: usize,
    scrolling_rows: usize,
    scroll_start: Option<usize>,
}

impl Registers {
    fn new(panel: &Panel) -> Registers {
        Registers {
            column: Axis::whole(panel.columns),
            page: Axis::whole(panel.memory_rows),
            madctl: 0,
            colmod: 0x66,
            is_awake: false,
            is_on: false,
            is_inverted: false,
            is_idle: false,
            top_fixed_rows: 0,
            scrolling_rows: panel.memory_rows,
            scroll_start: None,
        }
    }
}

#[derive(Clone)]
pub struct Tft {
    panel: Panel,
    dc: PinId,
    reset: Option<PinId>,
    registers: Registers,
    /// Empty until it is written, so that a circuit is quick to clone.
    memory: Vec<[u8; 3]>,
    command: u8,
    /// The latest bytes after the command, with the last lowest.
    parameters: u64,
    /// Bytes since the command, or of the present pixel.
    count: u8,
    read_index: u8,
}

impl Tft {
    /// It must listen to `reset`.
    pub fn new(panel: Panel, dc: PinId, reset: Option<PinId>) -> Tft {
        let (memory, parameters, count, read_index) = Default::default();
        Tft { panel, dc, reset, registers: Registers::new(&panel), memory, command: NOP, parameters, count, read_index }
    }

    fn begin(&mut self, command: u8) -> Option<u8> {
        let index = std::mem::take(&mut self.read_index);
        (self.command, self.count) = (command, 0);
        let registers = &mut self.registers;
        match command {
            SWRESET => *registers = Registers::new(&self.panel),
            SLPIN | SLPOUT => registers.is_awake = command == SLPOUT,
            DISPOFF | DISPON => registers.is_on = command == DISPON,
            INVOFF | INVON => registers.is_inverted = command == INVON,
            IDMOFF | IDMON => registers.is_idle = command == IDMON,
            NORON => registers.scroll_start = None,
            RAMWR | RAMRD => (registers.column.at, registers.page.at) = (registers.column.first, registers.page.first),
            RDID4 => self.count = index,
            _ => {}
        }
        if matches!(command, RAMWR | RAMWRC) && self.memory.is_empty() {
            self.memory = vec![[0; 3]; self.panel.columns * self.panel.memory_rows];
        }
        self.reply()
    }

    /// The next byte of the answer to a register's read. A read of memory begins with a dummy byte.
    fn reply(&self) -> Option<u8> {
        let Registers { madctl, colmod, is_awake, is_on, is_inverted, is_idle, .. } = self.registers;
        let flag = |is_set: bool, bits: u8| u8::from(is_set) * bits;
        Some(match self.command {
            RDDPM => flag(is_awake, 0x90) | flag(is_idle, 0x40) | 0x08 | flag(is_on, 0x04),
            RDDMADCTL => madctl,
            RDDCOLMOD => colmod & 0x07,
            RDDIM => flag(self.registers.scroll_start.is_some(), 0x80) | flag(is_inverted, 0x20),
            RDDSDR => flag(is_awake, 0xc0),
            RDID4 => *[0, 0, 0x93, 0x41].get(usize::from(self.count))?,
            RAMRD | RAMRDC => 0,
            _ => return None,
        })
    }

    fn take_parameter(&mut self) {
        let word = |from_end: u32| (self.parameters >> (16 * from_end)) as u16;
        let (registers, byte) = (&mut self.registers, self.parameters as u8);
        match (self.command, self.count) {
            (CASET, 2) => registers.column.first = word(0),
            (CASET, 4) => registers.column.last = word(0),
            (PASET, 2) => registers.page.first = word(0),
            (PASET, 4) => registers.page.last = word(0),
            (MADCTL, 1) => registers.madctl = byte,
            (COLMOD, 1) => registers.colmod = byte,
            (VSCRDEF, 6) => (registers.top_fixed_rows, registers.scrolling_rows) = (word(2).into(), word(1).into()),
            (VSCRSADD, 2) => registers.scroll_start = Some(word(0).into()),
            (READ_INDEX, 1) => self.read_index = byte & 0x0f,
            _ => {}
        }
    }

    /// The column and row of memory that `MADCTL` makes of an address.
    #[inline]
    fn locate(&self, column: usize, page: usize) -> Option<(usize, usize)> {
        let (madctl, panel) = (self.registers.madctl, &self.panel);
        let (x, y) = if madctl & MV == 0 { (column, page) } else { (page, column) };
        (x < panel.columns && y < panel.memory_rows)
            .then(|| (flip(x, panel.columns, madctl & MX != 0), flip(y, panel.memory_rows, madctl & MY != 0)))
    }

    #[inline]
    fn addressed(&mut self) -> Option<&mut [u8; 3]> {
        let (x, y) = self.locate(self.registers.column.at.into(), self.registers.page.at.into())?;
        self.memory.get_mut(y * self.panel.columns + x)
    }

    #[inline]
    fn next_pixel(&mut self) {
        self.count = 0;
        if self.registers.column.advance() {
            self.registers.page.advance();
        }
    }

    #[inline]
    fn write_memory(&mut self) {
        let (bits, fills) = (self.parameters, self.panel.fills_low_bits);
        let channel = |shift: u32, width: u32| {
            let top = ((bits >> shift) as u8) << (8 - width);
            if fills { top | top >> width } else { top }
        };
        let colour = match self.count {
            2 if self.registers.colmod & 0x07 == 5 => [channel(11, 5), channel(5, 6), channel(0, 5)],
            3 => [channel(18, 6), channel(10, 6), channel(2, 6)],
            _ => return,
        };
        if let Some(pixel) = self.addressed() {
            *pixel = colour;
        }
        self.next_pixel();
    }

    fn read_memory(&mut self) -> u8 {
        let channel = usize::from(self.count) - 1;
        let byte = self.addressed().map_or(0, |pixel| pixel[channel]);
        if channel == 2 {
            self.next_pixel();
        }
        byte
    }

    fn is_showing(&self) -> bool {
        self.registers.is_awake && self.registers.is_on
    }

    /// What the glass shows on one of the controller's source lines and gate lines.
    fn shown(&self, x: usize, y: usize) -> Rgba {
        if !self.is_showing() {
            return BLACK;
        }
        let Registers { top_fixed_rows: top, scrolling_rows: height, scroll_start, .. } = self.registers;
        let row = match scroll_start {
            Some(start) if (top..top + height).contains(&y) => top + (y - top + start.saturating_sub(top)) % height,
            _ => y,
        };
        let mut colour = self.memory.get(row * self.panel.columns + x).copied().unwrap_or_default();
        if (self.registers.madctl & BGR != 0) != self.panel.is_bgr {
            colour.reverse();
        }
        if self.registers.is_idle {
            colour = colour.map(|channel| channel / 0x80 * 0xff);
        }
        if self.registers.is_inverted && self.panel.obeys_inversion {
            colour = colour.map(|channel| !channel);
        }
        [colour[0], colour[1], colour[2], 0xff]
    }

    /// The glass, as it is mounted.
    pub fn face(&self) -> Screen {
        let Panel { columns, rows, flips_x, flips_y, swaps_axes, .. } = self.panel;
        let (width, height) = if swaps_axes { (rows, columns) } else { (columns, rows) };
        Screen::from_fn(width, height, |x, y| {
            let (x, y) = if swaps_axes { (y, x) } else { (x, y) };
            self.shown(flip(x, columns, flips_x), flip(y, rows, flips_y))
        })
    }

    /// The glass, turned so that the firmware's first row is at the top. What is mirrored on the glass stays so.
    pub fn upright(&self) -> Screen {
        let Panel { columns, rows, flips_x, flips_y, swaps_axes, .. } = self.panel;
        let madctl = self.registers.madctl;
        let (width, height) = if madctl & MV == 0 { (columns, rows) } else { (rows, columns) };
        let is_mirrored = ((madctl & (MX | MY | MV)).count_ones() % 2 == 1) ^ flips_x ^ flips_y ^ swaps_axes;
        Screen::from_fn(width, height, |x, y| {
            self.locate(flip(x, width, is_mirrored), y).map_or(BLACK, |(x, y)| self.shown(x, y))
        })
    }
}

#[inline]
fn flip(at: usize, length: usize, flips: bool) -> usize {
    if flips { length - 1 - at } else { at }
}

impl Device for Tft {
    fn nets_changed(&mut self, circuit: &mut Context) {
        if self.reset.is_some_and(|pin| circuit.signal(pin).level == Level::Low) {
            self.begin(SWRESET);
        }
    }

    fn read(&self, probe: &str, _now: Time) -> f64 {
        match probe {
            "lit" => count_lit(&self.face()),
            "on" => self.is_showing().into(),
            _ => unreachable!(),
        }
    }
}

impl Spi for Tft {
    #[inline]
    fn receive(&mut self, byte: u8, circuit: &mut Context) -> Option<u8> {
        if !circuit.is_high(self.dc) {
            return self.begin(byte);
        }
        (self.parameters, self.count) = (self.parameters << 8 | u64::from(byte), self.count.saturating_add(1));
        match self.command {
            RAMWR | RAMWRC => {
                self.write_memory();
                None
            }
            RAMRD | RAMRDC => Some(self.read_memory()),
            _ => {
                self.take_parameter();
                self.reply()
            }
        }
    }
}
