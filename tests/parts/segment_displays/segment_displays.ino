// Drives bare digits, a TM1637 and three MAX7219s. Each letter that it is sent starts a scene.

const int SEGMENT_A = 2, DIG1 = 10, LONE_COM = A5, TM_CLK = A0, TM_DIO = A1, DIN = A2, CLK = A3, LOAD = A4;
const byte DIGITS[] = {0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f}, POINT = 0x80;

void segments(byte levels) {
  for (int bit = 0; bit < 8; bit++) digitalWrite(SEGMENT_A + bit, levels >> bit & 1);
}

// Each digit is switched on before its segments are set, so that the one before leaves a ghost.
void scan(byte last, int frames) {
  const byte patterns[] = {0, DIGITS[1] | POINT, DIGITS[5], last};
  for (int turn = 0; turn < 4 * frames; turn++) {
    digitalWrite(DIG1 + turn % 4, LOW);
    segments(patterns[turn % 4]);
    delay(5);
    digitalWrite(DIG1 + turn % 4, HIGH);
  }
}

void pull(int pin, bool isLow) { pinMode(pin, isLow ? OUTPUT : INPUT); }

// Prints how many bytes were acknowledged.
template <size_t N> void tm1637(const byte (&bytes)[N]) {
  int acknowledged = 0;
  pull(TM_DIO, true);
  for (byte value : bytes) {
    for (int bit = 0; bit < 9; bit++) {
      pull(TM_CLK, true);
      pull(TM_DIO, bit < 8 && !(value >> bit & 1));
      pull(TM_CLK, false);
    }
    acknowledged += !digitalRead(TM_DIO);
  }
  pull(TM_CLK, true);
  pull(TM_DIO, true);
  pull(TM_CLK, false);
  pull(TM_DIO, false);
  Serial.print(acknowledged);
}

void max7219(word far, word middle, word near) {
  const word words[] = {far, middle, near};
  for (word value : words) {
    shiftOut(DIN, CLK, MSBFIRST, value >> 8);
    shiftOut(DIN, CLK, MSBFIRST, value);
  }
  digitalWrite(LOAD, HIGH);
  digitalWrite(LOAD, LOW);
}

void setup() {
  Serial.begin(115200);
  for (int pin = DIG1; pin < DIG1 + 4; pin++) digitalWrite(pin, HIGH);
  for (int pin = SEGMENT_A; pin < DIG1 + 4; pin++) pinMode(pin, OUTPUT);
  for (int pin = DIN; pin <= LONE_COM; pin++) pinMode(pin, OUTPUT);
}

void loop() {
  switch (Serial.read()) {
    case 's':
      scan(DIGITS[3], 6);
      scan(DIGITS[4], 6);
      break;
    case 'l':
      segments(0xff);
      digitalWrite(LONE_COM, HIGH);
      for (byte pattern : DIGITS) {
        segments(~pattern);
        delay(10);
      }
      break;
    case 't':
      tm1637<1>({0x40});
      tm1637<5>({0xc0, DIGITS[1], byte(DIGITS[3] | POINT), DIGITS[0], DIGITS[9]});
      break;
    case 'n': tm1637<1>({0x8b}); break;
    case 'f':
      tm1637<1>({0x44});
      tm1637<2>({0xc1, DIGITS[5]});
      tm1637<3>({0xc3, DIGITS[8], DIGITS[5]});
      tm1637<2>({0xc0, 0});
      break;
    case 'o': tm1637<1>({0x83}); break;
    case 'm':
      max7219(0x0107, 0x0103, 0x0101);
      max7219(0x08ff, 0x08ff, 0x08ff);
      break;
    case 'w': max7219(0x0c01, 0x0c01, 0x0c01); break;
    case 'a': max7219(0x0b07, 0, 0); break;
    case 'd':
      max7219(0x0901, 0, 0x0a07);
      max7219(0x0188, 0, 0);
      break;
    case 'x': max7219(0, 0x0f01, 0); break;
  }
}
