#pragma once

#include "core/domain/services.h"

#include <string>
#include <vector>

namespace cebag {

struct AnswerSet {
    std::string question;
    std::vector<std::string> texts; ///< The answer, the clean draws, the perturbed draws.
};

/// For each set, Observation::clusters, or nothing if the NLI model failed on one of its pairs.
/// Two texts match when neither contradicts the other and one entails the other. A text without a
/// cluster founds one and takes each later match; with `reassign`, even one that has a cluster.
std::vector<std::vector<int>> clustersOf(std::span<const AnswerSet> sets, bool reassign,
                                         Services& services, const std::stop_token& stop);

} // namespace cebag
