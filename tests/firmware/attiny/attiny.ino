// The ATtiny85's registers, timers and analog inputs. PB3 is at 0.5 V and PB4 at 0.6 V.
#include "../chip.h"

NOTES(INT0) NOTES(PCINT0) NOTES(TIMER0_COMPA) NOTES(TIMER0_COMPB) NOTES(TIMER1_COMPA) NOTES(TIMER1_COMPB)
NOTES(TIMER1_OVF) NOTES(WDT)

static void registers() {
  CHECK(OCR1C, 0xff);
  CHECK(afterWriting(PORTB, 0xff), 0x3f);
  CHECK(afterWriting(TIMSK, 0xff), 0x7e);
  CHECK(afterWriting(GIMSK, 0xff), 0x60);
  CHECK(afterWriting(MCUCR, 0x7b), 0x7b);
  CHECK(afterWriting(GTCCR, 0xff), 0xf1);
  CHECK(afterWriting(PRR, 0xff), 0x0f);
  CHECK(afterWriting(EEARH, 0xff), 0x01);
  CHECK(afterWriting(ADCSRB, 0xff), 0xe7);
  CHECK(afterWriting(ACSR, 0x87) & ~_BV(ACI), 0x83);
  CHECK(afterWriting(PLLCSR, _BV(PCKE)), 0);
  PCMSK = _BV(0);
  PCMSK |= _BV(5);
  CHECK(PCMSK, 0x21);
}

static void pinInterrupts() {
  DDRB = _BV(0) | _BV(1) | _BV(2);
  MCUCR = _BV(ISC01) | _BV(ISC00), GIMSK = _BV(INT0) | _BV(PCIE), GIFR = 0xff;
  CHECK_DELAY(3, (PORTB = 0, GIFR = 0xff), PORTB, _BV(2), GIFR, _BV(INTF0));
  CHECK(taken(), INT0_vect_num);
  CHECK(readAfter<4>(PORTB, _BV(0), GIFR), _BV(PCIF));
  CHECK(taken(), PCINT0_vect_num);
  GIMSK = PORTB = 0;
}

static void stop() { TCCR0B = TCCR1 = 0, TCNT0 = TCNT1 = 0, GTCCR |= _BV(PSR1), TIFR = 0xff; }

static void checkVector(uint8_t enable, uint8_t expected) {
  TIMSK = _BV(enable);
  CHECK(taken(), expected);
  TIMSK = 0;
}

static void flags() {
  OCR0A = 10, OCR0B = 20, OCR1A = 30, OCR1B = 40, OCR1C = 50;
  CHECK_DELAY(11, stop(), TCCR0B, _BV(CS00), TIFR, _BV(OCF0A));
  CHECK_DELAY(21, stop(), TCCR0B, _BV(CS00), TIFR, _BV(OCF0B));
  CHECK_DELAY(256, stop(), TCCR0B, _BV(CS00), TIFR, _BV(TOV0));
  TCCR0B = 0;
  checkVector(OCIE0A, TIMER0_COMPA_vect_num);
  checkVector(OCIE0B, TIMER0_COMPB_vect_num);
  CHECK_DELAY(31, stop(), TCCR1, _BV(CS10), TIFR, _BV(OCF1A));
  CHECK_DELAY(41, stop(), TCCR1, _BV(CS10), TIFR, _BV(OCF1B));
  CHECK_DELAY(256, stop(), TCCR1, _BV(CS10), TIFR, _BV(TOV1));
  TCCR1 = 0;
  checkVector(OCIE1A, TIMER1_COMPA_vect_num);
  checkVector(OCIE1B, TIMER1_COMPB_vect_num);
  checkVector(TOIE1, TIMER1_OVF_vect_num);

  // OCR1C clears the counter in both modes, but is an overflow only in PWM.
  stop();
  CHECK(readAfter<5 * 51 + 7>(TCCR1, _BV(CTC1) | _BV(CS10), TCNT1), 7);
  CHECK(TIFR & _BV(TOV1), 0);
  CHECK_DELAY(51, stop(), TCCR1, _BV(PWM1A) | _BV(CS10), TIFR, _BV(TOV1));
  stop();
  CHECK(readAfter<3 * 16384UL + 100>(TCCR1, 15, TCNT1), 3);
}

static void outputs() {
  stop();
  TCCR1 = _BV(COM1A0);
  CHECK(readAfter<2>(GTCCR, _BV(FOC1A), PINB) & 3, 2);
  CHECK(readAfter<2>(GTCCR, _BV(FOC1A), PINB) & 3, 0);
  // Timer 0 keeps its pin while Timer 1 is off it.
  TCCR0A = _BV(COM0B1) | _BV(COM0B0), TCCR0B = _BV(FOC0B);
  CHECK(readAfter<2>(TCCR1, 0, PINB) & 3, 2);
  TCCR0A = 0;
  OCR1A = 0;
  TCCR1 = _BV(PWM1A) | _BV(COM1A0) | 5;
  uint8_t seen = 0;
  for (uint16_t pass = 0; pass < 1000; pass++) seen |= PINB ^ 1;
  CHECK(seen & 3, 0);
}

static void pll() {
  CHECK_DELAY(800, PLLCSR = 0, PLLCSR, _BV(PLLE), PLLCSR, _BV(PLOCK));
  stop();
  PLLCSR = _BV(PLLE) | _BV(PCKE);
  CHECK(readAfter<10>(TCCR1, _BV(CS10), TCNT1), 80);
  stop();
  PLLCSR |= _BV(LSM);
  CHECK(readAfter<10>(TCCR1, _BV(CS10), TCNT1), 40);
  stop();
}

static void watchdogWakes() {
  // No timed sequence: 32 ms, and not 16.
  WDTCR = _BV(WDIE) | _BV(WDP0);
  CHECK(WDTCR, _BV(WDIE) | _BV(WDP0));
  TCCR0B = _BV(CS01);
  set_sleep_mode(SLEEP_MODE_PWR_DOWN);
  sei();
  sleep_mode();
  cli();
  CHECK(vector, WDT_vect_num);
  CHECK(TIFR & _BV(TOV0), 0);
  WDTCR = 0;
}

static void analog() {
  CHECK(convert(0, 0b0011), 102);
  CHECK(convert(2, 0b0011), 465);
  CHECK(convert(2, _BV(REFS2) | 0b0010), 240);
  CHECK(convert(0, 0b1100), 225);
  CHECK(convert(2, 0b1111), 300);
  CHECK(convert(0, 0b0110), 20);
  CHECK(convert(0, 0b0111), 409);
  ADCSRB = _BV(IPR);
  CHECK(convert(0, 0b0111), 0);
  // BIN, whose name Arduino.h has taken.
  ADCSRB |= _BV(7);
  CHECK(convert(0, 0b0111), 1024 - 205);
  // SBI leaves a flag in the same register alone.
  asm volatile("sbi %0, %1" ::"I"(_SFR_IO_ADDR(ADCSRA)), "I"(ADPS0));
  CHECK(ADCSRA, _BV(ADEN) | _BV(ADIF) | _BV(ADPS0));
}

int main() {
  registers();
  pinInterrupts();
  flags();
  outputs();
  pll();
  watchdogWakes();
  analog();
  finish();
}
