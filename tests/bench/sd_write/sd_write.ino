// Writes blocks to a microSD card as Arduino's SD library does: one at a time, byte by byte at 4 MHz, each followed by
// a wait while the card is busy and by a check of its status.
#include <SPI.h>

const uint8_t CS = 10;
const uint16_t FIRST_BLOCK = 1024, BLOCKS = 8000;

SPISettings settings(250000, MSBFIRST, SPI_MODE0);
uint8_t block[512];

uint8_t receive() { return SPI.transfer(0xFF); }

void select() {
  SPI.beginTransaction(settings);
  digitalWrite(CS, LOW);
}

void deselect() {
  digitalWrite(CS, HIGH);
  SPI.endTransaction();
}

bool awaitByte(uint8_t wanted) {
  unsigned long start = millis();
  while (receive() != wanted) {
    if (millis() - start > 300) return false;
  }
  return true;
}

uint8_t command(uint8_t index, uint32_t argument) {
  awaitByte(0xFF);
  SPI.transfer(0x40 | index);
  for (int8_t shift = 24; shift >= 0; shift -= 8) SPI.transfer(argument >> shift);
  SPI.transfer(index == 0 ? 0x95 : 0xFF);
  uint8_t response = 0xFF;
  for (uint8_t i = 0; i < 8 && response & 0x80; i++) response = receive();
  return response;
}

bool writeBlock(uint32_t number) {
  if (command(24, number * 512)) return false;
  SPI.transfer(0xFE);
  for (uint16_t i = 0; i < 512; i++) SPI.transfer(block[i]);
  receive();
  receive();
  return (receive() & 0x1F) == 0x05 && awaitByte(0xFF) && !command(13, 0) && !receive();
}

void setup() {
  Serial.begin(115200);
  digitalWrite(CS, HIGH);
  SPI.begin();
  select();
  command(0, 0);
  for (uint8_t i = 0; i < 100 && (command(55, 0), command(41, 0)); i++) {}
  deselect();
  settings = SPISettings(4000000, MSBFIRST, SPI_MODE0);

  for (uint16_t number = 0; number < BLOCKS; number++) {
    for (uint16_t i = 0; i < 512; i++) block[i] = number + i;
    select();
    bool isWritten = writeBlock(FIRST_BLOCK + number);
    deselect();
    if (!isWritten) {
      Serial.println("failed");
      return;
    }
  }
  Serial.print(BLOCKS);
  Serial.print(" blocks in ");
  Serial.print(millis());
  Serial.println(" ms");
  Serial.println("done");
}

void loop() {}
