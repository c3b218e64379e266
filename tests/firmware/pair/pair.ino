// Both ends of a link between two boards. The EEPROM's first byte picks the role.
#include <EEPROM.h>
#include <SPI.h>
#include <Wire.h>
#include <avr/sleep.h>

volatile uint8_t kept;

ISR(SPI_STC_vect) { SPDR = SPDR + 1; }

void spiMaster() {
  SPI.begin();
  delay(2);
  digitalWrite(SS, LOW);
  for (uint8_t sent = 0x35; sent < 0xf0; sent += 0x31) {
    Serial.print(SPI.transfer(sent), HEX);
    Serial.print(' ');
    delayMicroseconds(20);
  }
}

void spiSlave() {
  pinMode(MISO, OUTPUT);
  SPCR = _BV(SPE) | _BV(SPIE);
  SPDR = 0xa5;
}

void i2cMaster() {
  Wire.begin();
  Wire.setClock(400000);
  delay(2);
  for (uint8_t address = 7; address <= 8; address++) {
    Wire.beginTransmission(address);
    Wire.write(21);
    Serial.print(Wire.endTransmission());
    Serial.print(' ');
  }
  Wire.requestFrom(8, 1);
  Serial.print(Wire.read());
}

void i2cSlave() {
  Wire.begin(8);
  Wire.onReceive([](int) { kept = Wire.read(); });
  Wire.onRequest([] { Wire.write(2 * kept); });
}

void askOverSerial() {
  delay(2);
  Serial.print("ping;");
  String answer = Serial.readStringUntil('!');
  Serial.print(answer);
}

void answerOverSerial() {
  String question = Serial.readStringUntil(';');
  question.toUpperCase();
  Serial.print(question + '!');
}

// Counts the cycles from raising pin 3 until pin 2 follows.
void knock() {
  pinMode(3, OUTPUT);
  digitalWrite(3, LOW);
  TCCR1A = 0;
  TCCR1B = _BV(CS10);
  for (uint8_t round = 0; round < 3; round++) {
    delay(30);
    cli();
    TCNT1 = 0;
    PORTD |= _BV(3);
    loop_until_bit_is_set(PIND, 2);
    uint16_t cycles = TCNT1;
    sei();
    digitalWrite(3, LOW);
    Serial.print(cycles);
    Serial.print(' ');
  }
}

void followByPolling() {
  pinMode(3, OUTPUT);
  cli();
  for (;;) {
    loop_until_bit_is_set(PIND, 2);
    PORTD |= _BV(3);
    loop_until_bit_is_clear(PIND, 2);
    PORTD &= ~_BV(3);
  }
}

void followFromSleep() {
  pinMode(3, OUTPUT);
  TIMSK0 = 0;
  attachInterrupt(0, [] { digitalWrite(3, digitalRead(2)); }, CHANGE);
  for (;;) sleep_mode();
}

void resetTheOther() {
  delay(10);
  pinMode(3, OUTPUT);
  delay(1);
  pinMode(3, INPUT);
}

void (*const roles[])() = {
    [] {}, spiMaster, spiSlave, i2cMaster, i2cSlave, askOverSerial, answerOverSerial,
    knock, followByPolling, followFromSleep, resetTheOther,
};

void setup() {
  Serial.begin(115200);
  roles[EEPROM.read(0)]();
  Serial.println(".");
}

void loop() { delay(100); }
