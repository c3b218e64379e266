//! The ATtiny85 on its internal oscillator, with self-programming enabled.
//!
//! PB5 is an I/O pin, as Wokwi's diagrams use it, and the reset input is a pin of its own.

use mokxi_cpu::avr::Variant;

use super::Table;
use super::adc::{self, Adc, BANDGAP_VOLTS, Input, Reference};
use super::comparator::{self, Comparator};
use super::eeprom::{self, Eeprom};
use super::external_interrupts::{self, ExternalInterrupts, PinChangeRegister, PinChanges};
use super::interrupts::Vector;
use super::layout::Layout;
use super::pll::{self, Pll};
use super::ports::Pin;
use super::spm::SpmControl;
use super::system::{self, ClockSource, System};
use super::timer::high_speed::{self, HighSpeedTimer};
use super::timer::tiny_timer1::{self, TinyTimer1};
use super::timer::{self, Timer};
use super::tiny_debug::{self, TinyDebug};
use super::unmodelled::Unmodelled;
use super::usi::{self, Usi};
use super::watchdog::Watchdog;

pub static ATTINY85: Table = Table {
    name: "ATtiny85",
    variant: Variant::Tiny,
    flash_bytes: 8 * 1024,
    page_bytes: 64,
    // `SPM` works from anywhere, and always halts the CPU.
    boot_start: 0,
    nrww_start: 0,
    sram: 0x60..0x260,
    eeprom_bytes: 512,
    signature: [0x1e, 0x93, 0x0b],
    fuses_and_lock: [0xe2, 0xff, 0xfe, 0x5f],
    vector_count: 15,
    vector_words: 1,
    start_up_cycles: 6,
    memory_vectors: EE_RDY.mask(),
    ports: &[(0x36, 0x3f)],
    pin_names: &["PB0", "PB1", "PB2", "PB3", "PB4", "PB5", "PB6", "PB7", "RESET"],
    serial_pins: &[],
    modulated_pin: None,
    place_peripherals: |layout| {
        place_system(layout);
        place_timers(layout);
        place_serial(layout);
        place_analog(layout);
    },
};

const PB: [Pin; 8] = Pin::of_port(0);
const IO_PINS: &[Pin] = PB.split_at(6).0;
const RESET: Pin = Pin(8);
const ADC_PINS: [Pin; 4] = [PB[5], PB[2], PB[4], PB[3]];
/// Within the step that reads 300 against the bandgap.
const SENSOR_VOLTS: f32 = 0.323;

const PRADC: u16 = 1 << 0;
const PRUSI: u16 = 1 << 1;
const PRTIM0: u16 = 1 << 2;
const PRTIM1: u16 = 1 << 3;
const REFS2: u8 = 1 << 4;
const IPR: u8 = 1 << 5;
const BIN: u8 = 1 << 7;

const INT0: Vector = Vector(1);
const PCINT0: Vector = Vector(2);
const TIMER1_COMPA: Vector = Vector(3);
const TIMER1_OVF: Vector = Vector(4);
const TIMER0_OVF: Vector = Vector(5);
const EE_RDY: Vector = Vector(6);
const ANA_COMP: Vector = Vector(7);
const ADC: Vector = Vector(8);
const TIMER1_COMPB: Vector = Vector(9);
const TIMER0_COMPA: Vector = Vector(10);
const TIMER0_COMPB: Vector = Vector(11);
const WDT: Vector = Vector(12);
const USI_START: Vector = Vector(13);
const USI_OVF: Vector = Vector(14);
/// Self-programming has no interrupt, so nothing can enable this one.
const SPM_READY: Vector = Vector(63);

#[rustfmt::skip]
fn place_system(layout: &mut Layout) {
    use {ClockSource::Always, PinChangeRegister::*, eeprom::Register::*, external_interrupts::Register::*, system::Register::*};
    layout.place_with_fields(System::new(RESET, 0x0f), Always, [], &[
        (0x31, GPIOR(0)), (0x32, GPIOR(1)), (0x33, GPIOR(2)), (0x40, PRR(0)), (0x46, CLKPR), (0x51, OSCCAL), (0x54, MCUSR),
    ], &[
        (0x4c, GTCCR, &[(0, 0), (7, 7)]), (0x55, MCUCR, &[(4, 6)]), (0x55, SMCR, &[(0, 5), (1, 3), (2, 4)]),
    ]);
    layout.place_with_fields(ExternalInterrupts::new([(0, PB[2])], INT0, 0), Always, [INT0.0], &[], &[
        (0x55, EICR(0), &[(0, 0), (1, 1)]), (0x5a, EIFR, &[(0, 6)]), (0x5b, EIMSK, &[(0, 6)]),
    ]);
    layout.place_with_fields(PinChanges::new(&[IO_PINS], PCINT0), Always, [PCINT0.0], &[(0x35, PCMSK(0))], &[
        (0x5a, PCIFR, &[(0, 5)]), (0x5b, PCICR, &[(0, 5)]),
    ]);
    layout.place(Watchdog::at_safety_level_1(WDT), Always, [WDT.0], &[(0x41, ())]);
    layout.place(Eeprom::new(EE_RDY), Always, [EE_RDY.0], &[(0x3c, EECR), (0x3d, EEDR), (0x3e, EEARL), (0x3f, EEARH)]);
    layout.place_with_fields(SpmControl::new(SPM_READY), Always, [], &[], &[
        (0x57, (), &[(0, 0), (1, 1), (2, 2), (3, 3), (4, 4), (5, 5)]),
    ]);
    layout.place(Pll::FIXED, Always, [], &[(0x47, pll::Register::PLLCSR)]);
    layout.place(Unmodelled, Always, [], &[(0x42, "debugWIRE")]);
}

#[rustfmt::skip]
fn place_timers(layout: &mut Layout) {
    {
        use timer::Register::*;
        let timer0 = timer::Wiring {
            clock_pin: Some(PB[2]),
            ..timer::Wiring::new(&[(0, TIMER0_OVF), (1, TIMER0_COMPA), (2, TIMER0_COMPB)], [PB[0], PB[1]])
        };
        let (vectors, bits) = ([TIMER0_OVF.0, TIMER0_COMPA.0, TIMER0_COMPB.0], &[(0, 1), (1, 4), (2, 3)]);
        layout.place_with_fields(Timer::new(timer0), ClockSource::Io(PRTIM0), vectors, &[
            (0x48, OCRL(1)), (0x49, OCRL(0)), (0x4a, TCCRA), (0x52, TCNTL), (0x53, TCCRB),
        ], &[(0x58, TIFR, bits), (0x59, TIMSK, bits)]);
    }
    use {high_speed::Register::*, tiny_timer1::Control::*};
    let timer1 = HighSpeedTimer::<TinyTimer1>::new(high_speed::Wiring {
        flags: &[(2, TIMER1_OVF), (6, TIMER1_COMPA), (5, TIMER1_COMPB)],
        pins: &[[PB[1], PB[0]], [PB[4], PB[3]]],
    });
    let (vectors, bits) = ([TIMER1_OVF.0, TIMER1_COMPA.0, TIMER1_COMPB.0], &[(2, 2), (5, 5), (6, 6)]);
    layout.place_with_fields(timer1, ClockSource::Io(PRTIM1), vectors, &[
        (0x43, Control(DTPS1)), (0x44, Control(DT1B)), (0x45, Control(DT1A)), (0x4b, OCR(2)), (0x4d, OCR(0)),
        (0x4e, OCR(1)), (0x4f, TCNT), (0x50, Control(TCCR1)),
    ], &[
        (0x4c, Control(GTCCR), &[(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)]), (0x58, TIFR, bits), (0x59, TIMSK, bits),
    ]);
}

#[rustfmt::skip]
fn place_serial(layout: &mut Layout) {
    use {tiny_debug::Register::*, usi::Register::*};
    let usi = usi::Wiring { di: PB[0], data_out: PB[1], usck: PB[2], start: USI_START, overflow: USI_OVF };
    layout.place(Usi::new(usi), ClockSource::Io(PRUSI), USI_START.and_next(1), &[
        (0x2d, USICR), (0x2e, USISR), (0x2f, USIDR), (0x30, USIBR),
    ]);
    layout.place(TinyDebug::default(), ClockSource::Always, [], &[(0x3a, TDDR), (0x3b, TDCR)]);
}

fn adc_input(admux: u8, adcsrb: u8) -> Input {
    match usize::from(admux & 0x0f) {
        mux @ 0..4 => Input::Pin(ADC_PINS[mux]),
        mux @ 4..12 => {
            let first = if mux < 8 { 2 } else { 0 };
            let (mut pins, gain) = ([ADC_PINS[first], ADC_PINS[first + (mux >> 1 & 1)]], [1, 20][mux % 2]);
            if adcsrb & IPR != 0 {
                pins.reverse();
            }
            if adcsrb & BIN != 0 { Input::Difference(pins, gain) } else { Input::UnipolarDifference(pins, gain) }
        }
        12 => Input::Volts(BANDGAP_VOLTS),
        15 => Input::Volts(SENSOR_VOLTS),
        _ => Input::Volts(0.0),
    }
}

#[rustfmt::skip]
fn place_analog(layout: &mut Layout) {
    use {adc::Register::*, comparator::Register::*};
    let adc = adc::Wiring {
        input: adc_input,
        comparator_input: |admux, _| Some(ADC_PINS[usize::from(admux & 0b11)]),
        reference: |admux| match admux >> 6 {
            0 => Reference::Supply,
            1 => Reference::Aref(PB[0]),
            _ => Reference::Volts(if admux & REFS2 == 0 { BANDGAP_VOLTS } else { 2.56 }),
        },
        admux_bits: 0xff,
        adcsrb_bits: 0xe7,
        adts_bits: 0b111,
        didr_pins: &[IO_PINS],
        vector: ADC,
        triggers: &[ANA_COMP, INT0, TIMER0_COMPA, TIMER0_OVF, TIMER0_COMPB, PCINT0],
    };
    layout.place(Adc::new(adc), ClockSource::Adc(PRADC), [ADC.0], &[
        (0x23, ADCSRB), (0x24, ADCL), (0x25, ADCH), (0x26, ADCSRA), (0x27, ADMUX), (0x34, DIDR(0)),
    ]);
    // It has no `ACIC`.
    layout.place_with_fields(Comparator::new(&[PB[0], PB[1]], ANA_COMP), ClockSource::Always, [ANA_COMP.0], &[], &[
        (0x28, ACSR, &[(0, 0), (1, 1), (3, 3), (4, 4), (5, 5), (6, 6), (7, 7)]),
    ]);
}
