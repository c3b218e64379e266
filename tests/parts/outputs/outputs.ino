// Does what each line says: a letter and a number.
const byte COIL_STEPS[] = {0b0101, 0b0110, 0b1010, 0b1001};
int position, pulse;

void step(int count) {
  for (int left = abs(count); left > 0; left--) {
    position += count > 0 ? 1 : -1;
    for (byte pin = 0; pin < 4; pin++) digitalWrite(A0 + pin, bitRead(COIL_STEPS[position & 3], pin));
  }
}

void stepDriver(int count) {
  digitalWrite(3, count > 0);
  for (int left = abs(count); left > 0; left--) {
    digitalWrite(2, HIGH);
    digitalWrite(2, LOW);
  }
}

void runMotors(int duty) {
  digitalWrite(11, duty > 0);
  digitalWrite(12, duty < 0);
  analogWrite(5, abs(duty));
}

void setup() {
  Serial.begin(115200);
  for (byte pin = 2; pin <= A3; pin++) pinMode(pin, OUTPUT);
}

void loop() {
  if (pulse) {
    noInterrupts();
    digitalWrite(9, HIGH);
    delayMicroseconds(pulse);
    digitalWrite(9, LOW);
    interrupts();
    delay(18);
  }
  if (!Serial.available()) return;
  char command = Serial.read();
  int number = Serial.readStringUntil('\n').toInt();
  switch (command) {
    case 'p': pulse = number; break;
    case 't': number ? tone(8, number) : noTone(8); break;
    case 's': step(number); break;
    case 'd': stepDriver(number); break;
    case 'm': runMotors(number); break;
    case 'h': digitalWrite(number, HIGH); break;
    case 'l': digitalWrite(number, LOW); break;
  }
  Serial.println("done");
}
