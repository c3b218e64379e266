// A chain of WS2812 parts on pin 8, and two APA102 matrices on SPI.
#include <SPI.h>

// High for 5 cycles or 11: 312 or 687 ns.
void sendByte(uint8_t byte) {
  for (uint8_t bit = 0; bit < 8; bit++, byte <<= 1) {
    if (byte & 0x80) asm volatile("sbi 5, 0\n .rept 9\n nop\n .endr\n cbi 5, 0");
    else asm volatile("sbi 5, 0\n .rept 3\n nop\n .endr\n cbi 5, 0");
  }
}

void sendColor(uint8_t red, uint8_t green, uint8_t blue) {
  noInterrupts();
  sendByte(green);
  sendByte(red);
  sendByte(blue);
  interrupts();
}

void setup() {
  Serial.begin(115200);
  pinMode(8, OUTPUT);
  pinMode(2, OUTPUT);
  SPI.begin();
  uint8_t frame[] = {0, 0, 0, 0, 0xff, 1, 2, 3, 0xe0, 0, 0, 0, 0xe1, 0, 31, 248, 0xff, 0x80, 0, 0};
  SPI.transfer(frame, sizeof frame);

  for (uint8_t led = 0; led < 18; led++) sendColor(led, 0x80, 0x01);
  digitalWrite(2, HIGH);
  while (Serial.read() < 0) {}
  // Two LEDs, and a third of the next.
  sendColor(0, 0, 0);
  sendColor(0xff, 0, 0);
  sendByte(0xff);
  delay(1);
  sendColor(0, 0, 0);
  Serial.println("short frames");
}

void loop() {}
