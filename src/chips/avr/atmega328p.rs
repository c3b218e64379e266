//! The ATmega328P, with the fuses of Arduino's boards.

use mokxi_cpu::avr::Variant;

use super::Table;
use super::adc::{self, Adc, BANDGAP_VOLTS, Input, Reference};
use super::comparator::{self, Comparator};
use super::eeprom::{self, Eeprom};
use super::external_interrupts::{self, ExternalInterrupts, PinChangeRegister, PinChanges};
use super::interrupts::Vector;
use super::layout::Layout;
use super::ports::Pin;
use super::spi::{self, Spi};
use super::spm::SpmControl;
use super::system::{self, ClockSource, System};
use super::timer::{self, Timer};
use super::twi::{self, Twi};
use super::usart::{self, Usart};
use super::watchdog::Watchdog;

pub static ATMEGA328P: Table = UNO;
/// The Nano's and the Pro Mini's fuses leave more room for a bootloader.
pub static ATMEGA328P_2K_BOOT: Table = Table { boot_start: 0x7800, fuses_and_lock: [0xff, 0xcf, 0xfd, 0xda], ..UNO };

const UNO: Table = Table {
    name: "ATmega328P",
    variant: Variant::Mega,
    flash_bytes: 32 * 1024,
    page_bytes: 128,
    boot_start: 0x7e00,
    nrww_start: 0x7000,
    sram: 0x100..0x900,
    eeprom_bytes: 1024,
    signature: [0x1e, 0x95, 0x0f],
    fuses_and_lock: [0xff, 0xcf, 0xfd, 0xde],
    vector_count: 26,
    vector_words: 2,
    start_up_cycles: 16 * 1024,
    memory_vectors: EE_READY.mask() | SPM_READY.mask(),
    // The fuses give PB6 and PB7 to the crystal, and PC6 to the reset input.
    ports: &[(0x23, 0x3f), (0x26, 0x3f), (0x29, 0xff)],
    #[rustfmt::skip]
    pin_names: &[
        "PB0", "PB1", "PB2", "PB3", "PB4", "PB5", "PB6", "PB7",
        "PC0", "PC1", "PC2", "PC3", "PC4", "PC5", "PC6", "PC7",
        "PD0", "PD1", "PD2", "PD3", "PD4", "PD5", "PD6", "PD7",
        "AREF", "RESET", "ADC6", "ADC7",
    ],
    serial_pins: &[[PD[1].0, PD[0].0]],
    modulated_pin: None,
    place_peripherals: |layout| {
        place_system(layout);
        place_timers(layout);
        place_serial(layout);
        place_analog(layout);
    },
};

const PB: [Pin; 8] = Pin::of_port(0);
const PC: [Pin; 8] = Pin::of_port(1);
const PD: [Pin; 8] = Pin::of_port(2);
const AREF: Pin = Pin(24);
const RESET: Pin = Pin(25);
const ADC_PINS: [Pin; 8] = [PC[0], PC[1], PC[2], PC[3], PC[4], PC[5], Pin(26), Pin(27)];
const SENSOR_VOLTS: f32 = 0.314;

const PRADC: u16 = 1 << 0;
const PRUSART0: u16 = 1 << 1;
const PRSPI: u16 = 1 << 2;
const PRTIM1: u16 = 1 << 3;
const PRTIM0: u16 = 1 << 5;
const PRTIM2: u16 = 1 << 6;
const PRTWI: u16 = 1 << 7;

const INT0: Vector = Vector(1);
const PCINT0: Vector = Vector(3);
const WDT: Vector = Vector(6);
const TIMER2_COMPA: Vector = Vector(7);
const TIMER2_COMPB: Vector = Vector(8);
const TIMER2_OVF: Vector = Vector(9);
const TIMER1_CAPT: Vector = Vector(10);
const TIMER1_COMPA: Vector = Vector(11);
const TIMER1_COMPB: Vector = Vector(12);
const TIMER1_OVF: Vector = Vector(13);
const TIMER0_COMPA: Vector = Vector(14);
const TIMER0_COMPB: Vector = Vector(15);
const TIMER0_OVF: Vector = Vector(16);
const SPI_STC: Vector = Vector(17);
const USART_RX: Vector = Vector(18);
const ADC: Vector = Vector(21);
const EE_READY: Vector = Vector(22);
const ANALOG_COMP: Vector = Vector(23);
const TWI: Vector = Vector(24);
const SPM_READY: Vector = Vector(25);

#[rustfmt::skip]
fn place_system(layout: &mut Layout) {
    use {ClockSource::Always, PinChangeRegister::*, eeprom::Register::*, external_interrupts::Register::*, system::Register::*};
    layout.place(System::new(RESET, 0xef), Always, [], &[
        (0x3e, GPIOR(0)), (0x4a, GPIOR(1)), (0x4b, GPIOR(2)), (0x43, GTCCR), (0x53, SMCR), (0x54, MCUSR), (0x55, MCUCR),
        (0x61, CLKPR), (0x64, PRR(0)), (0x66, OSCCAL),
    ]);
    layout.place(ExternalInterrupts::new([(0, PD[2]), (1, PD[3])], INT0, 0), Always, INT0.and_next(1), &[
        (0x3c, EIFR), (0x3d, EIMSK), (0x69, EICR(0)),
    ]);
    layout.place(PinChanges::new(const { &[&PB, PC.split_at(7).0, &PD] }, PCINT0), Always, PCINT0.and_next(2), &[
        (0x3b, PCIFR), (0x68, PCICR), (0x6b, PCMSK(0)), (0x6c, PCMSK(1)), (0x6d, PCMSK(2)),
    ]);
    layout.place(Watchdog::new(WDT), Always, [WDT.0], &[(0x60, ())]);
    layout.place(Eeprom::new(EE_READY), Always, [EE_READY.0], &[
        (0x3f, EECR), (0x40, EEDR), (0x41, EEARL), (0x42, EEARH),
    ]);
    layout.place(SpmControl::new(SPM_READY), Always, [SPM_READY.0], &[(0x57, ())]);
}

#[rustfmt::skip]
fn place_timers(layout: &mut Layout) {
    use timer::Register::*;
    let timer0 = timer::Wiring {
        clock_pin: Some(PD[4]),
        ..timer::Wiring::new(&[(0, TIMER0_OVF), (1, TIMER0_COMPA), (2, TIMER0_COMPB)], [PD[6], PD[5]])
    };
    let timer1 = timer::Wiring {
        clock_pin: Some(PD[5]),
        capture_pin: Some(PB[0]),
        captures_comparator: true,
        ..timer::Wiring::new(&[(0, TIMER1_OVF), (1, TIMER1_COMPA), (2, TIMER1_COMPB), (5, TIMER1_CAPT)], [PB[1], PB[2]])
    };
    let timer2 = timer::Wiring::timer2(&[(0, TIMER2_OVF), (1, TIMER2_COMPA), (2, TIMER2_COMPB)], [PB[3], PD[3]]);
    layout.place(Timer::new(timer0), ClockSource::Io(PRTIM0), TIMER0_COMPA.and_next(2), &[
        (0x35, TIFR), (0x44, TCCRA), (0x45, TCCRB), (0x46, TCNTL), (0x47, OCRL(0)), (0x48, OCRL(1)), (0x6e, TIMSK),
    ]);
    layout.place(Timer::new(timer1), ClockSource::Io(PRTIM1), TIMER1_CAPT.and_next(3), &[
        (0x36, TIFR), (0x6f, TIMSK), (0x80, TCCRA), (0x81, TCCRB), (0x82, TCCRC), (0x84, TCNTL), (0x85, TCNTH),
        (0x86, ICRL), (0x87, ICRH), (0x88, OCRL(0)), (0x89, OCRH(0)), (0x8a, OCRL(1)), (0x8b, OCRH(1)),
    ]);
    layout.place(Timer::new(timer2), ClockSource::Asynchronous(PRTIM2), TIMER2_COMPA.and_next(2), &[
        (0x37, TIFR), (0x70, TIMSK), (0xb0, TCCRA), (0xb1, TCCRB), (0xb2, TCNTL), (0xb3, OCRL(0)), (0xb4, OCRL(1)),
        (0xb6, ASSR),
    ]);
}

#[rustfmt::skip]
fn place_serial(layout: &mut Layout) {
    use {spi::Register::*, twi::Register::*};
    let usart = usart::Wiring { rxd: PD[0], txd: PD[1], xck: PD[4], first_vector: USART_RX, hides_frames: true };
    layout.place(Usart::new(usart), ClockSource::Io(PRUSART0), USART_RX.and_next(2), &usart::registers(0xc0));
    let spi = spi::Wiring { ss: PB[2], mosi: PB[3], miso: PB[4], sck: PB[5], vector: SPI_STC };
    layout.place(Spi::new(spi), ClockSource::Io(PRSPI), [SPI_STC.0], &[
        (0x4c, SPCR), (0x4d, SPSR), (0x4e, SPDR),
    ]);
    let twi = twi::Wiring { sda: PC[4], scl: PC[5], vector: TWI, power_reduction: PRTWI };
    layout.place(Twi::new(twi), ClockSource::Io(PRTWI), [TWI.0], &[
        (0xb8, TWBR), (0xb9, TWSR), (0xba, TWAR), (0xbb, TWDR), (0xbc, TWCR), (0xbd, TWAMR),
    ]);
}

#[rustfmt::skip]
fn place_analog(layout: &mut Layout) {
    use {adc::Register::*, comparator::Register::*};
    let adc = adc::Wiring {
        input: |admux, _| match admux & 0b1111 {
            channel @ 0..8 => Input::Pin(ADC_PINS[usize::from(channel)]),
            8 => Input::Volts(SENSOR_VOLTS),
            14 => Input::Volts(BANDGAP_VOLTS),
            _ => Input::Volts(0.0),
        },
        comparator_input: |admux, _| Some(ADC_PINS[usize::from(admux & 0b111)]),
        reference: |admux| match admux >> 6 {
            0 => Reference::Aref(AREF),
            3 => Reference::Volts(BANDGAP_VOLTS),
            _ => Reference::Supply,
        },
        admux_bits: 0xef,
        adcsrb_bits: 0x47,
        adts_bits: 0b111,
        didr_pins: const { &[PC.split_at(6).0] },
        vector: ADC,
        triggers: &[ANALOG_COMP, INT0, TIMER0_COMPA, TIMER0_OVF, TIMER1_COMPB, TIMER1_OVF, TIMER1_CAPT],
    };
    layout.place(Adc::new(adc), ClockSource::Adc(PRADC), [ADC.0], &[
        (0x78, ADCL), (0x79, ADCH), (0x7a, ADCSRA), (0x7b, ADCSRB), (0x7c, ADMUX), (0x7e, DIDR(0)),
    ]);
    layout.place(Comparator::new(&[PD[6], PD[7]], ANALOG_COMP), ClockSource::Always, [ANALOG_COMP.0], &[
        (0x50, ACSR), (0x7f, DIDR1),
    ]);
}
