// Raises each digital pin in turn, then prints each analog input. The EEPROM says how many there are of each.
#include <EEPROM.h>

void setup() {
  Serial.begin(1000000);
  Serial.println("go");
  for (uint8_t pin = 2; pin < EEPROM.read(0); pin++) {
    pinMode(pin, OUTPUT);
    digitalWrite(pin, HIGH);
    delayMicroseconds(1500);
    digitalWrite(pin, LOW);
  }
  for (uint8_t input = 0; input < EEPROM.read(1); input++) {
    Serial.print(analogRead(input));
    Serial.print(' ');
  }
  Serial.println('.');
}

void loop() {}
