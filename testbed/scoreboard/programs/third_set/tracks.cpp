// tracks value|reference: OpenMP threads step particles through one field map in a shared_ptr.
#include <memory>
#include <string>
#include <vector>

#include "work.h"

struct FieldMap {
    std::vector<double> strengths = std::vector<double>(4096, 0.01);
};

struct Particle {
    double x = 0, y = 0, vx = 1, vy = 0;
};

template <class Pointer> void step(Particle &particle, Pointer field_map) {
    double bend = field_map->strengths[int(particle.x + 2048) & 4095];
    particle.vx -= bend * particle.vy;
    particle.vy += bend * particle.vx;
    particle.x += particle.vx;
    particle.y += particle.vy;
}

int main(int, char **argv) {
    using Shared = std::shared_ptr<const FieldMap>;
    bool by_value = std::string(argv[1]) == "value";
    Shared field_map = std::make_shared<FieldMap>();
#pragma omp parallel
    for (Particle particle;;) {
        for (int turn = 0; turn < 100000; turn++)
            by_value ? step<Shared>(particle, field_map) : step<const Shared &>(particle, field_map);
        report(particle.y < 1e9);
    }
}
