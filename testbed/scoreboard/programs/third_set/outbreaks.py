"""outbreaks.py empty|get N: N processes simulate outbreaks, and N take them from their queues."""

import multiprocessing
import os
import random
import sys


def simulate(results):
    while True:
        infected = 1
        for _ in range(300_000):
            infected = max(1, infected + (1 if random.random() < 0.5 else -1))
        results.put(infected)


def record(results, blocks):
    while True:
        if blocks or not results.empty():
            results.get()
            os.write(1, b"1\n")


if __name__ == "__main__":
    queues = [multiprocessing.Queue() for _ in range(int(sys.argv[2]))]
    for results in queues:
        multiprocessing.Process(target=simulate, args=(results,)).start()
        multiprocessing.Process(target=record, args=(results, sys.argv[1] == "get")).start()
