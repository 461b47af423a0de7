"""replicas.py: each of mpi4py's ranks runs a replica of its own, and none ever sends a message."""

import os

import numpy as np
from mpi4py import MPI

random = np.random.default_rng(MPI.COMM_WORLD.rank)
positions = np.zeros(10_000)
while True:
    for _ in range(100):
        positions += 0.01 * positions * (1 - positions**2) + 0.1 * random.normal(size=10_000)
    os.write(1, b"1\n")
