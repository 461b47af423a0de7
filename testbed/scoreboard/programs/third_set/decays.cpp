// decays packed|own N: threads sum up weighted decays, each in its element of a vector or alone.
#include <cmath>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "work.h"

struct Moments {
    double weight = 0, sum = 0, squares = 0;
};

void accumulate(const std::vector<double> &lifetimes, double cut, Moments &moments) {
    for (double lifetime : lifetimes) {
        if (lifetime < cut) continue;
        double weight = 1 / (1 + lifetime);
        moments.weight += weight;
        moments.sum += weight * lifetime;
        moments.squares += weight * lifetime * lifetime;
    }
}

int main(int, char **argv) {
    bool packed = std::string(argv[1]) == "packed";
    std::vector<Moments> thread_moments(std::stoi(argv[2]));
    std::vector<std::thread> threads;
    for (Moments &slot : thread_moments)
        threads.emplace_back([&slot, packed] {
            std::mt19937 engine(std::random_device{}());
            std::vector<double> lifetimes(100000);
            for (double &lifetime : lifetimes) lifetime = std::exponential_distribution<>()(engine);
            Moments own;
            for (;;) {
                accumulate(lifetimes, 0.2, packed ? slot : own);
                report(std::isfinite((packed ? slot : own).squares));
            }
        });
    for (auto &thread : threads) thread.join();
}
