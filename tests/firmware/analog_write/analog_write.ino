// A quarter duty on each PWM pin.
void setup() {
  for (uint8_t pin = 0; pin < NUM_DIGITAL_PINS; pin++) {
    if (digitalPinToTimer(pin) != NOT_ON_TIMER) analogWrite(pin, 64);
  }
}

void loop() {}
