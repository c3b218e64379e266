// Copies pin 2 to pin 3, on any board.
void setup() { pinMode(3, OUTPUT); }

void loop() { digitalWrite(3, digitalRead(2)); }
