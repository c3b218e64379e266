// Answers in capitals through TinyDebug's registers, each byte twice: once peeked at, and once read.
#include "../check.h"

int main() {
  TDDR = '?';
  TDCR |= 1;
  for (;;) {
    while (!(TDCR >> 4)) {}
    TDCR |= 2;
    TDDR = TDDR;
    TDCR &= ~2;
    TDDR = toupper(TDDR);
  }
}
