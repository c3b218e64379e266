//! Where a chip's peripherals are: their registers, vectors and clocks.

use mokxi_cpu::Forecast;
use mokxi_cpu::avr::Write;

use super::Table;
use super::interrupts::Vector;
use super::joint::{Field, Wires};
use super::peripheral::{Context, NEVER, Notice, Peripheral};
use super::ports::{self, Pin};
use super::system::ClockSource;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Reserved,
    /// A register or the stack pointer, which the CPU answers for.
    Cpu,
    Port(u8, ports::Register),
    Unit {
        unit: u8,
        register: u8,
    },
    /// An index into [`Layout::joints`].
    Joint(u8),
}

/// A peripheral with its registers numbered, so that the bus can hold any kind.
pub(super) trait Numbered {
    fn read(&mut self, register: u8, chip: &mut Context) -> u8;
    fn write(&mut self, register: u8, write: Write, chip: &mut Context);
    fn forecast(&mut self, register: u8, chip: &mut Context) -> Option<Forecast>;
    fn ignores(&self, register: u8, write: Write) -> bool;
    fn handle(&mut self, event: Event, chip: &mut Context);
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    Alarm,
    Pin(Pin),
    Acknowledge(Vector),
    Notice(Notice),
}

impl<P: Peripheral> Numbered for (P, Vec<P::Register>) {
    fn read(&mut self, register: u8, chip: &mut Context) -> u8 {
        let register = self.1[usize::from(register)];
        let value = self.0.peek(register, chip);
        self.0.after_read(register, chip);
        value
    }

    fn write(&mut self, register: u8, write: Write, chip: &mut Context) {
        self.0.write(self.1[usize::from(register)], write, chip);
    }

    fn forecast(&mut self, register: u8, chip: &mut Context) -> Option<Forecast> {
        self.0.forecast(self.1[usize::from(register)], chip)
    }

    fn ignores(&self, register: u8, write: Write) -> bool {
        self.0.ignores(self.1[usize::from(register)], write)
    }

    fn handle(&mut self, event: Event, chip: &mut Context) {
        match event {
            Event::Alarm => self.0.alarm(chip),
            Event::Pin(pin) => self.0.pin_changed(pin, chip),
            Event::Acknowledge(vector) => self.0.acknowledge(vector, chip),
            Event::Notice(notice) => self.0.notice(notice, chip),
        }
    }
}

/// A peripheral with its own clock, which lags the system's by the cycles for which it has been stopped.
pub(super) struct Unit {
    pub peripheral: Box<dyn Numbered>,
    pub source: ClockSource,
    pub lag: u64,
    /// On its own clock.
    pub stopped_at: Option<u64>,
    pub alarm: u64,
}

impl Unit {
    #[inline]
    pub fn due(&self) -> u64 {
        if self.stopped_at.is_some() { NEVER } else { self.alarm.saturating_add(self.lag) }
    }
}

pub(super) struct Layout {
    pub targets: Vec<Target>,
    pub units: Vec<Unit>,
    pub joints: Vec<Vec<Field>>,
    pub vector_owners: [u8; 64],
}

impl Layout {
    pub fn new(table: &Table) -> Layout {
        let mut targets = vec![Target::Reserved; table.sram.start as usize];
        targets[..0x20].fill(Target::Cpu);
        targets[0x5d..=0x5f].fill(Target::Cpu);
        for (port, &(address, _)) in table.ports.iter().enumerate() {
            let registers = [ports::Register::PIN, ports::Register::DDR, ports::Register::PORT];
            targets[address.into()..][..3].copy_from_slice(&registers.map(|it| Target::Port(port as u8, it)));
        }
        let mut layout = Layout { targets, units: Vec::new(), joints: Vec::new(), vector_owners: [0; 64] };
        (table.place_peripherals)(&mut layout);
        layout
    }

    pub fn place<P: Peripheral>(
        &mut self,
        peripheral: P,
        source: ClockSource,
        vectors: impl IntoIterator<Item = u8>,
        registers: &[(u16, P::Register)],
    ) {
        self.place_with_fields(peripheral, source, vectors, registers, &[]);
    }

    /// For a peripheral that has some of its registers' bits, `fields`, among those of others.
    pub fn place_with_fields<P: Peripheral>(
        &mut self,
        peripheral: P,
        source: ClockSource,
        vectors: impl IntoIterator<Item = u8>,
        registers: &[(u16, P::Register)],
        fields: &[(u16, P::Register, Wires)],
    ) {
        let unit = self.units.len() as u8;
        for (register, &(address, _)) in registers.iter().enumerate() {
            self.targets[usize::from(address)] = Target::Unit { unit, register: register as u8 };
        }
        for (&(address, _, wires), register) in fields.iter().zip(registers.len() as u8..) {
            let (target, field) = (&mut self.targets[usize::from(address)], Field { unit, register, wires });
            if let Target::Joint(joint) = *target {
                self.joints[usize::from(joint)].push(field);
            } else {
                *target = Target::Joint(self.joints.len() as u8);
                self.joints.push(vec![field]);
            }
        }
        vectors.into_iter().for_each(|vector| self.vector_owners[usize::from(vector)] = unit);
        let numbered = registers.iter().map(|it| it.1).chain(fields.iter().map(|it| it.1));
        let peripheral = Box::new((peripheral, numbered.collect()));
        self.units.push(Unit { peripheral, source, lag: 0, stopped_at: None, alarm: NEVER });
    }
}
