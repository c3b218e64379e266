// Four PAL fields with a white box, from Timer 1: its output A is the sync, and its output B the picture.
const uint16_t MICROSECOND = F_CPU / 1000000, LINE = 64 * MICROSECOND;

void setup() {
  Serial.begin(115200);
  noInterrupts();
  DDRB = _BV(1) | _BV(2);
  TCCR1B = _BV(WGM13) | _BV(WGM12);
  TCCR1A = _BV(COM1A1) | _BV(COM1A0) | _BV(COM1B1) | _BV(COM1B0) | _BV(WGM11);
  ICR1 = LINE - 1;
  OCR1B = LINE - 1;
  TCCR1B |= _BV(CS10);
  for (uint8_t field = 0; field < 4; field++) {
    for (uint16_t line = 0; line < 312; line++) {
      OCR1A = (line < 3 ? 30 : 4) * MICROSECOND;
      // White from the middle of the picture, at 36.5 µs.
      OCR1B = line >= 122 && line < 172 ? 73 * MICROSECOND / 2 : LINE - 1;
      TIFR1 = _BV(TOV1);
      while (!(TIFR1 & _BV(TOV1))) {}
    }
  }
  TCCR1B = 0;
  interrupts();
  Serial.println("sent");
}

void loop() {}
