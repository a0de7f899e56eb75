#pragma once

#include <array>
#include <string>
#include <vector>

/// What the learnt detectors and the risk models of the same names take.
namespace cebag::basis {

inline constexpr const char* fused = "fused";
inline constexpr const char* fourSignal = "four_signal";
inline constexpr const char* scores = "scores";
/// Never a risk model's basis: it stands beside those that are learnt from more.
inline constexpr const char* control = "question_only";

/// Those that the two passes give at no cost.
inline std::vector<std::string> cheapScores() {
    return {"cebag",    "sigma_only", "e_only",  "avg_prob",
            "max_prob", "avg_ent",    "max_ent", "length"};
}

/// Token uncertainty, disagreement, semantic entropy and minus groundedness.
inline std::vector<std::string> fourSignals() {
    return {"avg_prob", "disagreement", "cluster_entropy", "ungrounded"};
}

/// Of the cases, for training, validation and testing.
inline constexpr std::array splitShares{0.7, 0.15, 0.15};

} // namespace cebag::basis
