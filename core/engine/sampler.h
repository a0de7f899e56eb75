#pragma once

#include "core/engine/kernels.h"

#include <random>

namespace cebag::engine {

/// Picks the tokens of one sequence. Its draws depend on its seed alone, not on its batch.
class Sampler {
public:
    /// It must outlive this.
    explicit Sampler(const Generate& generate)
        : generate_(&generate), random_(generate.sampling.seed) {}

    /// Asks the guide, or else applies temperature, top-k and top-p, in that order, to a copy of
    /// one row.
    TokenId pick(const at::Tensor& logits, const Odds& odds, std::span<const float> lens);

    /// Whether the guide has named another token for the place of the last.
    bool mayRetry() const { return !others_.empty(); }
    Token retry();

private:
    TokenId draw(const at::Tensor& logits);

    const Generate* generate_;
    std::vector<Token> others_; ///< The next to try last.
    std::mt19937_64 random_;
};

} // namespace cebag::engine
