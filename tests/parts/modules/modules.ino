#include <SoftwareSerial.h>

SoftwareSerial phone(8, 9);
volatile byte pulses;

void setup() {
  Serial.begin(115200);
  phone.begin(9600);
  pinMode(4, INPUT_PULLUP);
  pinMode(5, OUTPUT);
  pinMode(6, OUTPUT);
  attachInterrupt(digitalPinToInterrupt(2), [] { pulses++; }, FALLING);
  Serial.println("ready");
}

void loop() {
  if (!phone.available()) return;
  char digit = phone.read();
  digitalWrite(5, digit & 1);
  digitalWrite(6, digit & 2);
  Serial.println(String("got ") + digit + " after " + pulses + " pulses");
}
