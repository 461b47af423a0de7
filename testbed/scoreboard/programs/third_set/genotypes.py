"""genotypes.py shared|own: numba's threads count the three genotypes in their rows of a table."""

import sys

import numba
import numpy as np


@numba.njit(parallel=True)
def count_in_table(calls):
    genotype_counts = np.zeros((len(calls), 3), np.int32)
    for part in numba.prange(len(calls)):
        for call in calls[part]:
            genotype_counts[part, call] += 1
    return genotype_counts


@numba.njit(parallel=True)
def count_alone(calls):
    genotype_counts = np.zeros((len(calls), 3), np.int32)
    for part in numba.prange(len(calls)):
        own = np.zeros(64, np.int32)
        for call in calls[part]:
            own[call] += 1
        for genotype in range(3):
            genotype_counts[part, genotype] = own[genotype]
    return genotype_counts


count = count_in_table if sys.argv[1] == "shared" else count_alone
calls = np.random.default_rng().integers(3, size=(numba.get_num_threads(), 10**7), dtype=np.uint8)
while True:
    count(calls)
    print(1, flush=True)
