// The knob dims the LED while the button is down.
void setup() { pinMode(2, INPUT_PULLUP); }

void loop() {
  analogWrite(9, digitalRead(2) ? 0 : analogRead(A0) / 4);
  delay(10);
}
