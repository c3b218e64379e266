// What the ATmega2560 has that the ATmega328P lacks. A0 is at 0.5 V, A1 at 0.6 V, A8 at 3.3 V and A10 at 0.5 V. Each
// TXn from 1 is wired to the next port's RXn, and TX3 to RX1.
#include "../chip.h"

static void registers() {
  CHECK(SP > 0x21f0, true);
  CHECK(afterWriting(RAMPZ, 0xff), 0x03);
  CHECK(afterWriting(EIND, 0xff), 0x01);
  CHECK(afterWriting(PORTG, 0xff), 0x3f);
  CHECK(afterWriting(PORTL, 0xff), 0xff);
  CHECK(afterWriting(PRR1, 0xff), 0x3f);
  CHECK(afterWriting(EICRB, 0xff) & afterWriting(EIMSK, 0xff) & afterWriting(PCMSK1, 0xff), 0xff);
  CHECK(afterWriting(EEARH, 0xff), 0x0f);
  CHECK(afterWriting(TCCR5A, 0xff), 0xff);
  CHECK(afterWriting(TIMSK4, 0xff), 0x2f);
  CHECK(afterWriting(ADCSRB, 0xff), 0x4f);
  CHECK(afterWriting(DIDR2, 0xff), 0xff);
  CHECK(pgm_read_byte_far(0x3fffful), 0x5a);
}

NOTES(INT3) NOTES(INT5) NOTES(PCINT2) NOTES(TIMER1_COMPC) NOTES(TIMER3_COMPC) NOTES(TIMER4_COMPC) NOTES(TIMER5_COMPC)

ISR(INT4_vect, ISR_NAKED) { reti(); }

static uint16_t __attribute__((noinline)) cyclesUnmasked() {
  startStopwatch();
  asm volatile("sei\n nop\n cli");
  return TCNT1;
}

static void pinInterrupts() {
  DDRD = _BV(3), DDRE = _BV(4) | _BV(5), DDRK = _BV(7);
  EICRA = _BV(ISC30), EICRB = _BV(ISC40) | _BV(ISC51) | _BV(ISC50), PCMSK2 = _BV(7);
  EIFR = PCIFR = 0xff;
  EIMSK = _BV(INT3) | _BV(INT4) | _BV(INT5), PCICR = _BV(PCIE2);
  PIND = _BV(3);
  CHECK(taken(), INT3_vect_num);
  PINE = _BV(5);
  CHECK(taken(), INT5_vect_num);
  PINE = _BV(5);
  CHECK(taken(), 0);
  PINK = _BV(7);
  CHECK(taken(), PCINT2_vect_num);

  // Five cycles to enter, three for the vector's jump and five to return.
  uint16_t without = cyclesUnmasked();
  PINE = _BV(4);
  CHECK(cyclesUnmasked() - without, 13);
  EIMSK = PCICR = 0;
}

// From `tccra` on, all 16-bit timers have their registers in one order.
static void wideTimer(Register tccra, Register timsk, Register tifr, Register outputs, uint8_t outputC, Register captures,
                      uint8_t capture, uint8_t vectorC) {
  Register tccrb = (&tccra)[1], tccrc = (&tccra)[2];
  volatile uint16_t *words = (volatile uint16_t *)&tccra, &tcnt = words[2], &icr = words[3], &ocrc = words[6];
  tccrb = 0, tcnt = 0, ocrc = 300, tifr = 0xff;
  (&outputs)[1] |= outputC;
  tccra = _BV(COM1C0);
  CHECK_DELAY(301, (tccrb = 0, tcnt = 0, tifr = 0xff), tccrb, _BV(CS10), tifr, _BV(OCF1C));
  tccrb = 0;
  timsk = _BV(OCIE1C);
  CHECK(taken(), vectorC);
  timsk = 0;
  uint8_t before = outputs;
  CHECK(readAfter<2>(tccrc, _BV(FOC1C), outputs) ^ before, outputC);
  tccra = 0;

  (&captures)[1] |= capture;
  tccrb = _BV(ICES1), tcnt = 1234;
  WAIT_CYCLES(8);
  tifr = 0xff;
  CHECK(readAfter<8>(captures, capture, tifr), _BV(ICF1));
  CHECK(icr, 1234);
}

static void modulator() {
  TCCR0A = _BV(COM0A1) | _BV(COM0A0), TCCR0B = _BV(FOC0A);
  TCCR1A = _BV(COM1B1);
  CHECK(readAfter<2>(TCCR1C, 0, PINB) >> 7, 1);
  TCCR1A = _BV(COM1C1);
  CHECK(readAfter<2>(TCCR1C, _BV(FOC1C), PINB) >> 7, 0);
  PORTB |= _BV(7);
  CHECK(readAfter<2>(TCCR1C, _BV(FOC1C), PINB) >> 7, 1);
}

static void serialPorts() {
  UBRR1 = UBRR2 = UBRR3 = 3;
  UCSR1B = UCSR2B = UCSR3B = _BV(TXEN1) | _BV(RXEN1);
  UDR1 = '1', UDR2 = '2', UDR3 = '3';
  WAIT_CYCLES(12 * 64);
  CHECK(UDR2, '1');
  CHECK(UDR3, '2');
  CHECK(UDR1, '3');
  PRR1 = _BV(PRUSART2);
  CHECK(UCSR2B, 0);
  CHECK(UCSR3B, _BV(TXEN1) | _BV(RXEN1));
}

static void analog() {
  CHECK(convert(1, 0b000000), 102);
  CHECK(convert(2, 0b000000), 465);
  CHECK(convert(3, 0b000000), 200);
  CHECK(convert(1, 0b100000), 675);
  CHECK(convert(1, 0b011110), 225);
  CHECK(convert(1, 0b001000), 0);
  CHECK(convert(1, 0b001001), 102);
  CHECK(convert(1, 0b001011), 511);
  CHECK(convert(1, 0b010000), 1024 - 11);
  CHECK(convert(1, 0b111000), 286);
}

int main() {
  registers();
  pinInterrupts();
  wideTimer(TCCR1A, TIMSK1, TIFR1, PINB, _BV(7), PIND, _BV(4), TIMER1_COMPC_vect_num);
  wideTimer(TCCR3A, TIMSK3, TIFR3, PINE, _BV(5), PINE, _BV(7), TIMER3_COMPC_vect_num);
  wideTimer(TCCR4A, TIMSK4, TIFR4, PINH, _BV(5), PINL, _BV(0), TIMER4_COMPC_vect_num);
  wideTimer(TCCR5A, TIMSK5, TIFR5, PINL, _BV(5), PINL, _BV(1), TIMER5_COMPC_vect_num);
  modulator();
  serialPorts();
  analog();
  finish();
}
