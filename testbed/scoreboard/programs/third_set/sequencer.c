/* sequencer READS: OpenMP threads simulate the signal of each read, and write it as FASTQ. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 150

int main(int argc, char **argv) {
    int reads = atoi(argv[1]);
#pragma omp parallel for schedule(dynamic, 500)
    for (int read = 0; read < reads; read++) {
        char bases[LENGTH + 1] = {0}, qualities[LENGTH + 1] = {0};
        unsigned seed = read * 2654435761u;
        for (int cycle = 0; cycle < LENGTH; cycle++) {
            double noise = 0;
            for (int frame = 0; frame < 24; frame++) noise -= log((rand_r(&seed) + 1.0) / RAND_MAX);
            bases[cycle] = "ACGT"[rand_r(&seed) % 4];
            qualities[cycle] = 'I' - fmin(noise / 2, 40);
        }
        printf("@%d\n%s\n+\n%s\n", read, bases, qualities);
    }
}
