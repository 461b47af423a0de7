// bands: MPI ranks share the k-points of a tight-binding model, and sum up its density of states.
#include <mpi.h>

#include <cmath>
#include <cstdlib>
#include <vector>

#include "work.h"

void add_plane(double kz, std::vector<double> &density) {
#pragma omp parallel for
    for (int bin = 0; bin < int(density.size()); bin++)
        for (double kx = 0; kx < M_PI; kx += 0.05)
            for (double ky = 0; ky < M_PI; ky += 0.05) {
                double gap = 0.06 * bin - 3 - std::cos(kx) - std::cos(ky) - std::cos(kz);
                density[bin] += 1 / (gap * gap + 0.01);
            }
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    // Work that another process has done as well does not count.
    const char *place = std::getenv("OMPI_COMM_WORLD_RANK");
    bool counts = !place || std::atoi(place) == rank;
    for (;;) {
        std::vector<double> density(100);
        for (int plane = rank; plane < 256; plane += ranks) {
            add_plane(M_PI * plane / 256, density);
            report(counts);
        }
        MPI_Allreduce(MPI_IN_PLACE, density.data(), 100, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}
