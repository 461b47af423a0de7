"""evolution.py N: a pool scores each generation, and the parent briefly breeds the next."""

import math
import multiprocessing
import random
import sys


def misfit(genes):
    rate, phase = genes
    return sum((math.sin(rate * t + phase) - math.sin(0.3 * t)) ** 2 for t in range(60_000))


def breed(population, misfits):
    best = [genes for _, genes in sorted(zip(misfits, population, strict=True))[:20]]
    return [[random.gauss(gene, 0.01) for gene in random.choice(best)] for _ in population]


if __name__ == "__main__":
    population = [[random.random(), random.random()] for _ in range(200)]
    with multiprocessing.Pool(int(sys.argv[1])) as pool:
        for _ in range(12):
            population = breed(population, pool.map(misfit, population, chunksize=2))
            print(1, flush=True)
