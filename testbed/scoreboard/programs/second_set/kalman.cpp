// kalman: Armadillo carries the covariance of a Kalman filter forward, step after step.
#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_SUPERLU
#include <armadillo>

#include "work.h"

int main() {
    const int states = 250;
    arma::mat model = arma::randn(states, states) / (2 * std::sqrt(states));
    arma::mat noise = arma::eye(states, states), covariance = noise;
    for (;; report(covariance.is_finite())) covariance = model * covariance * model.t() + noise;
}
