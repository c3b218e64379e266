// A complementary pair from the PLL at 64 MHz over 4: 100 clocks of 250 high, less dead times of 8 and 16 clocks.
#include <avr/sleep.h>

int main() {
#ifdef TCCR4E
  PLLFRQ = _BV(PLLTM1) | _BV(PLLUSB) | 0b1010;
  PLLCSR = _BV(PINDIV) | _BV(PLLE);
  while (!(PLLCSR & _BV(PLOCK))) {}
  DDRB = _BV(5) | _BV(6);
  OCR4C = 249, OCR4B = 99, DT4 = 4 << 4 | 8;
  TCCR4A = _BV(COM4B0) | _BV(PWM4B);
  TCCR4B = _BV(DTPS41) | _BV(DTPS40) | 3;
#else
  PLLCSR = _BV(PLLE);
  while (!(PLLCSR & _BV(PLOCK))) {}
  PLLCSR |= _BV(PCKE);
  DDRB = _BV(3) | _BV(4);
  OCR1C = 249, OCR1B = 99, DT1B = 4 << 4 | 8, DTPS1 = 3;
  GTCCR = _BV(COM1B0) | _BV(PWM1B);
  TCCR1 = 3;
#endif
  sleep_mode();
}
