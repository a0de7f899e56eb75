#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace cebag {

inline double sigmoid(double logit) {
    return 1 / (1 + std::exp(-logit));
}

struct Logistic {
    std::vector<double> weights;
    double intercept = 0;

    double logit(std::span<const double> inputs) const;
};

struct LogisticCase {
    std::vector<double> inputs;
    bool positive = false;
};

struct LogisticOptions {
    /// scikit-learn's C: the summed log-loss is multiplied by it before half the squared weights
    /// are added. The intercept is free.
    double c = 1;
    bool balanced = false; ///< Gives both classes the same total weight.
};

/// By Newton's method, for a few inputs. Throws an Error unless there are both classes.
Logistic fitLogistic(std::span<const LogisticCase> cases, const LogisticOptions& options = {});

} // namespace cebag
