/* Runs the flash image on standard input on simavr's chip argv[2] for argv[1] instructions. After each it writes the
 * cycle, the program counter, the stack pointer, SREG and the registers; at the end, the SRAM. */
#include <stdio.h>
#include <stdlib.h>

#include <simavr/sim_avr.h>

int main(int argc, char **argv) {
  static uint8_t flash[256 * 1024];
  avr_t *avr = argc == 3 ? avr_make_mcu_by_name(argv[2]) : NULL;
  if (!avr || fread(flash, 1, sizeof flash, stdin) != avr->flashend + 1) return 1;
  avr_init(avr);
  avr_loadcode(avr, flash, avr->flashend + 1, 0);

  for (int steps = atoi(argv[1]); steps > 0; steps--) {
    avr->run_cycle_limit = avr->run_cycle_count = 1;
    if (avr_run(avr) != cpu_Running) return 1;
    unsigned sreg = 0;
    for (int bit = 0; bit < 8; bit++) sreg |= !!avr->sreg[bit] << bit;
    printf("cycle %llu pc %x sp %02x%02x sreg %02x r", (unsigned long long)avr->cycle, avr->pc / 2, avr->data[R_SPH],
           avr->data[R_SPL], sreg);
    for (int r = 0; r < 32; r++) printf(" %02x", avr->data[r]);
    putchar('\n');
  }
  for (int address = avr->ioend + 1; address <= avr->ramend; address++) printf(" %02x", avr->data[address]);
  putchar('\n');
  return 0;
}
