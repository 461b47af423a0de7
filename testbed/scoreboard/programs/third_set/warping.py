"""warping.py N: a pool compares time series with a C library, through ctypes."""

import ctypes
import multiprocessing
import random
import sys

LENGTH = 2000
library = ctypes.CDLL("./libwarping.so")
library.warped_distance.restype = ctypes.c_double


def series():
    return (ctypes.c_double * LENGTH)(*(random.random() for _ in range(LENGTH)))


def distance(_):
    return library.warped_distance(series(), series(), LENGTH)


if __name__ == "__main__":
    with multiprocessing.Pool(int(sys.argv[1])) as pool:
        for _ in pool.imap_unordered(distance, range(20_000)):
            print(1, flush=True)
