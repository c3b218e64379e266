// The USI in the role that the EEPROM names: three-wire with DO wired to DI, or on a two-wire bus with `wire_peer`.
#include <avr/eeprom.h>

#include "../check.h"

const uint8_t DATA = _BV(0), OUT = _BV(1), CLOCK = _BV(2), ADDRESS = 0x2a;
const uint8_t FLAGS = _BV(USISIF) | _BV(USIOIF) | _BV(USIPF), ONE_BIT = 14;

static void threeWire() {
  DDRB = OUT | CLOCK;
  for (uint8_t edge = 0; edge <= _BV(USICS0); edge += _BV(USICS0)) {
    USICR = _BV(USIWM0) | _BV(USICS1) | edge;
    USIDR = 0xa6, USISR = FLAGS;
    uint8_t strobes = 0, sent = 0;
    for (; !(USISR & _BV(USIOIF)); strobes++) {
      if (strobes % 2 == !!edge) sent = sent << 1 | !!(PINB & OUT);
      USICR = _BV(USIWM0) | _BV(USICS1) | edge | _BV(USICLK) | _BV(USITC);
      WAIT_CYCLES(2);
    }
    CHECK(strobes, 16);
    CHECK(sent, 0xa6);
    CHECK(USIBR, 0xa6);
  }

  // A software strobe shifts at once.
  USICR = _BV(USIWM0), USIDR = 0x81, USISR = FLAGS;
  USICR = _BV(USIWM0) | _BV(USICLK);
  CHECK(USIDR, 0x03);
  CHECK(USISR, 1);

  // As a UART, with a bit every 100 cycles.
  OCR0A = 99, TCCR0A = _BV(WGM01);
  USICR = _BV(USIWM0) | _BV(USICS0);
  CHECK_DELAY(800, (TCCR0B = 0, TCNT0 = 0, USISR = FLAGS | 8), TCCR0B, _BV(CS00), USISR, _BV(USIOIF));
}

static uint8_t clockOut(uint8_t byte, uint8_t count) {
  USIDR = byte, USISR = FLAGS | count;
  while (!(USISR & _BV(USIOIF))) {
    _delay_us(5);
    USICR = _BV(USIWM1) | _BV(USICS1) | _BV(USICLK) | _BV(USITC);
    if (PORTB & CLOCK) await(PINB, 2);
  }
  byte = USIDR;
  USIDR = 0xff;
  return byte;
}

static bool isAcknowledged(uint8_t byte) {
  clockOut(byte, 0);
  return !(clockOut(0xff, ONE_BIT) & 1);
}

static void setLines(uint8_t highs) {
  PORTB = highs;
  if (highs & CLOCK) await(PINB, 2);
  _delay_us(20);
}

static bool start(uint8_t byte) {
  setLines(CLOCK), setLines(0), setLines(DATA);
  return isAcknowledged(byte);
}

static void stop() { setLines(0), setLines(CLOCK), setLines(CLOCK | DATA); }

static void master() {
  USIDR = 0xff, USICR = _BV(USIWM1) | _BV(USICS1);
  PORTB = DATA | CLOCK, DDRB = DATA | CLOCK;
  _delay_ms(1);
  CHECK(start((ADDRESS + 1) << 1), false);
  stop();
  CHECK(USISR & _BV(USIPF), _BV(USIPF));
  CHECK(start(ADDRESS << 1), true);
  CHECK(isAcknowledged(0x41), true);
  stop();
  CHECK(start(ADDRESS << 1 | 1), true);
  CHECK(clockOut(0xff, 0), 0x42);
  clockOut(0xff, ONE_BIT);
  stop();
}

// The clock is held until this is called, however long that takes.
static uint8_t follow(uint8_t byte, uint8_t count) {
  _delay_us(50);
  USIDR = byte, USISR = FLAGS | count;
  await(USISR, USIOIF);
  return USIDR;
}

ISR(USI_START_vect) { USICR &= ~_BV(USISIE); }

// Sleeps until a start condition, and acknowledges the address after it.
static uint8_t addressed() {
  USIDR = 0xff, USISR = FLAGS, USICR = _BV(USISIE) | _BV(USIWM1) | _BV(USICS1);
  PORTB = DATA | CLOCK, DDRB = DATA | CLOCK;
  set_sleep_mode(SLEEP_MODE_PWR_DOWN);
  sei();
  sleep_mode();
  while (PINB & CLOCK) {}
  USICR |= _BV(USIWM0);
  uint8_t address = follow(0xff, 0);
  follow(0, ONE_BIT);
  return address;
}

static void slave() {
  CHECK(addressed(), ADDRESS << 1);
  uint8_t kept = follow(0xff, 0);
  follow(0, ONE_BIT);
  CHECK(addressed(), ADDRESS << 1 | 1);
  follow(kept + 1, 0);
  CHECK(follow(0xff, ONE_BIT) & 1, 1);
  USICR = DDRB = 0;
  _delay_ms(2);
}

int main() {
  switch (eeprom_read_byte(0)) {
    case 'm': master(); break;
    case 's': slave(); break;
    default: threeWire();
  }
  finish();
}
