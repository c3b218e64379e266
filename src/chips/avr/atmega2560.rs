//! The ATmega2560, with the fuses of an Arduino Mega.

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
use super::timer::{self, Timer, wide_flags, wide_registers};
use super::twi::{self, Twi};
use super::unmodelled::Unmodelled;
use super::usart::{self, Usart};
use super::watchdog::Watchdog;

pub static ATMEGA2560: Table = Table {
    name: "ATmega2560",
    variant: Variant::LargeMega,
    flash_bytes: 256 * 1024,
    page_bytes: 256,
    boot_start: 0x3_e000,
    nrww_start: 0x3_e000,
    sram: 0x200..0x2200,
    eeprom_bytes: 4096,
    signature: [0x1e, 0x98, 0x01],
    fuses_and_lock: [0xff, 0xcf, 0xfd, 0xd8],
    vector_count: 57,
    vector_words: 2,
    start_up_cycles: 16 * 1024,
    memory_vectors: EE_READY.mask() | SPM_READY.mask(),
    #[rustfmt::skip]
    ports: &[
        (0x20, 0xff), (0x23, 0xff), (0x26, 0xff), (0x29, 0xff), (0x2c, 0xff), (0x2f, 0xff), (0x32, 0x3f),
        (0x100, 0xff), (0x103, 0xff), (0x106, 0xff), (0x109, 0xff),
    ],
    #[rustfmt::skip]
    pin_names: &[
        "PA0", "PA1", "PA2", "PA3", "PA4", "PA5", "PA6", "PA7",
        "PB0", "PB1", "PB2", "PB3", "PB4", "PB5", "PB6", "PB7",
        "PC0", "PC1", "PC2", "PC3", "PC4", "PC5", "PC6", "PC7",
        "PD0", "PD1", "PD2", "PD3", "PD4", "PD5", "PD6", "PD7",
        "PE0", "PE1", "PE2", "PE3", "PE4", "PE5", "PE6", "PE7",
        "PF0", "PF1", "PF2", "PF3", "PF4", "PF5", "PF6", "PF7",
        "PG0", "PG1", "PG2", "PG3", "PG4", "PG5", "PG6", "PG7",
        "PH0", "PH1", "PH2", "PH3", "PH4", "PH5", "PH6", "PH7",
        "PJ0", "PJ1", "PJ2", "PJ3", "PJ4", "PJ5", "PJ6", "PJ7",
        "PK0", "PK1", "PK2", "PK3", "PK4", "PK5", "PK6", "PK7",
        "PL0", "PL1", "PL2", "PL3", "PL4", "PL5", "PL6", "PL7",
        "AREF", "RESET",
    ],
    serial_pins: &[[PE[1].0, PE[0].0], [PD[3].0, PD[2].0], [PH[1].0, PH[0].0], [PJ[1].0, PJ[0].0]],
    modulated_pin: Some(PB[7]),
    place_peripherals: |layout| {
        place_system(layout);
        place_timers(layout);
        place_serial(layout);
        place_analog(layout);
    },
};

const PB: [Pin; 8] = Pin::of_port(1);
const PD: [Pin; 8] = Pin::of_port(3);
const PE: [Pin; 8] = Pin::of_port(4);
const PF: [Pin; 8] = Pin::of_port(5);
const PG: [Pin; 8] = Pin::of_port(6);
const PH: [Pin; 8] = Pin::of_port(7);
const PJ: [Pin; 8] = Pin::of_port(8);
const PK: [Pin; 8] = Pin::of_port(9);
const PL: [Pin; 8] = Pin::of_port(10);
const AREF: Pin = Pin(88);
const RESET: Pin = Pin(89);

const PRADC: u16 = 1 << 0;
const PRUSART0: u16 = 1 << 1;
const PRSPI: u16 = 1 << 2;
const PRTIM1: u16 = 1 << 3;
const PRTIM0: u16 = 1 << 5;
const PRTIM2: u16 = 1 << 6;
const PRTWI: u16 = 1 << 7;
const PRUSART1: u16 = 1 << 8;
const PRUSART2: u16 = 1 << 9;
const PRUSART3: u16 = 1 << 10;
const PRTIM3: u16 = 1 << 11;
const PRTIM4: u16 = 1 << 12;
const PRTIM5: u16 = 1 << 13;
const MUX5: u8 = 1 << 3;

const INT0: Vector = Vector(1);
const PCINT0: Vector = Vector(9);
const WDT: Vector = Vector(12);
const TIMER2_COMPA: Vector = Vector(13);
const TIMER2_COMPB: Vector = Vector(14);
const TIMER2_OVF: Vector = Vector(15);
const TIMER1_CAPT: Vector = Vector(16);
const TIMER1_COMPB: Vector = Vector(18);
const TIMER1_OVF: Vector = Vector(20);
const TIMER0_COMPA: Vector = Vector(21);
const TIMER0_COMPB: Vector = Vector(22);
const TIMER0_OVF: Vector = Vector(23);
const SPI_STC: Vector = Vector(24);
const USART0_RX: Vector = Vector(25);
const ANALOG_COMP: Vector = Vector(28);
const ADC: Vector = Vector(29);
const EE_READY: Vector = Vector(30);
const TIMER3_CAPT: Vector = Vector(31);
const USART1_RX: Vector = Vector(36);
const TWI: Vector = Vector(39);
const SPM_READY: Vector = Vector(40);
const TIMER4_CAPT: Vector = Vector(41);
const TIMER5_CAPT: Vector = Vector(46);
const USART2_RX: Vector = Vector(51);
const USART3_RX: Vector = Vector(54);

#[rustfmt::skip]
fn place_system(layout: &mut Layout) {
    use {ClockSource::Always, PinChangeRegister::*, eeprom::Register::*, external_interrupts::Register::*, system::Register::*};
    layout.place(System::new(RESET, 0x3fef), Always, [], &[
        (0x3e, GPIOR(0)), (0x4a, GPIOR(1)), (0x4b, GPIOR(2)), (0x43, GTCCR), (0x53, SMCR), (0x54, MCUSR), (0x55, MCUCR),
        (0x61, CLKPR), (0x64, PRR(0)), (0x65, PRR(1)), (0x66, OSCCAL),
    ]);
    let pins = [PD[0], PD[1], PD[2], PD[3], PE[4], PE[5], PE[6], PE[7]];
    layout.place(ExternalInterrupts::new((0..).zip(pins), INT0, 0x0f), Always, INT0.and_next(7), &[
        (0x3c, EIFR), (0x3d, EIMSK), (0x69, EICR(0)), (0x6a, EICR(1)),
    ]);
    const GROUPS: &[&[Pin]] = &[&PB, &[PE[0], PJ[0], PJ[1], PJ[2], PJ[3], PJ[4], PJ[5], PJ[6]], &PK];
    layout.place(PinChanges::new(GROUPS, PCINT0), Always, PCINT0.and_next(2), &[
        (0x3b, PCIFR), (0x68, PCICR), (0x6b, PCMSK(0)), (0x6c, PCMSK(1)), (0x6d, PCMSK(2)),
    ]);
    layout.place(Watchdog::new(WDT), Always, [WDT.0], &[(0x60, ())]);
    layout.place(Eeprom::new(EE_READY), Always, [EE_READY.0], &[
        (0x3f, EECR), (0x40, EEDR), (0x41, EEARL), (0x42, EEARH),
    ]);
    layout.place(SpmControl::new(SPM_READY), Always, [SPM_READY.0], &[(0x57, ())]);
    layout.place(Unmodelled, Always, [], &[
        (0x51, "the on-chip debugger"), (0x74, "external memory"), (0x75, "external memory"),
    ]);
}

#[rustfmt::skip]
fn place_timers(layout: &mut Layout) {
    use {ClockSource::*, timer::Register::*};
    let timer0 = timer::Wiring {
        clock_pin: Some(PD[7]),
        ..timer::Wiring::new(&[(0, TIMER0_OVF), (1, TIMER0_COMPA), (2, TIMER0_COMPB)], [PB[7], PG[5]])
    };
    layout.place(Timer::new(timer0), Io(PRTIM0), TIMER0_COMPA.and_next(2), &[
        (0x35, TIFR), (0x44, TCCRA), (0x45, TCCRB), (0x46, TCNTL), (0x47, OCRL(0)), (0x48, OCRL(1)), (0x6e, TIMSK),
    ]);
    let timer2 = timer::Wiring::timer2(&[(0, TIMER2_OVF), (1, TIMER2_COMPA), (2, TIMER2_COMPB)], [PB[4], PH[6]]);
    layout.place(Timer::new(timer2), Asynchronous(PRTIM2), TIMER2_COMPA.and_next(2), &[
        (0x37, TIFR), (0x70, TIMSK), (0xb0, TCCRA), (0xb1, TCCRB), (0xb2, TCNTL), (0xb3, OCRL(0)), (0xb4, OCRL(1)),
        (0xb6, ASSR),
    ]);

    let wide = |flags: &'static [_; 5], outputs, clock, capture| {
        timer::Wiring { clock_pin: Some(clock), capture_pin: Some(capture), ..timer::Wiring::new(flags, outputs) }
    };
    let timer1 = wide(&const { wide_flags(TIMER1_CAPT) }, [PB[5], PB[6], PB[7]], PD[6], PD[4]);
    let timer3 = wide(&const { wide_flags(TIMER3_CAPT) }, [PE[3], PE[4], PE[5]], PE[6], PE[7]);
    let timer4 = wide(&const { wide_flags(TIMER4_CAPT) }, [PH[3], PH[4], PH[5]], PH[7], PL[0]);
    let timer5 = wide(&const { wide_flags(TIMER5_CAPT) }, [PL[3], PL[4], PL[5]], PL[2], PL[1]);
    let timer1 = timer::Wiring { captures_comparator: true, ..timer1 };
    let timer5 = timer::Wiring { logs_captures: false, ..timer5 };
    layout.place(Timer::new(timer1), Io(PRTIM1), TIMER1_CAPT.and_next(4), &wide_registers(0x36, 0x6f, 0x80));
    layout.place(Timer::new(timer3), Io(PRTIM3), TIMER3_CAPT.and_next(4), &wide_registers(0x38, 0x71, 0x90));
    layout.place(Timer::new(timer4), Io(PRTIM4), TIMER4_CAPT.and_next(4), &wide_registers(0x39, 0x72, 0xa0));
    layout.place(Timer::new(timer5), Io(PRTIM5), TIMER5_CAPT.and_next(4), &wide_registers(0x3a, 0x73, 0x120));
}

#[rustfmt::skip]
fn place_serial(layout: &mut Layout) {
    use {spi::Register::*, twi::Register::*};
    for (at, [rxd, txd, xck], first_vector, power_reduction) in [
        (0xc0, [PE[0], PE[1], PE[2]], USART0_RX, PRUSART0),
        (0xc8, [PD[2], PD[3], PD[5]], USART1_RX, PRUSART1),
        (0xd0, [PH[0], PH[1], PH[2]], USART2_RX, PRUSART2),
        (0x130, [PJ[0], PJ[1], PJ[2]], USART3_RX, PRUSART3),
    ] {
        let usart = Usart::new(usart::Wiring { rxd, txd, xck, first_vector, hides_frames: first_vector == USART0_RX });
        layout.place(usart, ClockSource::Io(power_reduction), first_vector.and_next(2), &usart::registers(at));
    }
    let spi = spi::Wiring { ss: PB[0], mosi: PB[2], miso: PB[3], sck: PB[1], vector: SPI_STC };
    layout.place(Spi::new(spi), ClockSource::Io(PRSPI), [SPI_STC.0], &[
        (0x4c, SPCR), (0x4d, SPSR), (0x4e, SPDR),
    ]);
    let twi = twi::Wiring { sda: PD[1], scl: PD[0], vector: TWI, power_reduction: PRTWI };
    layout.place(Twi::new(twi), ClockSource::Io(PRTWI), [TWI.0], &[
        (0xb8, TWBR), (0xb9, TWSR), (0xba, TWAR), (0xbb, TWDR), (0xbc, TWCR), (0xbd, TWAMR),
    ]);
}

/// `MUX5` chooses between two like sets of eight pins.
fn adc_pins(adcsrb: u8) -> [Pin; 8] {
    if adcsrb & MUX5 == 0 { PF } else { PK }
}

fn adc_input(admux: u8, adcsrb: u8) -> Input {
    let (pins, mux) = (adc_pins(adcsrb), usize::from(admux & 0x1f));
    match mux {
        0..8 => Input::Pin(pins[mux]),
        8..16 => {
            let negative = mux >> 1 & 2;
            Input::Difference([pins[negative + mux % 2], pins[negative]], if mux & 2 == 0 { 10 } else { 200 })
        }
        16..24 => Input::Difference([pins[mux % 8], pins[1]], 1),
        24..30 => Input::Difference([pins[mux % 8], pins[2]], 1),
        30 if adcsrb & MUX5 == 0 => Input::Volts(BANDGAP_VOLTS),
        _ => Input::Volts(0.0),
    }
}

#[rustfmt::skip]
fn place_analog(layout: &mut Layout) {
    use {adc::Register::*, comparator::Register::*};
    let adc = adc::Wiring {
        input: adc_input,
        comparator_input: |admux, adcsrb| Some(adc_pins(adcsrb)[usize::from(admux & 0b111)]),
        reference: |admux| match admux >> 6 {
            0 => Reference::Aref(AREF),
            1 => Reference::Supply,
            2 => Reference::Volts(BANDGAP_VOLTS),
            _ => Reference::Volts(2.56),
        },
        admux_bits: 0xff,
        adcsrb_bits: 0x4f,
        adts_bits: 0b111,
        didr_pins: &[&PF, &PK],
        vector: ADC,
        triggers: &[ANALOG_COMP, INT0, TIMER0_COMPA, TIMER0_OVF, TIMER1_COMPB, TIMER1_OVF, TIMER1_CAPT],
    };
    layout.place(Adc::new(adc), ClockSource::Adc(PRADC), [ADC.0], &[
        (0x78, ADCL), (0x79, ADCH), (0x7a, ADCSRA), (0x7b, ADCSRB), (0x7c, ADMUX), (0x7d, DIDR(1)), (0x7e, DIDR(0)),
    ]);
    layout.place(Comparator::new(&[PE[2], PE[3]], ANALOG_COMP), ClockSource::Always, [ANALOG_COMP.0], &[
        (0x50, ACSR), (0x7f, DIDR1),
    ]);
}
