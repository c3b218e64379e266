// What the checks of the chips other than the Uno's share.
#pragma once

#include "check.h"

// `taken` gives the number of the last interrupt that ran, of those that have `NOTES`, or 0.
static volatile uint8_t vector;
#define NOTES(name) ISR(name##_vect) { vector = name##_vect_num; }

static uint8_t taken() {
  vector = 0;
  sei();
  WAIT_CYCLES(20);
  cli();
  return vector;
}

// One conversion, with the REFS1:0 bits and the MUX bits.
static uint16_t convert(uint8_t reference, uint8_t mux) {
  ADMUX = reference << REFS0 | (mux & 0x1f);
#ifdef MUX5
  ADCSRB = mux & 0x20 ? _BV(MUX5) : 0;
#endif
  ADCSRA = _BV(ADEN) | _BV(ADIF);
  ADCSRA |= _BV(ADSC);
  await(ADCSRA, ADIF);
  return ADC;
}
