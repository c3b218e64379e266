// What each register holds after power-on, and which of its bits keep a written 1.
#include "../check.h"

static void resetValues() {
  CHECK(MCUSR, _BV(PORF));
  CHECK(UCSR0A, _BV(UDRE0));
  CHECK(UCSR0C, _BV(UCSZ01) | _BV(UCSZ00));
  CHECK(TWSR, 0xf8);
  CHECK(TWAR, 0xfe);
  CHECK(TWDR, 0xff);
  CHECK(DDRB | DDRC | DDRD | PORTB | PORTC | PORTD, 0);
  CHECK(TIFR0 | TIFR1 | TIFR2 | PCIFR | EIFR | EIMSK | GTCCR | EECR | SPCR | SPSR | ACSR | SMCR | MCUCR | SPMCSR, 0);
  CHECK(WDTCSR | CLKPR | PRR | PCICR | EICRA | ADCSRA | ADCSRB | ADMUX | ADC | TWBR | TWCR | UCSR0B | UBRR0 | ASSR, 0);
  CHECK(TCCR0A | TCCR0B | TCNT0 | TCCR1A | TCCR1B | TCNT1 | ICR1 | OCR1A | OCR1B | TCCR2A | TCCR2B | TCNT2, 0);
}

static void writableBits() {
  // PB6 and PB7 hold the crystal, and PC6 is the reset pin.
  CHECK(afterWriting(PORTB, 0xff), 0x3f);
  CHECK(afterWriting(DDRC, 0xff), 0x3f);
  CHECK(afterWriting(PORTD, 0xff), 0xff);
  CHECK(afterWriting(GPIOR0, 0xa5) & afterWriting(GPIOR1, 0xa5) & afterWriting(GPIOR2, 0xa5), 0xa5);
  CHECK(afterWriting(EIMSK, 0xff), 0x03);
  CHECK(afterWriting(EICRA, 0xff), 0x0f);
  CHECK(afterWriting(PCICR, 0xff), 0x07);
  CHECK(afterWriting(PCMSK1, 0xff), 0x7f);
  CHECK(afterWriting(EEARH, 0xff), 0x03);
  CHECK(afterWriting(GTCCR, 0xff), 0x83);
  CHECK(afterWriting(GTCCR, 0x03), 0);
  CHECK(afterWriting(TCCR0A, 0xff) | afterWriting(TCCR1A, 0xff) | afterWriting(TCCR2A, 0xff), 0xf3);
  CHECK(afterWriting(TCCR0B, 0xff) | afterWriting(TCCR2B, 0xff), 0x0f);
  CHECK(afterWriting(TCCR1B, 0xff), 0xdf);
  CHECK(afterWriting(TCCR1C, 0xff), 0);
  CHECK(afterWriting(TIMSK0, 0xff) | afterWriting(TIMSK2, 0xff), 0x07);
  CHECK(afterWriting(TIMSK1, 0xff), 0x27);
  CHECK(afterWriting(SPSR, 0xff), 0x01);
  CHECK(afterWriting(SMCR, 0xff), 0x0f);
  CHECK(afterWriting(MCUSR, 0xfe), 0);
  CHECK(afterWriting(PRR, 0xff), 0xef);
  CHECK(afterWriting(ADCSRB, 0xff), 0x47);
  CHECK(afterWriting(ADMUX, 0xff), 0xef);
  CHECK(afterWriting(DIDR0, 0xff), 0x3f);
  CHECK(afterWriting(DIDR1, 0xff), 0x03);
  CHECK(afterWriting(TWSR, 0xff), 0xfb);
  CHECK(afterWriting(TWAMR, 0xff), 0xfe);
  CHECK(afterWriting(UCSR0A, 0xff), 0x23);
  CHECK(afterWriting(UBRR0H, 0xff), 0x0f);
}

int main() {
  resetValues();
  writableBits();
  finish();
}
