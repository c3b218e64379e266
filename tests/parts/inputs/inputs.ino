// Prints what happens to a keypad, a joystick, an encoder, an IR receiver and a dial.
volatile int detents;
volatile unsigned long frame, lastBurst;
volatile byte bits;
volatile bool isRepeat;

void onDetent() { detents += digitalRead(A3) ? 1 : -1; }

// NEC's times from one burst to the next are 13.5 ms for a leader, 11.25 ms for a repeat, and 1.125 or 2.25 ms for a bit.
void onBurst() {
  unsigned long now = micros();
  long gap = now - lastBurst;
  lastBurst = now;
  if (abs(gap - 13500) < 50) bits = 0;
  if (abs(gap - 11250) < 50) isRepeat = true;
  if (abs(gap - 1125) < 50 || abs(gap - 2250) < 50) {
    frame = frame >> 1 | (gap > 1500 ? 1UL << 31 : 0);
    bits++;
  }
}

unsigned scanKeys() {
  unsigned keys = 0;
  for (byte row = 0; row < 4; row++) {
    pinMode(4 + row, OUTPUT);
    for (byte column = 0; column < 4; column++) bitWrite(keys, 4 * row + column, !digitalRead(8 + column));
    pinMode(4 + row, INPUT);
  }
  return keys;
}

void say(const char *name, const String &value) { Serial.println(String(name) + " " + value + "."); }

#define SAY_CHANGES(name, reading, start) { \
  static long before = start;               \
  long now = reading;                       \
  if (now != before) say(name, String(now)); \
  before = now;                             \
}

void followDial() {
  static byte pulses;
  static bool wasBroken;
  bool isBroken = digitalRead(A5);
  pulses += isBroken && !wasBroken;
  wasBroken = isBroken;
  if (pulses && digitalRead(A4)) {
    say("pulses", String(pulses));
    pulses = 0;
  }
}

void setup() {
  Serial.begin(115200);
  const byte PULLED_UP[] = {8, 9, 10, 11, A2, A4, A5};
  for (byte pin : PULLED_UP) pinMode(pin, INPUT_PULLUP);
  attachInterrupt(0, onDetent, FALLING);
  attachInterrupt(1, onBurst, FALLING);
  Serial.println("ready");
}

void loop() {
  SAY_CHANGES("keys", scanKeys(), 0);
  SAY_CHANGES("x", analogRead(A0), 512);
  SAY_CHANGES("y", analogRead(A1), 512);
  SAY_CHANGES("button", !digitalRead(A2), 0);
  SAY_CHANGES("detents", detents, 0);
  followDial();
  if (bits == 32) {
    say("frame", String(frame, HEX));
    bits = 0;
  }
  if (isRepeat) Serial.println("repeat");
  isRepeat = false;
  delay(5);
}
