// Each letter that arrives reads one sensor.
const byte TRIG = 4, ECHO = 5, DT = 6, SCK_PIN = 7;

void printHex(byte value) {
  Serial.print(value >> 4, HEX);
  Serial.print(value & 15, HEX);
}

void readDht(byte pin, byte startMillis) {
  byte frame[5] = {};
  pinMode(pin, OUTPUT);
  delay(startMillis);
  pinMode(pin, INPUT);
  if (!pulseIn(pin, HIGH, 500)) return (void)Serial.print("silent");
  for (byte bit = 0; bit < 40; bit++) frame[bit / 8] = frame[bit / 8] << 1 | (pulseIn(pin, HIGH, 500) > 48);
  for (byte value : frame) printHex(value);
}

void readSonar() {
  digitalWrite(TRIG, HIGH);
  delayMicroseconds(10);
  digitalWrite(TRIG, LOW);
  Serial.print(pulseInLong(ECHO, HIGH) * 0.017, 0);
}

void readScale() {
  while (digitalRead(DT)) {}
  long counts = 0;
  for (byte pulse = 0; pulse < 25; pulse++) {
    digitalWrite(SCK_PIN, HIGH);
    digitalWrite(SCK_PIN, LOW);
    if (pulse < 24) counts = counts << 1 | digitalRead(DT);
  }
  Serial.print(counts << 8 >> 8);
}

// 1-Wire, on pin 8.
bool pulse(unsigned low, unsigned untilSample, unsigned rest) {
  noInterrupts();
  DDRB |= 1;
  delayMicroseconds(low);
  DDRB &= ~1;
  delayMicroseconds(untilSample);
  bool isHigh = PINB & 1;
  interrupts();
  delayMicroseconds(rest);
  return isHigh;
}

bool slot(bool bit) { return bit ? pulse(3, 10, 50) : pulse(60, 2, 2); }

byte exchange(byte sent) {
  for (byte bit = 0; bit < 8; bit++) sent = sent >> 1 | slot(sent & 1) << 7;
  return sent;
}

void command(byte code) {
  if (pulse(480, 70, 410)) Serial.print("absent");
  exchange(code);
}

// Finds one sensor, and prints its address and its scratchpad's first five bytes.
void search(byte code, bool choice) {
  byte rom[8] = {};
  command(code);
  for (byte index = 0; index < 64; index++) {
    bool bit = slot(1), complement = slot(1);
    if (bit && complement) return (void)Serial.print("none");
    if (bit == complement) bit = choice;
    slot(bit);
    rom[index / 8] |= bit << index % 8;
  }
  command(0x55);
  for (byte value : rom) exchange(value);
  for (byte value : rom) printHex(value);
  exchange(0xbe);
  Serial.print(' ');
  for (byte index = 0; index < 5; index++) printHex(exchange(0xff));
}

void convert() {
  command(0xcc);
  exchange(0x44);
  unsigned long start = millis();
  while (!slot(1)) delay(1);
  Serial.print((millis() - start + 2) / 5 * 5);
}

void configure() {
  const byte bytes[] = {0x4e, 100, 0, 0x00};
  command(0xcc);
  for (byte value : bytes) exchange(value);
}

void setup() {
  Serial.begin(115200);
  pinMode(TRIG, OUTPUT);
  pinMode(SCK_PIN, OUTPUT);
}

void loop() {
  switch (Serial.read()) {
    case 'a': readDht(2, 1); break;
    case 'b': readDht(3, 1); break;
    case 'B': readDht(3, 18); break;
    case 'd': readSonar(); break;
    case 'w': readScale(); break;
    case 'p': digitalWrite(SCK_PIN, !digitalRead(SCK_PIN)); break;
    case '0': search(0xf0, 0); break;
    case '1': search(0xf0, 1); break;
    case '!': search(0xec, 1); break;
    case 'c': convert(); break;
    case '9': configure(); break;
    default: return;
  }
  Serial.print(';');
}
