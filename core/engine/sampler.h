#pragma once

#include "core/domain/decoding.h"

#include <ATen/core/Tensor.h>

#include <random>

namespace cebag::engine {

/// Picks the tokens of one sequence. Its draws depend on its seed alone, not on its batch.
class Sampler {
public:
    explicit Sampler(const Sampling& sampling) : sampling_(sampling), random_(sampling.seed) {}

    /// Applies temperature, top-k and top-p, in that order, to a copy of one row.
    TokenId pick(const at::Tensor& logits, TokenId likeliest);

private:
    Sampling sampling_;
    std::mt19937_64 random_;
};

} // namespace cebag::engine
