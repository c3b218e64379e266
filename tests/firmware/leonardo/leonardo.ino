// What the ATmega32U4 has that the ATmega328P lacks, but for USB traffic. A5 (ADC0) is at 0.5 V, A4 (ADC1) at 0.6 V,
// A0 (ADC7) at 0.7 V, A8 (ADC11) at 3.3 V.
#include "../chip.h"

NOTES(INT6) NOTES(TIMER3_COMPA) NOTES(TIMER4_COMPA) NOTES(TIMER4_COMPB) NOTES(TIMER4_COMPD) NOTES(TIMER4_OVF)

static void registers() {
  CHECK(OCR4C, 0xff);
  CHECK(PLLFRQ, 0b0100);
  CHECK(USBCON, _BV(FRZCLK));
  CHECK(UDCON, _BV(DETACH));
  CHECK(afterWriting(PORTC, 0xff), 0xc0);
  CHECK(afterWriting(PORTE, 0xff), 0x44);
  CHECK(afterWriting(PORTF, 0xff), 0xf3);
  CHECK(afterWriting(EIMSK, 0xff), 0x4f);
  CHECK(afterWriting(EICRB, 0xff), 0x30);
  CHECK(afterWriting(PRR1, 0xff), 0x99);
  CHECK(afterWriting(TIMSK4, 0xff), 0xe4);
  CHECK(afterWriting(OCR4C, 1), 3);
  TCCR4A = _BV(COM4A1);
  CHECK(TCCR4C, _BV(COM4A1S));
  TCCR4C = 0;
  CHECK(TCCR4A, 0);
}

static void checkVector(Register mask, uint8_t enable, uint8_t expected) {
  mask = _BV(enable);
  CHECK(taken(), expected);
  mask = 0;
}

static void otherVectors() {
  DDRE = _BV(6), EICRB = _BV(ISC60), PORTE = _BV(6);
  checkVector(EIMSK, INT6, INT6_vect_num);
  OCR3A = 5;
  readAfter<10>(TCCR3B, _BV(CS30), TIFR3);
  checkVector(TIMSK3, OCIE3A, TIMER3_COMPA_vect_num);
}

static void write10(Register it, uint16_t value) { TC4H = value >> 8, it = value; }

static void stop() { TCCR4B = 0, write10(TCNT4L, 0), TIFR4 = 0xff; }

static void timer4() {
  write10(OCR4A, 300), write10(OCR4B, 20), write10(OCR4D, 600), write10(OCR4C, 700);
  CHECK(OCR4D, 600 % 256);
  CHECK(OCR4A, 300 % 256);
  CHECK(TC4H, 1);
  CHECK_DELAY(301, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(OCF4A));
  CHECK_DELAY(21, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(OCF4B));
  CHECK_DELAY(601, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(OCF4D));
  CHECK_DELAY(701, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(TOV4));
  TCCR4B = 0;
  checkVector(TIMSK4, OCIE4A, TIMER4_COMPA_vect_num);
  checkVector(TIMSK4, OCIE4B, TIMER4_COMPB_vect_num);
  checkVector(TIMSK4, OCIE4D, TIMER4_COMPD_vect_num);
  checkVector(TIMSK4, TOIE4, TIMER4_OVF_vect_num);

  TCCR4E = _BV(TLOCK4);
  write10(OCR4B, 40);
  CHECK_DELAY(21, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(OCF4B));
  TCCR4E = 0;
  CHECK_DELAY(41, stop(), TCCR4B, _BV(CS40), TIFR4, _BV(OCF4B));

  // Up and down.
  stop();
  TCCR4A = _BV(PWM4A), TCCR4D = _BV(WGM40);
  CHECK(readAfter<1390>(TCCR4B, _BV(CS40), TCNT4L), 10);

  // At 48 MHz.
  stop();
  PLLFRQ |= _BV(PLLTM0);
  CHECK_DELAY(1600, PLLCSR = 0, PLLCSR, _BV(PINDIV) | _BV(PLLE), PLLCSR, _BV(PLOCK));
  CHECK(readAfter<10>(TCCR4B, _BV(CS40), TCNT4L), 30);
}

static void analog() {
  CHECK(convert(1, 0b000000), 102);
  CHECK(convert(3, 0b000111), 280);
  CHECK(convert(1, 0b100011), 675);
  CHECK(convert(1, 0b001001), 102);
  CHECK(convert(1, 0b100110), 409);
  CHECK(convert(1, 0b101011), 204);
  CHECK(convert(1, 0b110111), 409);
  // The comparator has the bandgap in place of AIN1.
  CHECK(ACSR & _BV(ACO), _BV(ACO));
  CHECK(readAfter<2>(PORTE, 0, ACSR) & _BV(ACO), 0);
}

int main() {
  registers();
  otherVectors();
  timer4();
  analog();
  finish();
}
