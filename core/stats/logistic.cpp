#include "core/stats/logistic.h"

#include "core/domain/error.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <numeric>

namespace cebag {

double Logistic::logit(std::span<const double> inputs) const {
    return std::inner_product(weights.begin(), weights.end(), inputs.begin(), intercept);
}

Logistic fitLogistic(std::span<const LogisticCase> cases, const LogisticOptions& options) {
    using Eigen::ArrayXd;
    using Eigen::VectorXd;
    const Eigen::Index count = std::ssize(cases);
    const Eigen::Index positives = std::ranges::count(cases, true, &LogisticCase::positive);
    if (positives == 0 || positives == count) {
        throw Error("The answers to learn from are all of one kind.",
                    "Label more cases, until there are both correct and hallucinated ones.");
    }
    const Eigen::Index width = std::ssize(cases.front().inputs);
    Eigen::MatrixXd inputs = Eigen::MatrixXd::Ones(width + 1, count);
    ArrayXd signs(count);
    ArrayXd costs(count);
    for (Eigen::Index i = 0; const LogisticCase& each : cases) {
        std::ranges::copy(each.inputs, inputs.col(i).data());
        const auto ofItsClass = static_cast<double>(each.positive ? positives : count - positives);
        signs[i] = each.positive ? 1 : -1;
        costs[i++] =
            options.c * (options.balanced ? static_cast<double>(count) / ofItsClass / 2 : 1);
    }
    VectorXd penalty = VectorXd::Ones(width + 1);
    penalty[width] = 0;

    const auto marginsAt = [&](const VectorXd& at) -> ArrayXd {
        return signs * (inputs.transpose() * at).array();
    };
    const auto lossAt = [&](const VectorXd& at) {
        const ArrayXd margins = marginsAt(at);
        return (costs * ((-margins).max(0) + (-margins.abs()).exp().log1p())).sum() +
               at.head(width).squaredNorm() / 2;
    };
    VectorXd solution = VectorXd::Zero(width + 1);
    constexpr int mostSteps = 100;
    for (int step = 0; step < mostSteps; ++step) {
        const ArrayXd misses = 1 / (1 + marginsAt(solution).exp());
        const VectorXd gradient =
            penalty.cwiseProduct(solution) - inputs * (costs * signs * misses).matrix();
        Eigen::MatrixXd curvature =
            inputs * (costs * misses * (1 - misses)).matrix().asDiagonal() * inputs.transpose();
        curvature.diagonal() += penalty;
        VectorXd move = curvature.ldlt().solve(gradient);
        const double loss = lossAt(solution);
        const bool last = gradient.dot(move) < 1e-12 * loss;
        // Far from the optimum a whole step may overshoot.
        while (!last && lossAt(solution - move) > loss) {
            move /= 2;
        }
        solution -= move;
        if (last) {
            break;
        }
    }
    return {{solution.begin(), solution.begin() + width}, solution[width]};
}

} // namespace cebag
