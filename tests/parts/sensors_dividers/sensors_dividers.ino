// Prints three dividers for each byte that arrives. Pin 2 feeds one, only while it is read.
void setup() {
  Serial.begin(115200);
  pinMode(2, OUTPUT);
}

void loop() {
  if (Serial.read() < 0) return;
  digitalWrite(2, HIGH);
  for (byte pin = A0; pin <= A2; pin++) {
    Serial.print(analogRead(pin));
    Serial.print(pin == A2 ? ';' : ' ');
  }
  digitalWrite(2, LOW);
}
