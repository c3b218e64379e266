// Three colour displays share the SPI bus. Each byte from the serial port begins the next stage.
#include <SPI.h>
#include <Wire.h>

const uint8_t RST = 5, IL9163 = 6, ST7789 = 7, TOUCH = 8, DC = 9, ILI9341 = 10;
uint8_t selected;

void select(uint8_t cs) {
  digitalWrite(selected, HIGH);
  digitalWrite(selected = cs, LOW);
}

template <class... Bytes> void command(uint8_t code, Bytes... bytes) {
  const int all[] = {code, bytes...};
  for (uint8_t i = 0; i <= sizeof...(bytes); i++) {
    digitalWrite(DC, i > 0);
    SPI.transfer(all[i]);
  }
  digitalWrite(DC, HIGH);
}

// Red and green above blue and white.
void square(uint8_t madctl, int x, int y) {
  command(0x36, madctl);
  command(0x3a, 0x55);
  command(0x2a, x >> 8, x, (x + 1) >> 8, x + 1);
  command(0x2b, y >> 8, y, (y + 1) >> 8, y + 1);
  command(0x2c, 0xf8, 0x00, 0x07, 0xe0, 0x00, 0x1f, 0xff, 0xff);
}

void switchOn() {
  command(0x11);
  command(0x29);
}

void report(const char *name, uint8_t code, uint8_t count) {
  command(code);
  Serial.print(name);
  while (count--) {
    Serial.print(' ');
    Serial.print(SPI.transfer(0), HEX);
  }
  Serial.println(';');
}

void stage(const char *name) {
  Serial.println(name);
  while (Serial.read() < 0) {}
}

void readTouch(uint8_t first, uint8_t count) {
  Wire.beginTransmission(0x38);
  Wire.write(first);
  Wire.endTransmission(false);
  Wire.requestFrom((uint8_t)0x38, count);
}

void setup() {
  Serial.begin(115200);
  for (uint8_t pin = RST; pin <= ILI9341; pin++) {
    digitalWrite(pin, HIGH);
    pinMode(pin, OUTPUT);
  }
  SPI.begin();
  select(selected = ILI9341);
  square(0x48, 10, 20);
  stage("asleep");
  switchOn();
  report("power", 0x0a, 1);
  report("id", 0xd3, 4);
  report("memory", 0x2e, 7);
  stage("portrait");
  command(0x33, 0, 10, 1, 44, 0, 10);
  command(0x37, 0, 15);
  stage("scrolled");
  command(0x13);
  command(0x36, 0x28);
  command(0x3a, 0x66);
  command(0x2a, 1, 63, 1, 64);
  command(0x2b, 0, 0, 0, 0);
  command(0x2c, 0x13, 0x57, 0x9b, 0xff, 0xff, 0xff);
  stage("landscape");
  command(0x36, 0x00);
  command(0x21);
  stage("mirrored");

  // As with CS tied low, the clock rises to its idle level while the display is selected.
  select(ST7789);
  digitalWrite(RST, LOW);
  digitalWrite(RST, HIGH);
  SPI.setDataMode(SPI_MODE3);
  switchOn();
  square(0xc0, 0, 80);
  select(IL9163);
  switchOn();
  square(0x08, 126, 126);
  select(TOUCH);
  switchOn();
  square(0x08, 0, 0);
  stage("others");
  digitalWrite(RST, LOW);
  Wire.begin();
  readTouch(0xa3, 1);
  Serial.print("chip ");
  Serial.println(Wire.read());
}

void loop() {
  static String last = "up";
  readTouch(0x02, 5);
  uint8_t bytes[5];
  Wire.readBytes(bytes, 5);
  String now = "up";
  if (bytes[0]) now = String("at ") + word(bytes[1] & 15, bytes[2]) + "," + word(bytes[3] & 15, bytes[4]);
  if (now != last) Serial.println(last = now);
  delay(1);
}
