// Does what each line says: a letter and a number.
#include <SPI.h>

const byte PL = 7, MR = 8, STCP = 10;

void pulse(byte pin) {
  digitalWrite(pin, !digitalRead(pin));
  digitalWrite(pin, !digitalRead(pin));
}

// `shiftIn` reads after each rising edge, so the clock must be high when the 74HC165 loads.
byte readByHand() {
  digitalWrite(SCK, HIGH);
  pulse(PL);
  return shiftIn(MISO, SCK, MSBFIRST);
}

byte transfer(unsigned word) {
  pulse(PL);
  SPI.begin();
  SPI.beginTransaction(SPISettings(8000000, MSBFIRST, SPI_MODE0));
  byte received = SPI.transfer16(word) >> 8;
  SPI.end();
  digitalWrite(STCP, LOW);
  pulse(STCP);
  return received;
}

void setup() {
  Serial.begin(115200);
  digitalWrite(PL, HIGH);
  digitalWrite(MR, HIGH);
  for (byte pin = 2; pin <= 13; pin++) pinMode(pin, pin == MISO ? INPUT : OUTPUT);
}

void loop() {
  if (!Serial.available()) return;
  char command = Serial.read();
  unsigned number = strtoul(Serial.readStringUntil('\n').c_str(), nullptr, 0), answer = 0;
  switch (command) {
    case 'o': shiftOut(MOSI, SCK, MSBFIRST, number); break;
    case 'i': answer = readByHand(); break;
    case 't': answer = transfer(number); break;
    case 'p': pulse(number); break;
    case 'h': digitalWrite(number, HIGH); break;
    case 'l': digitalWrite(number, LOW); break;
    case 'a': answer = analogRead(A0); break;
  }
  Serial.println("done " + String(answer, HEX) + ".");
}
