// A moving rainbow on 256 WS2812 LEDs, bit-banged at 800 kHz through a pointer to the port, with interrupts off.
const uint16_t LEDS = 256;
const uint8_t DIN = 6;

uint8_t colors[LEDS * 3];

// A bit takes 20 cycles, and is high for 5 or 13. The last bit of each byte is low for 6 more.
void show() {
  volatile uint8_t *port = portOutputRegister(digitalPinToPort(DIN));
  noInterrupts();
  const uint8_t high = *port | digitalPinToBitMask(DIN), low = *port & ~digitalPinToBitMask(DIN);
  const uint8_t *next = colors;
  uint16_t left = sizeof colors;
  uint8_t byte, bits, middle;
  asm volatile(
      "1: ld %[byte], %a[next]+\n"
      "   ldi %[bits], 8\n"
      "2: mov %[middle], %[low]\n"
      "   st %a[port], %[high]\n"
      "   sbrc %[byte], 7\n"
      "   mov %[middle], %[high]\n"
      "   lsl %[byte]\n"
      "   st %a[port], %[middle]\n"
      "   rjmp .+0\n"
      "   rjmp .+0\n"
      "   rjmp .+0\n"
      "   st %a[port], %[low]\n"
      "   nop\n"
      "   dec %[bits]\n"
      "   brne 2b\n"
      "   sbiw %[left], 1\n"
      "   brne 1b\n"
      : [byte] "=&r"(byte), [bits] "=&d"(bits), [middle] "=&r"(middle), [next] "+e"(next), [left] "+w"(left)
      : [port] "e"(port), [high] "r"(high), [low] "r"(low)
      : "memory");
  interrupts();
}

void paint(uint16_t led, uint8_t hue) {
  uint8_t third = 0, *color = colors + led * 3;
  for (; hue > 85; hue -= 85) third++;
  color[third] = 255 - hue * 3;
  color[third == 2 ? 0 : third + 1] = hue * 3;
  color[third == 0 ? 2 : third - 1] = 0;
}

void setup() {
  Serial.begin(115200);
  pinMode(DIN, OUTPUT);
  for (uint16_t frame = 0; frame < 2000; frame++) {
    for (uint16_t led = 0; led < LEDS; led++) paint(led, led + frame);
    show();
    Serial.print("frame ");
    Serial.println(frame);
  }
  Serial.println("done");
}

void loop() {}
