// Searches and replaces bytes in the first blocks of an SD card. A line from the serial port has both in hexadecimal,
// as in "6F6C64 6E6577", and the answer is "found N;".
#include <SPI.h>

uint8_t block[512];

void await(uint8_t wanted) {
  while (SPI.transfer(0xFF) != wanted) {}
}

void command(uint8_t index, uint32_t argument, uint8_t response = 0) {
  await(0xFF);
  SPI.transfer(0x40 | index);
  for (int8_t shift = 24; shift >= 0; shift -= 8) SPI.transfer(argument >> shift);
  SPI.transfer(0x95);
  await(response);
}

uint8_t readHex(uint8_t *bytes, char end) {
  String digits = Serial.readStringUntil(end);
  for (uint8_t i = 0; i < digits.length(); i += 2) bytes[i / 2] = strtol(digits.substring(i, i + 2).c_str(), 0, 16);
  return digits.length() / 2;
}

void setup() {
  Serial.begin(115200);
  SPI.begin();
  SPI.setClockDivider(SPI_CLOCK_DIV2);
  digitalWrite(SS, LOW);
  command(0, 0, 1);
  command(1, 0);
}

void loop() {
  if (!Serial.available()) return;
  uint8_t old[16], replacement[16], found = 0;
  uint8_t oldLength = readHex(old, ' '), newLength = readHex(replacement, '\n');
  for (uint32_t address = 0; address < 200 * 512L; address += 512) {
    command(17, address);
    await(0xFE);
    memset(block, 0xFF, 512);
    SPI.transfer(block, 512);
    SPI.transfer16(0xFFFF);
    uint8_t *place = (uint8_t *)memmem(block, 512, old, oldLength);
    if (!place) continue;
    found++;
    memcpy(place, replacement, newLength);
    command(24, address);
    SPI.transfer(0xFE);
    SPI.transfer(block, 512);
    SPI.transfer16(0xFFFF);
  }
  Serial.println("found " + String(found) + ";");
}
