// Full-screen redraws of an ILI9341 over hardware SPI at 8 MHz: a fill, then large text, which is a window a dot.
#include <SPI.h>

const uint8_t DC = _BV(1), CS = _BV(2);
const uint8_t SLPOUT = 0x11, DISPON = 0x29, CASET = 0x2a, PASET = 0x2b, RAMWR = 0x2c, MADCTL = 0x36, COLMOD = 0x3a;

inline void send(uint8_t byte) {
  SPDR = byte;
  while (!(SPSR & _BV(SPIF))) {}
}

void command(uint8_t code) {
  PORTB &= ~DC;
  send(code);
  PORTB |= DC;
}

void span(uint8_t code, uint16_t first, uint16_t length) {
  command(code);
  SPI.transfer16(first);
  SPI.transfer16(first + length - 1);
}

void select() {
  SPI.beginTransaction(SPISettings(8000000, MSBFIRST, SPI_MODE0));
  PORTB &= ~CS;
}

void deselect() {
  PORTB |= CS;
  SPI.endTransaction();
}

void fill(uint16_t x, uint16_t y, uint16_t width, uint16_t height, uint16_t color) {
  select();
  span(CASET, x, width);
  span(PASET, y, height);
  command(RAMWR);
  for (uint32_t left = (uint32_t)width * height; left; left--) {
    send(color >> 8);
    send(color);
  }
  deselect();
}

void setup() {
  Serial.begin(115200);
  PORTB |= DC | CS;
  DDRB |= DC | CS;
  SPI.begin();
  select();
  command(MADCTL);
  send(0x48);
  command(COLMOD);
  send(0x55);
  command(SLPOUT);
  delay(5);
  command(DISPON);
  deselect();
  for (uint8_t frame = 0; frame < 6; frame++) {
    fill(0, 0, 240, 320, frame * 0x0c63);
    for (uint16_t dot = 0; dot < 1000; dot++) fill(dot % 50 * 4, dot / 50 * 4, 2, 2, 0xffff);
    Serial.print("frame ");
    Serial.println(frame);
  }
  Serial.println("done");
}

void loop() {}
