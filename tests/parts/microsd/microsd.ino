// Talks to a card byte by byte, and prints its answers in hexadecimal.
#include <SPI.h>
#include <util/crc16.h>

const uint8_t CS = 10, CD = 2;
const uint32_t FREE = 1000 * 512L, END = 8L << 20;
uint8_t data[512];

uint8_t receive() { return SPI.transfer(0xFF); }

uint8_t answer() {
  uint8_t value = 0xFF;
  for (uint8_t i = 0; i < 8 && value == 0xFF; i++) value = receive();
  return value;
}

void show(uint8_t value) {
  Serial.print(value < 16 ? " 0" : " ");
  Serial.print(value, HEX);
}

void heading(const char *name) {
  Serial.print(";\n");
  Serial.print(name);
}

void command(uint8_t index, uint32_t argument, uint8_t following = 0, uint8_t spoil = 0) {
  uint8_t crc = 0;
  for (int8_t shift = 32; shift >= 0; shift -= 8) {
    uint8_t value = shift == 32 ? 0x40 | index : argument >> shift;
    SPI.transfer(value);
    crc ^= value;
    for (uint8_t bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc & 0x80 ? 0x12 : 0);
  }
  SPI.transfer((crc | 1) ^ spoil);
  show(answer());
  while (following--) show(receive());
}

// Shows the token, `shown` bytes from `first` on, and "crc" if that is wrong.
void readData(uint16_t length, uint16_t first = 0, uint8_t shown = 1) {
  uint8_t token = answer();
  show(token);
  if (token != 0xFE) return;
  uint16_t crc = 0;
  for (uint16_t i = 0; i < length; i++) crc = _crc_xmodem_update(crc, data[i] = receive());
  if (SPI.transfer16(0xFFFF) != crc) Serial.print(" crc");
  while (shown--) show(data[first++]);
}

void awaitReady() {
  if (receive() == 0) Serial.print(" busy");
  while (receive() != 0xFF) {}
}

void writeData(uint8_t token, uint8_t fill, uint8_t spoil = 0) {
  uint16_t crc = 0;
  SPI.transfer(token);
  for (uint16_t i = 0; i < 512; i++) {
    SPI.transfer(fill);
    crc = _crc_xmodem_update(crc, fill);
  }
  SPI.transfer16(crc ^ spoil);
  uint8_t response = receive() & 0x1F;
  awaitReady();
  show(response);
}

void releaseBus() {
  digitalWrite(CS, HIGH);
  receive();
  digitalWrite(CS, LOW);
}

void start() {
  heading("start");
  command(58, 0);
  command(0, 0);
  command(8, 0x1AA, 4);
  command(17, 0);
  command(55, 0);
  command(41, 1L << 30);
  command(58, 0, 4);
}

void setup() {
  Serial.begin(1000000);
  pinMode(CD, INPUT_PULLUP);
  SPI.begin();
  SPI.beginTransaction(SPISettings(8000000, MSBFIRST, SPI_MODE0));
  digitalWrite(CS, LOW);
  start();

  heading("size");
  command(9, 0);
  readData(16, 0, 0);
  uint32_t cSize = (data[6] & 3) << 10 | data[7] << 2 | data[8] >> 6;
  Serial.print(' ');
  Serial.print((cSize + 1) << (((data[9] & 3) << 1 | data[10] >> 7) + 2 + (data[5] & 15)));
  heading("cid");
  command(10, 0);
  readData(16, 1, 2);
  heading("partition");
  command(17, 0);
  readData(512, 510, 2);
  command(17, data[454] * 512L);
  readData(512, 0, 0);
  Serial.print(' ');
  Serial.write(data + 54, 5);

  heading("single");
  command(24, FREE);
  writeData(0xFE, 0xA1);
  command(13, 0, 1);
  heading("multiple");
  command(25, FREE + 512);
  writeData(0xFC, 0xB2);
  releaseBus();
  writeData(0xFC, 0xC3);
  SPI.transfer(0xFD);
  command(55, 0);
  command(22, 0);
  readData(4, 3);
  heading("erase");
  command(38, 0);
  command(32, FREE + 512);
  command(33, FREE + 512);
  command(38, 0);
  awaitReady();
  heading("read");
  command(18, FREE);
  for (uint8_t i = 0; i < 3; i++) releaseBus(), readData(512, 511);
  command(12, 0);

  heading("refused");
  command(17, END);
  command(17, 1);
  command(5, 0);
  command(18, END - 512);
  readData(512);
  readData(512);
  command(12, 0);
  heading("crc");
  command(13, 0, 1, 2);
  command(59, 1);
  command(13, 0, 0, 2);
  command(24, FREE);
  writeData(0xFE, 0xEE, 1);
  heading("part");
  command(16, 4);
  command(17, FREE + 508);
  readData(4);
  heading("");

  while (digitalRead(CD)) {}
  heading("out");
  command(0, 0);
  heading("");
  while (!digitalRead(CD)) {}
  start();
  heading("kept");
  command(17, FREE);
  readData(512);
  heading("");
}

void loop() {}
