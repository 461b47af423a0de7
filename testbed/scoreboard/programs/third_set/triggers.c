/* triggers: OpenMP threads filter events, and count the rare ones that pass with `omp atomic`. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "work.h"

long passed;

int main(void) {
#pragma omp parallel
    for (unsigned seed = omp_get_thread_num();;) {
        for (int event = 0; event < 100000; event++) {
            double energy = -log((rand_r(&seed) + 1.0) / RAND_MAX);
            if (energy > 8) {
#pragma omp atomic
                passed++;
            }
        }
        report(1);
    }
}
