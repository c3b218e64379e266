// Toggles pin 2 every 50 ms, on any board.
void setup() { pinMode(2, OUTPUT); }

void loop() {
  delay(50);
  digitalWrite(2, !digitalRead(2));
}
