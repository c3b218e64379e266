//! The ATmega32U4, with the fuses of an Arduino Leonardo.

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
use super::spi::{self, Spi};
use super::spm::SpmControl;
use super::system::{self, ClockSource, System};
use super::timer::high_speed::{self, HighSpeedTimer};
use super::timer::timer4::{self, Timer4};
use super::timer::{self, Timer, wide_flags, wide_registers};
use super::twi::{self, Twi};
use super::unmodelled::Unmodelled;
use super::usart::{self, Usart};
use super::usb::{self, Usb};
use super::watchdog::Watchdog;

pub static ATMEGA32U4: Table = Table {
    name: "ATmega32U4",
    variant: Variant::Mega,
    flash_bytes: 32 * 1024,
    page_bytes: 128,
    boot_start: 0x7000,
    nrww_start: 0x7000,
    sram: 0x100..0xb00,
    eeprom_bytes: 1024,
    signature: [0x1e, 0x95, 0x87],
    fuses_and_lock: [0xff, 0xef, 0xcb, 0xd8],
    vector_count: 43,
    vector_words: 2,
    start_up_cycles: 16 * 1024,
    memory_vectors: EE_READY.mask() | SPM_READY.mask(),
    ports: &[(0x23, 0xff), (0x26, 0xc0), (0x29, 0xff), (0x2c, 0x44), (0x2f, 0xf3)],
    #[rustfmt::skip]
    pin_names: &[
        "PB0", "PB1", "PB2", "PB3", "PB4", "PB5", "PB6", "PB7",
        "PC0", "PC1", "PC2", "PC3", "PC4", "PC5", "PC6", "PC7",
        "PD0", "PD1", "PD2", "PD3", "PD4", "PD5", "PD6", "PD7",
        "PE0", "PE1", "PE2", "PE3", "PE4", "PE5", "PE6", "PE7",
        "PF0", "PF1", "PF2", "PF3", "PF4", "PF5", "PF6", "PF7",
        "AREF", "RESET",
    ],
    serial_pins: &[[PD[3].0, PD[2].0]],
    modulated_pin: Some(PB[7]),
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
const PE: [Pin; 8] = Pin::of_port(3);
const PF: [Pin; 8] = Pin::of_port(4);
const AREF: Pin = Pin(40);
const RESET: Pin = Pin(41);
/// `ADC8` to `ADC13`. The lower inputs are port F's pins.
const UPPER_ADC_PINS: [Pin; 6] = [PD[4], PD[6], PD[7], PB[4], PB[5], PB[6]];
/// An uncalibrated sensor reads about the temperature in kelvin against 2.56 V.
const SENSOR_VOLTS: f32 = 0.745;

const PRADC: u16 = 1 << 0;
const PRSPI: u16 = 1 << 2;
const PRTIM1: u16 = 1 << 3;
const PRTIM0: u16 = 1 << 5;
const PRTWI: u16 = 1 << 7;
const PRUSART1: u16 = 1 << 8;
const PRTIM3: u16 = 1 << 11;
const PRTIM4: u16 = 1 << 12;
const PRUSB: u16 = 1 << 15;
const MUX5: u8 = 1 << 5;

const INT0: Vector = Vector(1);
const PCINT0: Vector = Vector(9);
const USB_GEN: Vector = Vector(10);
const USB_COM: Vector = Vector(11);
const WDT: Vector = Vector(12);
const TIMER1_CAPT: Vector = Vector(16);
const TIMER1_COMPB: Vector = Vector(18);
const TIMER1_OVF: Vector = Vector(20);
const TIMER0_COMPA: Vector = Vector(21);
const TIMER0_COMPB: Vector = Vector(22);
const TIMER0_OVF: Vector = Vector(23);
const SPI_STC: Vector = Vector(24);
const USART1_RX: Vector = Vector(25);
const ANALOG_COMP: Vector = Vector(28);
const ADC: Vector = Vector(29);
const EE_READY: Vector = Vector(30);
const TIMER3_CAPT: Vector = Vector(31);
const TWI: Vector = Vector(36);
const SPM_READY: Vector = Vector(37);
const TIMER4_COMPA: Vector = Vector(38);
const TIMER4_COMPB: Vector = Vector(39);
const TIMER4_COMPD: Vector = Vector(40);
const TIMER4_OVF: Vector = Vector(41);

#[rustfmt::skip]
fn place_system(layout: &mut Layout) {
    use {ClockSource::Always, PinChangeRegister::*, eeprom::Register::*, external_interrupts::Register::*, system::Register::*};
    layout.place(System::new(RESET, 0x99ad), Always, [], &[
        (0x3e, GPIOR(0)), (0x4a, GPIOR(1)), (0x4b, GPIOR(2)), (0x43, GTCCR), (0x53, SMCR), (0x54, MCUSR), (0x55, MCUCR),
        (0x61, CLKPR), (0x64, PRR(0)), (0x65, PRR(1)), (0x66, OSCCAL),
    ]);
    let pins = [(0, PD[0]), (1, PD[1]), (2, PD[2]), (3, PD[3]), (6, PE[6])];
    layout.place(ExternalInterrupts::new(pins, INT0, 0x0f), Always, INT0.and_next(6), &[
        (0x3c, EIFR), (0x3d, EIMSK), (0x69, EICR(0)), (0x6a, EICR(1)),
    ]);
    layout.place(PinChanges::new(&[&PB], PCINT0), Always, [PCINT0.0], &[(0x3b, PCIFR), (0x68, PCICR), (0x6b, PCMSK(0))]);
    layout.place(Watchdog::new(WDT), Always, [WDT.0], &[(0x60, ())]);
    layout.place(Eeprom::new(EE_READY), Always, [EE_READY.0], &[
        (0x3f, EECR), (0x40, EEDR), (0x41, EEARL), (0x42, EEARH),
    ]);
    layout.place(SpmControl::new(SPM_READY), Always, [SPM_READY.0], &[(0x57, ())]);
    layout.place(Pll::ADJUSTABLE, Always, [], &[(0x49, pll::Register::PLLCSR), (0x52, pll::Register::PLLFRQ)]);
    const SWITCH: &str = "switching to the RC oscillator";
    layout.place(Unmodelled, Always, [], &[
        (0x51, "the on-chip debugger"), (0x67, SWITCH), (0xc5, SWITCH), (0xc6, SWITCH), (0xc7, SWITCH),
        (0xcb, "the USART's flow control"),
    ]);
}

#[rustfmt::skip]
fn place_timers(layout: &mut Layout) {
    {
        use timer::Register::*;
        let timer0 = timer::Wiring {
            clock_pin: Some(PD[7]),
            ..timer::Wiring::new(&[(0, TIMER0_OVF), (1, TIMER0_COMPA), (2, TIMER0_COMPB)], [PB[7], PD[0]])
        };
        layout.place(Timer::new(timer0), ClockSource::Io(PRTIM0), TIMER0_COMPA.and_next(2), &[
            (0x35, TIFR), (0x44, TCCRA), (0x45, TCCRB), (0x46, TCNTL), (0x47, OCRL(0)), (0x48, OCRL(1)), (0x6e, TIMSK),
        ]);
    }
    let timer1 = timer::Wiring {
        clock_pin: Some(PD[6]),
        capture_pin: Some(PD[4]),
        captures_comparator: true,
        ..timer::Wiring::new(&const { wide_flags(TIMER1_CAPT) }, [PB[5], PB[6], PB[7]])
    };
    let timer3 = timer::Wiring {
        flags: &const { wide_flags(TIMER3_CAPT) },
        output_pins: [Some(PC[6]), None, None],
        clock_pin: None,
        capture_pin: Some(PC[7]),
        captures_comparator: false,
        ..timer1
    };
    layout.place(Timer::new(timer1), ClockSource::Io(PRTIM1), TIMER1_CAPT.and_next(4), &wide_registers(0x36, 0x6f, 0x80));
    layout.place(Timer::new(timer3), ClockSource::Io(PRTIM3), TIMER3_CAPT.and_next(4), &wide_registers(0x38, 0x71, 0x90));

    use {high_speed::Register::*, timer4::Control::*};
    let timer4 = HighSpeedTimer::<Timer4>::new(high_speed::Wiring {
        flags: &[(2, TIMER4_OVF), (6, TIMER4_COMPA), (5, TIMER4_COMPB), (7, TIMER4_COMPD)],
        pins: &[[PC[7], PC[6]], [PB[6], PB[5]], [PD[7], PD[6]]],
    });
    layout.place(timer4, ClockSource::Io(PRTIM4), TIMER4_COMPA.and_next(3), &[
        (0x39, TIFR), (0x72, TIMSK), (0xbe, TCNT), (0xbf, TCH), (0xc0, Control(TCCR4A)), (0xc1, Control(TCCR4B)),
        (0xc2, Control(TCCR4C)), (0xc3, Control(TCCR4D)), (0xc4, Control(TCCR4E)), (0xcf, OCR(1)), (0xd0, OCR(2)),
        (0xd1, OCR(0)), (0xd2, OCR(3)), (0xd4, Control(DT4)),
    ]);
}

#[rustfmt::skip]
fn place_serial(layout: &mut Layout) {
    use {spi::Register::*, twi::Register::*, usb::Register::*};
    let usart = usart::Wiring { rxd: PD[2], txd: PD[3], xck: PD[5], first_vector: USART1_RX, hides_frames: true };
    layout.place(Usart::new(usart), ClockSource::Io(PRUSART1), USART1_RX.and_next(2), &usart::registers(0xc8));
    let spi = spi::Wiring { ss: PB[0], mosi: PB[2], miso: PB[3], sck: PB[1], vector: SPI_STC };
    layout.place(Spi::new(spi), ClockSource::Io(PRSPI), [SPI_STC.0], &[(0x4c, SPCR), (0x4d, SPSR), (0x4e, SPDR)]);
    let twi = twi::Wiring { sda: PD[1], scl: PD[0], vector: TWI, power_reduction: PRTWI };
    layout.place(Twi::new(twi), ClockSource::Io(PRTWI), [TWI.0], &[
        (0xb8, TWBR), (0xb9, TWSR), (0xba, TWAR), (0xbb, TWDR), (0xbc, TWCR), (0xbd, TWAMR),
    ]);
    layout.place(Usb::new(USB_GEN, USB_COM), ClockSource::Io(PRUSB), USB_GEN.and_next(1), &[
        (0xd7, UHWCON), (0xd8, USBCON), (0xd9, USBSTA), (0xda, USBINT), (0xe0, UDCON), (0xe1, UDINT), (0xe2, UDIEN),
        (0xe3, UDADDR), (0xe4, UDFNUML), (0xe5, UDFNUMH), (0xe6, UDMFN), (0xe8, UEINTX), (0xe9, UENUM), (0xea, UERST),
        (0xeb, UECONX), (0xec, UECFG0X), (0xed, UECFG1X), (0xee, UESTA0X), (0xef, UESTA1X), (0xf0, UEIENX),
        (0xf1, UEDATX), (0xf2, UEBCLX), (0xf3, UEBCHX), (0xf4, UEINT),
    ]);
}

fn adc_input(admux: u8, adcsrb: u8) -> Input {
    match usize::from(admux & 0x1f | adcsrb & MUX5) {
        mux @ 0..=7 => Input::Pin(PF[mux]),
        9 => Input::Difference([PF[1], PF[0]], 10),
        11 => Input::Difference([PF[1], PF[0]], 200),
        mux @ (16 | 20..24) => Input::Difference([PF[mux % 8], PF[1]], 1),
        30 => Input::Volts(BANDGAP_VOLTS),
        mux @ 32..38 => Input::Pin(UPPER_ADC_PINS[mux - 32]),
        38 => Input::Difference([PF[1], PF[0]], 40),
        39 => Input::Volts(SENSOR_VOLTS),
        mux @ 40.. => Input::Difference([PF[4 + mux % 4], PF[mux >> 2 & 1]], [10, 40, 200][mux / 8 - 5]),
        _ => Input::Volts(0.0),
    }
}

#[rustfmt::skip]
fn place_analog(layout: &mut Layout) {
    use {adc::Register::*, comparator::Register::*};
    let adc = adc::Wiring {
        input: adc_input,
        comparator_input: |admux, _| Some(PF[usize::from(admux & 0b111)]),
        reference: |admux| match admux >> 6 {
            0 => Reference::Aref(AREF),
            3 => Reference::Volts(2.56),
            _ => Reference::Supply,
        },
        admux_bits: 0xff,
        adcsrb_bits: 0xef,
        adts_bits: 0b1111,
        didr_pins: &[&PF, &UPPER_ADC_PINS],
        vector: ADC,
        triggers: &[
            ANALOG_COMP, INT0, TIMER0_COMPA, TIMER0_OVF, TIMER1_COMPB, TIMER1_OVF, TIMER1_CAPT, TIMER4_OVF,
            TIMER4_COMPA, TIMER4_COMPB, TIMER4_COMPD,
        ],
    };
    layout.place(Adc::new(adc), ClockSource::Adc(PRADC), [ADC.0], &[
        (0x78, ADCL), (0x79, ADCH), (0x7a, ADCSRA), (0x7b, ADCSRB), (0x7c, ADMUX), (0x7d, DIDR(1)), (0x7e, DIDR(0)),
    ]);
    layout.place(Comparator::new(&[PE[6]], ANALOG_COMP), ClockSource::Always, [ANALOG_COMP.0], &[
        (0x50, ACSR), (0x7f, DIDR1),
    ]);
}
