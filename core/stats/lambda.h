#pragma once

#include <span>
#include <stop_token>
#include <vector>

/// CEBaG with a weight on its evidence term. The paper tunes such a weight; the formula and the
/// grid are ours.
namespace cebag {

/// sigma x (1 + lambda x E).
double tunedCebag(double sigma, double evidence, double lambda);

/// From -5 to 5 by 0.25.
std::vector<double> lambdaGrid();

/// The AUC at each lambda of the grid. Throws an Error if the cases are all of one class.
std::vector<double> lambdaAucs(std::span<const double> sigma, std::span<const double> evidence,
                               const std::vector<bool>& hallucinated,
                               const std::stop_token& stop = {});

/// The lambda with the highest of those AUCs. Of equals, the nearest to 1, and then the lower.
double bestLambda(std::span<const double> aucs);
double bestLambda(std::span<const double> sigma, std::span<const double> evidence,
                  const std::vector<bool>& hallucinated);

} // namespace cebag
