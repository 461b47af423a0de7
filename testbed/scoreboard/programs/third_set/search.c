/* search: MPI ranks try candidates, and between two batches ask whether another has found one. */
#include <mpi.h>

#include "work.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int found = 0; !found;) {
        work(200);
        report(1);
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}
