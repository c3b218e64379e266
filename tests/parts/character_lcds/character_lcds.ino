// Drives one LCD on eight lines and two through backpacks. Each letter that it is sent starts a scene.
#include <Wire.h>

const int D0 = 2, RS = 10, RW = 11, E = 12, BACKLIGHT = 13;

struct Lcd {
  virtual void send(bool rs, byte value) = 0;
  virtual byte receive(bool rs) = 0;

  void command(byte value) {
    send(false, value);
    while (receive(false) & 0x80) {}
  }
  void print(byte address, const char *text) {
    command(0x80 | address);
    while (*text) send(true, *text++);
  }
};

struct Parallel : Lcd {
  void send(bool rs, byte value) override {
    digitalWrite(RS, rs);
    digitalWrite(RW, LOW);
    for (int bit = 0; bit < 8; bit++) {
      pinMode(D0 + bit, OUTPUT);
      digitalWrite(D0 + bit, value >> bit & 1);
    }
    digitalWrite(E, HIGH);
    digitalWrite(E, LOW);
  }
  byte receive(bool rs) override {
    for (int bit = 0; bit < 8; bit++) pinMode(D0 + bit, INPUT);
    digitalWrite(RS, rs);
    digitalWrite(RW, HIGH);
    digitalWrite(E, HIGH);
    byte value = 0;
    for (int bit = 0; bit < 8; bit++) value |= digitalRead(D0 + bit) << bit;
    digitalWrite(E, LOW);
    return value;
  }
} wide;

struct Backpack : Lcd {
  byte address, backlight = 0x08;
  Backpack(byte address) : address(address) {}

  void put(byte port) {
    Wire.beginTransmission(address);
    Wire.write(port | backlight);
    Wire.endTransmission();
  }
  void strobe(byte port) {
    put(port | 0x04);
    put(port);
  }
  void send(bool rs, byte value) override {
    strobe((value & 0xf0) | rs);
    strobe(value << 4 | rs);
  }
  byte receive(bool rs) override {
    byte value = 0;
    for (int half = 0; half < 2; half++) {
      put(0xf6 | rs);
      Wire.requestFrom(address, byte(1));
      value = value << 4 | Wire.read() >> 4;
      put(0xf2 | rs);
    }
    return value;
  }
  void begin() {
    put(0);
    const byte toFourBits[] = {0x30, 0x30, 0x30, 0x20};
    for (byte nibble : toFourBits) strobe(nibble);
    command(0x28);
    command(0x0c);
  }
} tall(0x27), small(0x3f);

void readBack(Lcd &lcd) {
  lcd.command(0x01);
  lcd.print(0x27, "xy");
  Serial.print(lcd.receive(false), HEX);
  lcd.command(0x80 | 0x27);
  Serial.write(lcd.receive(true));
  Serial.write(lcd.receive(true));
  Serial.println();
}

void setup() {
  Serial.begin(115200);
  for (int pin = RS; pin <= BACKLIGHT; pin++) pinMode(pin, OUTPUT);
  Wire.begin();
  Wire.setClock(400000);
  wide.command(0x38);
  wide.command(0x0c);
  tall.begin();
  small.begin();
}

void loop() {
  switch (Serial.read()) {
    case 't':
      digitalWrite(BACKLIGHT, HIGH);
      wide.print(0x00, "NOT ARMED");
      wide.print(0x40, " 21\xdf" "C \\ \x08");
      wide.command(0x40);
      wide.send(true, 0x1f);
      tall.print(0x00, "a row of twenty ends\xe9t\xe9 \\");
      tall.print(0x54, "last");
      small.print(0x42, "small");
      small.backlight = 0;
      small.put(0);
      Serial.println("written");
      break;
    case 's': wide.command(0x18); break;
    case 'o': wide.command(0x08); break;
    case '1': small.command(0x20); break;
    case 'r':
      readBack(wide);
      readBack(tall);
      break;
    case 'b': {
      wide.send(false, 0x01);
      unsigned long start = micros();
      while (wide.receive(false) & 0x80) {}
      Serial.print("busy for ");
      Serial.println(micros() - start);
      break;
    }
    case 'l':
      wide.command(0x04);
      wide.print(0x02, "abc");
      break;
    case 'c':
      wide.print(0, "09");
      delay(10);
      wide.print(0, "10");
      delay(10);
      wide.print(0, "flash");
      wide.command(0x01);
      wide.print(0, "end");
      break;
    case 'n':
      wide.print(1, "9");
      wide.print(0, "10");
      break;
    case 'u':
      for (char count[] = "a"; count[0] <= 'z'; count[0]++) {
        wide.print(0, count);
        delay(2);
      }
      break;
    case 'v':
      while (true) {
        wide.print(0, "value:   ");
        wide.print(6, "42");
      }
    case 'f':
      while (true) {
        small.command(0x01);
        small.print(0x00, "redrawn");
        small.print(0x40, "for ever");
      }
  }
}
