"""periods.py: mpi4py's ranks share the light curves in which to look for a period."""

import os

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
# Work that another process has done as well does not count.
counts = int(os.environ.get("PMI_RANK", world.rank)) == world.rank
frequencies = np.linspace(0.1, 10, 30)


def strongest(star):
    times, fluxes = np.random.default_rng(star).random((2, 10_000))
    power = [abs((fluxes * np.exp(2j * np.pi * f * times)).sum()) for f in frequencies]
    if counts:
        os.write(1, b"1\n")
    return frequencies[np.argmax(power)]


for field in range(0, 10**6, 100):
    world.gather([strongest(star) for star in range(field + world.rank, field + 100, world.size)])
