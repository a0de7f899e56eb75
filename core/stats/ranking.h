#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace cebag {

/// One case, as a metric sees it.
struct RankedCase {
    double score = 0; ///< Higher is more suspect.
    bool hallucinated = false;
    double credit = 0;       ///< The label's score: how right the answer is, from 0 to 1.
    std::uint32_t group = 0; ///< Numbered from 0.

    auto operator<=>(const RankedCase&) const = default;
};

/// The cases whose score is at least the threshold.
struct Flagged {
    double threshold = 0;
    std::size_t hallucinated = 0;
    std::size_t right = 0;

    double precision() const {
        return static_cast<double>(hallucinated) / static_cast<double>(hallucinated + right);
    }
};

/// The least suspect share of the cases.
struct Kept {
    double share = 0;
    double meanCredit = 0;
    double highestScore = 0;
};

enum class Metric {
    Auc, ///< Hallucinated is positive, and ties earn half. Undefined with one class.
    Aug, ///< The area under Ranking::keptCurve(), which is taken as 0 where it keeps no case.
    ShareRight,
};

/// Resamples are measured this many at a time, which the processor does side by side.
inline constexpr std::size_t resampleBatch = 16;
/// How often each resample of a batch holds one group.
using GroupWeights = std::array<std::int32_t, resampleBatch>;

/// Cases sorted once, so that any weighting of them is measured in linear time. Not a bit of any
/// result depends on the order in which they were given.
class Ranking {
public:
    Ranking() = default;
    /// Throws an Error if a score is not a number.
    explicit Ranking(std::vector<RankedCase> cases);

    /// The least suspect first.
    std::span<const RankedCase> cases() const { return cases_; }

    std::optional<double> measure(Metric metric) const;
    /// In each resample, given weights for every group; not a number where it is undefined.
    std::array<double, resampleBatch> measure(Metric metric,
                                              std::span<const GroupWeights> weights) const;

    /// The AUC if hallucinated meant a credit below the threshold.
    std::optional<double> aucBelow(double threshold) const;
    /// Undefined with no hallucinated case.
    std::optional<double> averagePrecision() const;
    /// For each distinct score, the highest first.
    std::vector<Flagged> flagged() const;
    /// For each hundredth that holds a case. A cut through equal scores takes their mean credit.
    std::vector<Kept> keptCurve() const;

private:
    std::vector<RankedCase> cases_;
};

/// Of two raters' verdicts, counted as [first][second]. Undefined if chance alone explains all.
std::optional<double> cohensKappa(const std::array<std::array<std::size_t, 2>, 2>& counts);

} // namespace cebag
