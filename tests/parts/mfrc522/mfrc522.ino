// Passes lines of hexadecimal bytes to a card, and prints its answer, or "none" when the reader's timer runs out.
// A line that starts with `+` gets a CRC, one with `7` is a short frame, and one with `!` authenticates.
#include <SPI.h>

const uint8_t CS = 10, RST = 9, IRQ = 2;
enum { COMMAND = 1, COM_I_EN, COM_IRQ = 4, STATUS_2 = 8, FIFO_DATA, FIFO_LEVEL, BIT_FRAMING = 0x0D, MODE = 0x11, TX_MODE };
enum { TX_CONTROL = 0x14, CRC_HIGH = 0x21, CRC_LOW, T_MODE = 0x2A, T_PRESCALER, T_RELOAD_LOW = 0x2D, VERSION = 0x37 };

uint8_t transfer(uint8_t address, uint8_t value) {
  digitalWrite(CS, LOW);
  SPI.transfer(address);
  value = SPI.transfer(value);
  digitalWrite(CS, HIGH);
  return value;
}

uint8_t get(uint8_t address) { return transfer(0x80 | address << 1, 0); }
void set(uint8_t address, uint8_t value) { transfer(address << 1, value); }

void show(uint8_t value) {
  if (value < 16) Serial.print(0);
  Serial.print(value, HEX);
}

void setup() {
  Serial.begin(1000000);
  SPI.begin();
  set(MODE, 0);
  pinMode(RST, OUTPUT);
  digitalWrite(RST, HIGH);
  Serial.print("reset ");
  show(get(VERSION));
  show(get(MODE));

  set(MODE, 0x3D);
  set(FIFO_DATA, 0x12);
  set(FIFO_DATA, 0x34);
  set(COMMAND, 0x03);
  Serial.print(" crc ");
  show(get(CRC_HIGH));
  show(get(CRC_LOW));

  // 200 steps of 25 µs.
  set(T_MODE, 0x80);
  set(T_PRESCALER, 169);
  set(T_RELOAD_LOW, 199);
  set(COM_I_EN, 0xB1);
  set(TX_CONTROL, 0x83);
  Serial.println(";");
}

void loop() {
  if (!Serial.available()) return;
  String line = Serial.readStringUntil(';');
  if (line == "plain") return set(STATUS_2, 0);
  set(COMMAND, 0);
  set(COM_IRQ, 0x7F);
  set(TX_MODE, line[0] == '+' ? 0x80 : 0);
  for (uint8_t i = 1; i < line.length(); i += 2) set(FIFO_DATA, strtol(line.substring(i, i + 2).c_str(), 0, 16));
  set(COMMAND, line[0] == '!' ? 0x0E : 0x0C);
  set(BIT_FRAMING, line[0] == '7' ? 0x87 : 0x80);
  unsigned long start = micros();
  while (digitalRead(IRQ)) {}
  unsigned long waited = micros() - start;

  Serial.print('=');
  if (get(COM_IRQ) & 1) Serial.print("none in " + String((waited + 500) / 1000));
  while (get(FIFO_LEVEL)) show(get(FIFO_DATA));
  Serial.println(';');
}
