// Three OLEDs on I2C, and an OLED and an LCD on bit-banged SPI. Each byte from the serial port begins the next stage.
#include <Wire.h>

const uint8_t SSD1306 = 0x3c, EIGHT_PINS = 0x3d, SH1107 = 0x3e, COMMANDS = 0x00, DATA = 0x40;
const uint8_t DC = 2, DIN = 3, CLK = 4, RST = 5, NOKIA = 6, OLED = 7;

template <class... Bytes> void i2c(uint8_t address, Bytes... bytes) {
  const int all[] = {bytes...};
  Wire.beginTransmission(address);
  for (int byte : all) Wire.write(byte);
  Wire.endTransmission();
}

template <class... Bytes> void spi(uint8_t cs, uint8_t kind, Bytes... bytes) {
  const int all[] = {bytes...};
  digitalWrite(DC, kind == DATA);
  digitalWrite(cs, LOW);
  for (int byte : all) shiftOut(DIN, CLK, MSBFIRST, byte);
  digitalWrite(cs, HIGH);
}

void stage(const char *name) {
  Serial.println(name);
  while (Serial.read() < 0) {}
}

void setup() {
  Serial.begin(115200);
  Wire.begin();
  for (uint8_t pin = DC; pin <= OLED; pin++) {
    digitalWrite(pin, pin >= RST);
    pinMode(pin, OUTPUT);
  }
  // A window of two columns and two pages, filled across. The contrast's value comes in a transfer of its own.
  i2c(SSD1306, COMMANDS, 0xa1, 0xc8, 0x20, 0, 0x21, 10, 11, 0x22, 1, 2, 0xaf, 0x81);
  i2c(SSD1306, COMMANDS, 0xae);
  i2c(SSD1306, DATA, 0x01, 0x02, 0x80);
  // Not remapped, filled downwards, and with a control byte before each command.
  i2c(EIGHT_PINS, 0x80, 0xaf, 0x80, 0x20, 0x80, 1, DATA, 0x01, 0x01);
  i2c(SH1107, COMMANDS, 0xaf, 0x21, 0xbf, 0x16, 0x00);
  i2c(SH1107, DATA, 0x80, 0x01);
  spi(OLED, COMMANDS, 0xa1, 0xc8, 0xaf, 0xb7, 0x17, 0x0f);
  spi(OLED, DATA, 0x80, 0x01);
  spi(NOKIA, COMMANDS, 0x21, 0x80 | 60, 0x20, 0x0c, 0x80 | 83, 0x40 | 5);
  spi(NOKIA, DATA, 0x80, 0x01);
  stage("drawn");

  i2c(EIGHT_PINS, COMMANDS, 0xa7);
  i2c(SH1107, COMMANDS, 0xdc, 1);
  spi(NOKIA, COMMANDS, 0x0d);
  i2c(SSD1306, COMMANDS, 0x26, 0, 1, 7, 1, 0, 0xff, 0x2f);
  delay(60);
  i2c(SSD1306, COMMANDS, 0x2e, 0x40 | 4);
  stage("moved");

  digitalWrite(RST, LOW);
  i2c(SSD1306, COMMANDS, 0xae);
  stage("off");
}

void loop() {}
