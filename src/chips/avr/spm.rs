//! Self-programming: `SPMCSR`, the `SPM` instruction, and the fuses and signature that `LPM` can read.
//!
//! Lock bits cannot be set, and the read-while-write section stays readable while it is being written.

use mokxi_circuit::Time;
use mokxi_cpu::avr::Write;

use super::Table;
use super::interrupts::Vector;
use super::peripheral::{Context, Notice, Peripheral, bit_if};
use super::system::FACTORY_OSCCAL;

const SELFPRGEN: u8 = 1 << 0;
const PGERS: u8 = 1 << 1;
const PGWRT: u8 = 1 << 2;
const BLBSET: u8 = 1 << 3;
const RWWSRE: u8 = 1 << 4;
const SIGRD: u8 = 1 << 5;
const RWWSB: u8 = 1 << 6;
const SPMIE: u8 = 1 << 7;

/// The middle of the datasheet's 3.7 to 4.5 ms.
pub(super) const PAGE_TIME: Time = Time::from_micros(4100);

/// What `SPMCSR` and the instructions share.
#[derive(Default)]
pub(super) struct SelfProgramming {
    /// The low bits of `SPMCSR`, which last for four cycles or until a page is done.
    command: u8,
    is_busy: bool,
    rww_is_busy: bool,
    page_buffer: Vec<(usize, [u8; 2])>,
}

/// A page that `SPM` has changed.
pub(super) struct Programmed {
    pub flash: Box<[u8]>,
    pub halts_cpu: bool,
}

impl SelfProgramming {
    /// Whether an `LPM` now would read a fuse or the signature.
    #[inline]
    pub fn diverts_lpm(&self) -> bool {
        self.command & (BLBSET | SIGRD) != 0
    }

    pub fn sets_lock_bits(&self) -> bool {
        self.command & BLBSET != 0
    }

    pub fn read_diverted(&self, table: &Table, z: u16) -> u8 {
        match usize::from(z) {
            z if self.command & BLBSET != 0 => table.fuses_and_lock[z % 4],
            z @ (0 | 2 | 4) => table.signature[z / 2],
            1 => FACTORY_OSCCAL,
            _ => 0xff,
        }
    }

    /// Carries out an `SPM` in the boot section, with the byte address `z` and the word in `r1:r0`.
    pub fn execute(&mut self, table: &Table, flash: &[u8], z: u32, word: [u8; 2]) -> Option<Programmed> {
        let address = (z as usize % flash.len()) & !1;
        let (page, offset) = (address - address % table.page_bytes, address % table.page_bytes);
        match self.command.checked_sub(SELFPRGEN).filter(|_| !self.is_busy)? {
            operation @ (PGERS | PGWRT) => {
                let mut flash: Box<[u8]> = flash.into();
                if operation == PGERS {
                    flash[page..][..table.page_bytes].fill(0xff);
                } else {
                    for (offset, word) in self.page_buffer.drain(..) {
                        flash[page + offset..].iter_mut().zip(word).for_each(|(byte, new)| *byte &= new);
                    }
                }
                let halts_cpu = page >= table.nrww_start;
                self.is_busy = true;
                self.rww_is_busy |= !halts_cpu;
                return Some(Programmed { flash, halts_cpu });
            }
            0 if self.page_buffer.iter().all(|&(filled, _)| filled != offset) => self.page_buffer.push((offset, word)),
            RWWSRE => (self.page_buffer, self.rww_is_busy) = (Vec::new(), false),
            _ => {}
        }
        self.command = 0;
        None
    }
}

/// Its one register is `SPMCSR`.
pub(super) struct SpmControl {
    ready: Vector,
    page_done_at: Time,
}

impl SpmControl {
    pub fn new(ready: Vector) -> SpmControl {
        SpmControl { ready, page_done_at: Time::ZERO }
    }
}

impl Peripheral for SpmControl {
    type Register = ();

    fn peek(&mut self, (): (), chip: &mut Context) -> u8 {
        let state = &chip.shared.self_programming;
        state.command | bit_if(state.rww_is_busy, RWWSB) | bit_if(chip.shared.interrupts.is_enabled(self.ready), SPMIE)
    }

    fn write(&mut self, (): (), write: Write, chip: &mut Context) {
        let (state, command) = (&mut chip.shared.self_programming, write.ones & !(SPMIE | RWWSB));
        if !state.is_busy && command & SELFPRGEN != 0 && command.count_ones() <= 2 {
            state.command = command;
            // `LPM` must follow within three cycles, and `SPM` within four.
            let cycles = if state.diverts_lpm() { 3 } else { 4 };
            chip.set_alarm(chip.now + cycles);
        }
        chip.shared.interrupts.enable(self.ready, write.ones & SPMIE != 0);
        chip.shared.interrupts.set_flag(self.ready, chip.shared.self_programming.command == 0);
    }

    fn alarm(&mut self, chip: &mut Context) {
        let state = &mut chip.shared.self_programming;
        (state.command, state.is_busy) = (0, false);
        chip.shared.interrupts.set_flag(self.ready, true);
    }

    /// The interrupt lasts for as long as no command is under way.
    fn acknowledge(&mut self, _vector: Vector, _chip: &mut Context) {}

    fn notice(&mut self, notice: Notice, chip: &mut Context) {
        if notice == Notice::PageStarted {
            self.page_done_at = chip.time() + PAGE_TIME;
        }
        if matches!(notice, Notice::PageStarted | Notice::ClockRateChanged) && chip.shared.self_programming.is_busy {
            chip.set_alarm(chip.cycle_at(self.page_done_at));
        }
    }
}
