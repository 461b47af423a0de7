/* phases SERIAL PARALLEL: a serial phase and an OpenMP loop of so many units each, for ever.
 * The loop's items grow dearer towards its end, and OMP_SCHEDULE deals them out. */
#include <stdlib.h>

#include "work.h"

#define ITEMS 256

int main(int argc, char **argv) {
    long serial = atol(argv[1]), parallel = atol(argv[2]);
    for (;;) {
        work(serial);
#pragma omp parallel for schedule(runtime)
        for (int i = 0; i < ITEMS; i++) {
            double place = (i + 0.5) / ITEMS;
            work(4 * place * place * place * parallel / ITEMS);
        }
        report(serial + parallel);
    }
}
