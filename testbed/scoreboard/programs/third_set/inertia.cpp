// inertia N: threads rotate a molecule and sum up its inertia tensor, with Eigen.
#include <Eigen/Geometry>
#include <string>
#include <thread>
#include <vector>

#include "work.h"

Eigen::Matrix3d inertia(std::vector<Eigen::Vector3d> &atoms, const Eigen::Matrix3d &turn) {
    Eigen::Matrix3d tensor = Eigen::Matrix3d::Zero();
    for (Eigen::Vector3d &atom : atoms) {
        atom = turn * atom;
        tensor += atom.squaredNorm() * Eigen::Matrix3d::Identity() - atom * atom.transpose();
    }
    return tensor;
}

int main(int, char **argv) {
    std::vector<std::thread> threads;
    for (int thread = 0; thread < std::stoi(argv[1]); thread++)
        threads.emplace_back([] {
            std::vector<Eigen::Vector3d> atoms(2000);
            for (auto &atom : atoms) atom.setRandom();
            Eigen::Matrix3d turn(Eigen::AngleAxisd(0.1, Eigen::Vector3d::UnitZ()));
            for (;;) report(inertia(atoms, turn).trace() > 0);
        });
    for (auto &thread : threads) thread.join();
}
