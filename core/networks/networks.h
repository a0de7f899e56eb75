#pragma once

#include "core/extension/token_detector.h"

/// Small networks that judge each token of an answer: arrays in, arrays out. They run on the
/// calling thread alone, and the same samples and seed always give the same bits.
namespace cebag::networks {

enum class Layout {
    /// A logistic regression, whose strength is chosen on a part of the samples.
    Linear,
    Cortex,      ///< Hidden layers of 256 and 128 units.
    InnerExpert, ///< One of 128.
    Span,        ///< Two layers of two-way GRUs.
    Graph,       ///< Over patches, words and tokens.
    CausalGraph, ///< The same, but a token's mark depends on no later token.
};

struct Recipe {
    Layout layout = Layout::Linear;
    bool standardises = true; ///< By the tokens that are right.
};

struct Sample {
    Array rows; ///< One for each token.
    /// These three are for a graph, as the taps of their names.
    Array patches;
    Array words;
    Array edges;
    std::vector<float> labels; ///< As in TokenDetector::Example.
    std::uint32_t group = 0;
};

/// Wrong and right tokens get the same total weight. Throws an Error unless there are both.
Learnt train(const Recipe& recipe, std::span<const Sample* const> samples,
             const Training& training);

/// For each sample, as Marks::tokens. Throws an Error if `learnt` does not fit.
std::vector<std::vector<float>> marksOf(Layout layout, const Learnt& learnt,
                                        std::span<const Sample* const> samples);

/// The mark that gave the best F1 on the samples that training held back; 0 if it held none.
float thresholdIn(const Learnt& learnt);

std::vector<const Sample*> pointersTo(std::span<const Sample> samples);

/// For what was read from a file, and does not fit the traces or features.
Error misfit();

} // namespace cebag::networks
