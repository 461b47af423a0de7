/* pulses: OpenMP threads sum up pulses in one array, where each has a padded slot. */
#include <omp.h>
#include <stdlib.h>

#include "work.h"

#define SAMPLES 100000

struct slot {
    _Alignas(128) double charge;
    long pulses;
} slots[1024];

void integrate(const double *trace, struct slot *slot) {
    for (int i = 1; i < SAMPLES; i++)
        if (trace[i] > 0.3) {
            slot->charge += trace[i];
            slot->pulses += trace[i - 1] <= 0.3;
        }
}

int main(void) {
    double *trace = malloc(SAMPLES * sizeof *trace);
    for (int i = 0; i < SAMPLES; i++) trace[i] = drand48();
#pragma omp parallel
    for (;;) {
        integrate(trace, &slots[omp_get_thread_num()]);
        report(1);
    }
}
