"""plumes.py csv|pickle N: a pool follows particles, and then the parent saves all their ends."""

import multiprocessing
import sys

import numpy as np
import pandas as pd


def release(seed):
    random = np.random.default_rng(seed)
    positions = np.zeros((10_000, 3))
    for _ in range(120):
        positions += 0.1 * np.sin(positions[:, ::-1]) + random.normal(size=positions.shape)
    return pd.DataFrame(positions, columns=list("xyz"))


def save_results(table, form):
    if form == "csv":
        table.to_csv("plumes.csv.gz")
    else:
        table.to_pickle("plumes.pickle")


if __name__ == "__main__":
    with multiprocessing.Pool(int(sys.argv[2])) as pool:
        table = pd.concat(pool.map(release, range(100), chunksize=1))
    save_results(table, sys.argv[1])
    print(1)
