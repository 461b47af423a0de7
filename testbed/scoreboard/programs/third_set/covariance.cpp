// covariance: multiplies matrices with Eigen's own kernels, and no BLAS.
#include <Eigen/Core>

#include "work.h"

int main() {
    Eigen::MatrixXd samples = Eigen::MatrixXd::Random(600, 400), covariance;
    for (;;) {
        covariance.noalias() = samples.transpose() * samples;
        report(covariance.trace() > 0);
    }
}
