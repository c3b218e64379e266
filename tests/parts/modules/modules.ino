#include <SoftwareSerial.h>
#include <Wire.h>

SoftwareSerial phone(8, 9);
volatile byte pulses;

void command(byte low) {
  Wire.beginTransmission(0x58);
  Wire.write(0x20);
  Wire.write(low);
  Wire.endTransmission();
}

void measureAir() {
  command(0x08);
  Serial.print(Wire.requestFrom(0x58, 6) ? "early" : "busy");
  delay(12);
  Wire.requestFrom(0x58, 6);
  while (Wire.available()) Serial.print(" " + String(Wire.read(), HEX));
  Serial.println();
}

void setup() {
  Serial.begin(115200);
  phone.begin(9600);
  pinMode(4, INPUT_PULLUP);
  pinMode(5, OUTPUT);
  pinMode(6, OUTPUT);
  attachInterrupt(digitalPinToInterrupt(2), [] { pulses++; }, FALLING);
  Wire.begin();
  command(0x03);
  Serial.println("ready");
}

void loop() {
  if (!phone.available()) return;
  char digit = phone.read();
  if (digit == 'a') return measureAir();
  digitalWrite(5, digit & 1);
  digitalWrite(6, digit & 2);
  Serial.println(String("got ") + digit + " after " + pulses + " pulses");
}
