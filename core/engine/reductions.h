#pragma once

#include "core/engine/experts.h"

/// The formulas of the taps, for one layer of one answer. Each gives a row for each token.
/// `attention` is [heads, tokens, positions], and the last positions are the tokens' own.
namespace cebag::engine {

at::Tensor roleRatiosOf(const at::Tensor& attention, std::span<const Role> ofPrompt);

at::Tensor spectrumOf(const at::Tensor& states);

at::Tensor routingOf(const Routes& routes, std::int64_t experts, const at::Tensor& states,
                     const at::Tensor& attention);

/// For each token of the vocabulary, the sum over the rows of 1 / its rank.
at::Tensor reciprocalRanksOf(const at::Tensor& logits);

} // namespace cebag::engine
