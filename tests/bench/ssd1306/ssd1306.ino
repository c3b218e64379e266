// An animation on an SSD1306 over I2C at 400 kHz. As in Wire, an interrupt sends each byte of a 32-byte buffer while
// the program waits. Wire itself gives up when nothing answers, so it would do less work on a peer with no display.
#include <util/twi.h>

const uint8_t ADDRESS = 0x3c, COMMANDS = 0x00, DATA = 0x40;
const uint8_t GO = _BV(TWINT) | _BV(TWEN) | _BV(TWIE);
const uint8_t SETUP[] = {0x8d, 0x14, 0x20, 0x00, 0xa1, 0xc8, 0xaf};
const uint8_t WHOLE_SCREEN[] = {0x22, 0, 7, 0x21, 0, 127};

uint8_t picture[1024], buffer[32];
volatile uint8_t sent, length;
volatile bool busy;

ISR(TWI_vect) {
  if (TW_STATUS == TW_START) {
    TWDR = ADDRESS << 1 | TW_WRITE;
    TWCR = GO;
  } else if (sent < length) {
    TWDR = buffer[sent++];
    TWCR = GO;
  } else {
    TWCR = GO | _BV(TWSTO);
    while (TWCR & _BV(TWSTO)) {}
    busy = false;
  }
}

void send(uint8_t control, const uint8_t *bytes, uint16_t count) {
  while (count) {
    buffer[0] = control;
    for (length = 1; length < sizeof buffer && count; count--) buffer[length++] = *bytes++;
    sent = 0;
    busy = true;
    TWCR = GO | _BV(TWSTA);
    while (busy) {}
  }
}

void plot(uint8_t x, uint8_t y) { picture[x % 128 + y % 64 / 8 * 128] |= 1 << y % 8; }

void setup() {
  Serial.begin(115200);
  digitalWrite(SDA, HIGH);
  digitalWrite(SCL, HIGH);
  TWBR = (F_CPU / 400000 - 16) / 2;
  TWCR = _BV(TWEN);
  send(COMMANDS, SETUP, sizeof SETUP);
  for (uint16_t frame = 0; frame < 1000; frame++) {
    memset(picture, 0, sizeof picture);
    for (uint8_t sprite = 1; sprite <= 4; sprite++) {
      for (uint16_t dot = 0; dot < 256; dot++) plot(frame * sprite + dot % 16, frame + sprite * 16 + dot / 16);
    }
    send(COMMANDS, WHOLE_SCREEN, sizeof WHOLE_SCREEN);
    send(DATA, picture, sizeof picture);
    Serial.print("frame ");
    Serial.println(frame);
  }
  Serial.println("done");
}

void loop() {}
