// An I2C terminal, in hex. `68w0e01;` writes two bytes to 0x68, and `68r02;` reads two and prints them.
#include <Wire.h>

char next() {
  while (!Serial.available()) {}
  return Serial.read();
}

byte hexFrom(char first) {
  char digits[] = {first, next(), 0};
  return strtol(digits, nullptr, 16);
}

void setup() {
  Serial.begin(115200);
  Wire.begin();
}

void loop() {
  byte address = hexFrom(next());
  if (next() == 'w') {
    Wire.beginTransmission(address);
    for (char first; (first = next()) != ';';) Wire.write(hexFrom(first));
    if (Wire.endTransmission()) Serial.print("absent");
    return;
  }
  Wire.requestFrom(address, hexFrom(next()));
  Serial.print('=');
  for (int value; (value = Wire.read()) >= 0;) {
    Serial.print(value >> 4, HEX);
    Serial.print(value & 15, HEX);
  }
  Serial.print(next());
}
