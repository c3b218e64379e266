// With the Wire library: a slave that answers a byte with the next one, or, if the EEPROM says so, a master that asks.
#include <EEPROM.h>
#include <Wire.h>

const uint8_t ADDRESS = 0x2a;
static uint8_t kept;

void setup() {
  if (EEPROM.read(0) != 'm') {
    Wire.begin(ADDRESS);
    Wire.onReceive([](int) { kept = Wire.read(); });
    return Wire.onRequest([] { Wire.write(kept + 1); });
  }
  Serial.begin(1000000);
  Wire.begin();
  delay(2);
  Wire.beginTransmission(ADDRESS);
  Wire.write('A');
  Serial.print(Wire.endTransmission());
  Wire.requestFrom(ADDRESS, uint8_t(1));
  Serial.write(Wire.read());
  Serial.println();
}

void loop() {}
