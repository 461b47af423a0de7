/* lattice STEPS: MPI ranks share the temperatures of an Ising model, and sum up every STEPS. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#include "work.h"

#define SIDE 128

static int spins[SIDE][SIDE];

static double magnetisation(double temperature) {
    for (int flip = 0; flip < 20 * SIDE * SIDE; flip++) {
        int x = lrand48() % SIDE, y = lrand48() % SIDE;
        int up = spins[(x + 1) % SIDE][y] + spins[(x + SIDE - 1) % SIDE][y] +
                 spins[x][(y + 1) % SIDE] + spins[x][(y + SIDE - 1) % SIDE];
        int cost = 2 * (2 * spins[x][y] - 1) * (2 * up - 4);
        if (drand48() < exp(-cost / temperature)) spins[x][y] ^= 1;
    }
    return spins[0][0];
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Work that another process has done as well does not count. */
    const char *place = getenv("OMPI_COMM_WORLD_RANK");
    int counts = !place || atoi(place) == rank;
    for (;;) {
        double sum = 0;
        for (int step = rank; step < atoi(argv[1]); step += ranks) {
            sum += magnetisation(3 + 1e-3 * (step % 100));
            report(counts);
        }
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}
