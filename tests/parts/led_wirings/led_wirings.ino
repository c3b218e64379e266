// LEDs in series and in parallel, charlieplexed, in a scanned matrix, and in packages of three and of ten.

const int FEEDER = 2, RIGHT_CATHODE = 4, RED = 3, GREEN = 5, BLUE = 6, ROW0 = 7, COLUMN0 = 12;
const int SI = 9, SHIFT = 10, RCK = 11;

void drive(int pin, bool level) {
  digitalWrite(pin, level);
  pinMode(pin, OUTPUT);
}

void flash(int anode, int cathode) {
  drive(anode, HIGH);
  drive(cathode, LOW);
  delay(1);
  pinMode(anode, INPUT);
  pinMode(cathode, INPUT_PULLUP);
}

void setup() {
  Serial.begin(115200);
  drive(FEEDER, HIGH);
  drive(RIGHT_CATHODE, LOW);
  analogWrite(RED, 0);
  analogWrite(GREEN, 64);
  analogWrite(BLUE, 255);
  for (int pin = SI; pin <= RCK; pin++) drive(pin, LOW);
  shiftOut(SI, SHIFT, MSBFIRST, 0xfd);
  drive(RCK, HIGH);
}

void loop() {
  if (Serial.read() == 'r') drive(RIGHT_CATHODE, HIGH);
  flash(A0, A2);
  flash(A1, A0);
  flash(ROW0, COLUMN0);
  flash(ROW0 + 1, COLUMN0 + 1);
}
