// Greets on `Serial` and on `Serial1`, and answers each in capitals.
void setup() {
  Serial.begin(115200);
  Serial1.begin(9600);
  while (!Serial) {}
  Serial.print("usual ");
  Serial1.print("other ");
}

void loop() {
  if (Serial.available()) Serial.write(toupper(Serial.read()));
  if (Serial1.available()) Serial1.write(toupper(Serial1.read()));
}
