// Checks for sketches that test the chip from inside. They use no peripheral until finish() prints their results.
#pragma once

#include <Arduino.h>
#include <avr/power.h>
#include <avr/sleep.h>
#include <util/delay.h>

typedef volatile uint8_t &Register;

#define CHECK(actual, expected) CHECK_NEAR(actual, expected, 0)
#define CHECK_NEAR(actual, expected, margin) check(__LINE__, actual, expected, margin)
#define WAIT_CYCLES(cycles) __builtin_avr_delay_cycles(cycles)

// After `prepare`, writing `value` to `written` must change `mask` in `read` in exactly `cycles` cycles.
#define CHECK_DELAY(cycles, prepare, written, value, read, mask)              \
  do {                                                                        \
    prepare;                                                                  \
    uint8_t before = readAfter<(cycles)-1>(written, value, read);             \
    prepare;                                                                  \
    CHECK((before ^ readAfter<cycles>(written, value, read)) & (mask), mask); \
  } while (0)

struct Failure {
  uint16_t line, check;
  int32_t actual, expected;
};

static const uint8_t MAX_FAILURES = RAMEND < 0x400 ? 8 : 24;
static Failure failures[MAX_FAILURES];
static uint16_t checks, failed;

static void __attribute__((noinline)) check(uint16_t line, int32_t actual, int32_t expected, uint16_t margin) {
  checks++;
  if (labs(actual - expected) > margin && failed++ < MAX_FAILURES) failures[failed - 1] = {line, checks, actual, expected};
}

// What `read` holds `cycles` cycles after the end of a write.
template <uint32_t cycles> static inline uint8_t readAfter(Register written, uint8_t value, Register read) {
  uint16_t loops = (cycles - 1) / 4;
  asm volatile(
      "st X, %0\n"
      ".if %4 > 0\n 1: sbiw %1, 1\n brne 1b\n nop\n .endif\n"
      ".rept %5\n nop\n .endr\n"
      "ld %0, Z"
      : "+r"(value), "+w"(loops)
      : "x"(&written), "z"(&read), "n"((cycles - 1) / 4), "n"((cycles - 1) % 4));
  return value;
}

// What a register keeps of `value`. It is left at 0.
static inline uint8_t afterWriting(Register it, uint8_t value) {
  it = value;
  uint8_t kept = it;
  it = 0;
  return kept;
}

#ifdef TCCR1B
// Timer 1 counts from 0, each cycle unless another prescaler is given.
static inline void startStopwatch(uint8_t clock = _BV(CS10)) {
  TCCR1A = 0;
  TCCR1B = clock;
  TCNT1 = 0;
}
#endif

static inline void await(Register flags, uint8_t bit) {
  while (!(flags & _BV(bit))) {}
}

#ifdef USICR
// TinyDebug's registers.
#define TDDR _SFR_IO8(0x1a)
#define TDCR _SFR_IO8(0x1b)

static void openConsole() { TDCR = 1; }

static int putByte(char byte, FILE *) {
  TDDR = byte;
  return 0;
}
#else
// The ATmega32U4's only USART is its number 1.
#ifdef UDR0
#define USART(name, rest) name##0##rest
#else
#define USART(name, rest) name##1##rest
#endif

static void openConsole() {
  USART(UCSR, A) = 0;
  USART(UCSR, C) = _BV(USART(UCSZ, 1)) | _BV(USART(UCSZ, 0));
  USART(UBRR, ) = 0;
  USART(UCSR, B) = _BV(USART(TXEN, ));
}

static int putByte(char byte, FILE *) {
  await(USART(UCSR, A), USART(UDRE, ));
  USART(UDR, ) = byte;
  return 0;
}
#endif

static void __attribute__((noreturn)) finish() {
  cli();
  power_all_enable();
  openConsole();
  static FILE console;
  fdev_setup_stream(&console, putByte, NULL, _FDEV_SETUP_WRITE);
  for (uint8_t index = 0; index < failed && index < MAX_FAILURES; index++) {
    Failure &it = failures[index];
    fprintf_P(&console, PSTR("line %u, check %u: %ld, not %ld\n"), it.line, it.check, it.actual, it.expected);
  }
  fprintf_P(&console, PSTR("%u of %u passed\n"), checks - failed, checks);
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_enable();
  for (;;) sleep_cpu();
}
