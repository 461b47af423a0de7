// peaks N: N threads parse a peak list with a stringstream for each field, in the user's locale.
#include <locale>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "work.h"

template <class T> static T from_text(const std::string &field) {
    std::istringstream stream(field);
    T value;
    stream >> value;
    return value;
}

static void sum_intensities(const std::vector<std::string> &fields) {
    for (;;) {
        long total = 0;
        for (auto &field : fields) total += from_text<long>(field);
        report(total > 0);
    }
}

int main(int, char **argv) {
    std::locale::global(std::locale(""));
    std::vector<std::string> fields;
    for (int i = 0; i < 10000; i++) fields.push_back(std::to_string(i * 37 % 9973));
    std::vector<std::thread> threads;
    for (int i = 0; i < std::stoi(argv[1]); i++) threads.emplace_back(sum_intensities, fields);
    for (auto &thread : threads) thread.join();
}
