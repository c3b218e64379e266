// Reads, writes and polls registers at random, with interrupts on. It goes on after a reset.
// The EEPROM holds a seed, and then a list of addresses to choose from.
#include <avr/eeprom.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <util/delay_basic.h>

#ifdef PIND
#define OTHER_PINS PIND
#else
#define OTHER_PINS PINB
#endif

struct {
  uint32_t state;
  uint16_t addresses[32];
} choices __attribute__((section(".noinit")));

// The fingerprint covers this, and with it all that was read.
volatile uint16_t history __attribute__((section(".noinit")));

static uint8_t randomByte() {
  choices.state = choices.state * 1664525 + 1013904223;
  return choices.state >> 24;
}

static void note(uint8_t value) { history = history * 31 + value; }

// It leaves interrupts off, so that a request that lasts cannot starve the loop.
ISR(BADISR_vect, ISR_NAKED) { asm volatile("ret"); }

static void act(volatile uint8_t &it, uint8_t value) {
  switch (randomByte() % 16) {
    case 0 ... 3: it = value; break;
    case 4 ... 5: it = value & randomByte() & randomByte(); break;
    case 6: it ^= 1 << value % 8; break;
    case 7: it = value, it = ~value; break;
    case 8 ... 9: note(it); break;
    case 10: it = value, note(PINB), note(OTHER_PINS); break;
    case 11: _delay_loop_2(1 + value * 2); break;
    case 12: wdt_reset(); break;
    case 13: if (value == 0) sleep_cpu(); break;
    default:
      // Only a reset ends some of these.
      if (value < 4) for (uint8_t before = it; it == before;) {}
      note(it);
  }
}

int main() {
  if (choices.state == 0) eeprom_read_block(&choices, 0, sizeof choices);
  for (;;) {
    sei();
    act(_SFR_MEM8(choices.addresses[randomByte() % 32]), randomByte());
  }
}
