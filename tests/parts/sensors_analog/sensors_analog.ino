// Prints all analog inputs for each byte that arrives.
void setup() { Serial.begin(115200); }

void loop() {
  if (Serial.read() < 0) return;
  for (byte pin = A0; pin <= A5; pin++) {
    Serial.print(analogRead(pin));
    Serial.print(pin == A5 ? ';' : ' ');
  }
}
