// options N: N tasks price options, while main looks at their futures every 5 ms to show progress.
#include <atomic>
#include <cmath>
#include <future>
#include <random>
#include <string>
#include <vector>

#include "work.h"

static std::atomic<long> priced;

static double price(int seed) {
    std::mt19937_64 engine(seed);
    std::normal_distribution<> shock;
    double payoff = 0;
    for (long option = 0; option < 1L << 40; option++, priced++)
        for (int path = 0; path < 100000; path++)
            payoff += std::fmax(0, 100 * std::exp(0.2 * shock(engine)) - 105);
    return payoff;
}

int main(int, char **argv) {
    std::vector<std::future<double>> tasks;
    for (int i = 0; i < std::stoi(argv[1]); i++)
        tasks.push_back(std::async(std::launch::async, price, i));
    for (auto &task : tasks)
        while (task.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
            report(priced.exchange(0));
}
