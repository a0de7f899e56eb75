#include "core/stats/lambda.h"

#include "core/domain/error.h"
#include "core/stats/ranking.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cebag {

double tunedCebag(double sigma, double evidence, double lambda) {
    return sigma * (1 + lambda * evidence);
}

std::vector<double> lambdaGrid() {
    std::vector<double> grid(41);
    std::ranges::generate(grid, [quarters = -20]() mutable { return quarters++ / 4.0; });
    return grid;
}

std::vector<double> lambdaAucs(std::span<const double> sigma, std::span<const double> evidence,
                               const std::vector<bool>& hallucinated, const std::stop_token& stop) {
    std::vector<double> aucs = lambdaGrid();
    std::ranges::transform(aucs, aucs.begin(), [&](double lambda) {
        throwIfStopped(stop);
        std::vector<RankedCase> cases(hallucinated.size());
        for (std::size_t i = 0; i < cases.size(); ++i) {
            cases[i] = {tunedCebag(sigma[i], evidence[i], lambda), hallucinated[i]};
        }
        if (const std::optional<double> auc = Ranking(std::move(cases)).measure(Metric::Auc)) {
            return *auc;
        }
        throw Error("Tuning λ takes both right and hallucinated answers.", "Label more cases.");
    });
    return aucs;
}

double bestLambda(std::span<const double> aucs) {
    const std::vector<double> grid = lambdaGrid();
    const auto merit = [&](std::size_t i) { return std::pair(aucs[i], -std::abs(grid[i] - 1)); };
    return grid[std::ranges::max(std::views::iota(std::size_t{0}, grid.size()), {}, merit)];
}

double bestLambda(std::span<const double> sigma, std::span<const double> evidence,
                  const std::vector<bool>& hallucinated) {
    return bestLambda(lambdaAucs(sigma, evidence, hallucinated));
}

} // namespace cebag
