#pragma once

#include "core/domain/array.h"
#include "core/domain/services.h"

/// The temporal span detector (Itkin, arXiv:2608.18115). It needs only a context and an answer. A
/// word is a run of anything but white space, as wordSpansOf() gives them.
namespace cebag::spans {

enum class FeatureSet {
    /// The paper's 33. Its NLI model reads the context's first 400 words, and its language model
    /// the first 2,000 characters.
    Published,
    /// Those, but of passages that are retrieved for the answer, and then our own.
    Extended,
};

/// Raised whenever a feature changes, since what was trained on the old ones is then of no use.
inline constexpr int featuresVersion = 1;

/// The first so many take no model.
inline constexpr std::size_t modelFreeFeatures = 20;
inline constexpr std::size_t publishedFeatures = 33;

/// In characters.
inline constexpr std::size_t longestAnswer = 10'000;
inline constexpr std::size_t longestContext = 250'000;

/// For each answer to one context, a row for each word. The helpers get all their texts together,
/// and each answer fails alone.
std::vector<Result<Array>> featuresOf(const std::string& context,
                                      std::span<const std::string> answers, FeatureSet set,
                                      Services& services, const std::stop_token& stop);

} // namespace cebag::spans
