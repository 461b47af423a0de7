// The compiled part of variogram.R: the semivariance of a field, by distance.
#include <algorithm>
#include <cmath>
#include <vector>

struct Site {
    double x, y, value;
    double distance(const Site &to) const {
        return std::sqrt((x - to.x) * (x - to.x) + (y - to.y) * (y - to.y));
    }
};

extern "C" void semivariance(double *x, double *y, double *value, int *count, double *gamma) {
    std::vector<Site> sites;
    for (int i = 0; i < *count; i++) sites.push_back({x[i], y[i], value[i]});
    std::vector<long> pairs(20);
    for (size_t i = 0; i < sites.size(); i++)
        for (size_t j = 0; j < i; j++) {
            int lag = std::min(19, int(sites[i].distance(sites[j]) * 20));
            double difference = sites[i].value - sites[j].value;
            gamma[lag] += difference * difference;
            pairs[lag]++;
        }
    for (int lag = 0; lag < 20; lag++) gamma[lag] /= 2 * std::max(1L, pairs[lag]);
}
