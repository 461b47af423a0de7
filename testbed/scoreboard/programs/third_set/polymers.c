/* polymers rand|rand_r: OpenMP threads grow random chains, and measure them from end to end. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

static long end_to_end(int reentrant, unsigned *seed) {
    long end[3] = {0};
    for (int bond = 0; bond < 10000; bond++) {
        int direction = (reentrant ? rand_r(seed) : rand()) % 6;
        end[direction / 2] += direction % 2 ? 1 : -1;
    }
    return end[0] * end[0] + end[1] * end[1] + end[2] * end[2];
}

int main(int argc, char **argv) {
    int reentrant = !strcmp(argv[1], "rand_r");
#pragma omp parallel
    for (unsigned seed = omp_get_thread_num();;) report(end_to_end(reentrant, &seed) >= 0);
}
