// Calls itself without end, above variables of both kinds.
static volatile uint8_t step = 1, levels[100];

static void __attribute__((noinline)) descend() {
  levels[step] += step;
  if (step) descend();
  levels[0]++;
}

void setup() { descend(); }

void loop() {}
