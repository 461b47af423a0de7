"""potentials.py: numba's threads sum the potential that each charge feels from the others."""

import numba
import numpy as np


@numba.njit(parallel=True)
def potentials(places):
    felt = np.zeros(len(places))
    for i in numba.prange(len(places)):
        for j in range(len(places)):
            x, y = places[i, 0] - places[j, 0], places[i, 1] - places[j, 1]
            felt[i] += 1 / np.sqrt(x * x + y * y + 1e-6)
    return felt


while True:
    potentials(np.random.default_rng().random((5000, 2)))
    print(1, flush=True)
