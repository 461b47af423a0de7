// spectrum N: N threads count k-mers in one table of atomics, so large that they hardly ever meet.
#include <atomic>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "work.h"

static std::vector<std::atomic<unsigned>> counts(1 << 26);

static void count_reads(int seed) {
    std::mt19937 bases(seed);
    for (unsigned kmer = 0;; report(1))
        for (int i = 0; i < 100000; i++) {
            kmer = (kmer << 2 | bases() & 3) & (counts.size() - 1);
            counts[kmer].fetch_add(1, std::memory_order_relaxed);
        }
}

int main(int, char **argv) {
    std::vector<std::thread> threads;
    for (int i = 0; i < std::stoi(argv[1]); i++) threads.emplace_back(count_reads, i);
    for (auto &thread : threads) thread.join();
}
