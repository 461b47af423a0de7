/* seismic: OpenMP threads each send the wave of one shot after another through a velocity model. */
#include <stdlib.h>

#include "work.h"

#define SIDE 300

static void advance(float *before, const float *present, const float *speed) {
    for (int z = 1; z < SIDE - 1; z++)
        for (int x = 1; x < SIDE - 1; x++) {
            int at = z * SIDE + x;
            float around = present[at - 1] + present[at + 1] + present[at - SIDE] + present[at + SIDE];
            before[at] = 2 * present[at] - before[at] + speed[at] * (around - 4 * present[at]);
        }
}

int main(void) {
    static float speed[SIDE * SIDE];
    for (int at = 0; at < SIDE * SIDE; at++) speed[at] = at < SIDE * SIDE / 2 ? 0.1 : 0.2;
#pragma omp parallel
    for (;;) {
        float *a = malloc(sizeof speed), *b = malloc(sizeof speed);
        for (int at = 0; at < SIDE * SIDE; at++) a[at] = b[at] = 1e-3 * (at % 7);
        b[SIDE * 10 + SIDE / 2] = 1;
        for (int step = 0; step < 500; step++) {
            advance(a, b, speed);
            advance(b, a, speed);
            report(1);
        }
        free(a);
        free(b);
    }
}
