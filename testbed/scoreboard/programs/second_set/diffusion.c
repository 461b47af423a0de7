/* diffusion packed|own: OpenMP threads walk particles, each with a seed of its own for rand_r. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

static _Alignas(64) unsigned walker_seeds[1024];
double squared_distance;

static double walk(unsigned *seed) {
    int x = 0, y = 0;
    for (int step = 0; step < 100000; step++) {
        if (rand_r(seed) % 2) x += rand_r(seed) % 3 - 1;
        else y += rand_r(seed) % 3 - 1;
    }
    return (double)x * x + (double)y * y;
}

int main(int argc, char **argv) {
    int packed = !strcmp(argv[1], "packed");
#pragma omp parallel reduction(+ : squared_distance)
    {
        int thread = omp_get_thread_num();
        unsigned own = walker_seeds[thread] = 17 + thread;
        for (long particle = 0; particle < 1L << 40; particle++) {
            squared_distance += walk(packed ? &walker_seeds[thread] : &own);
            report(1);
        }
    }
}
