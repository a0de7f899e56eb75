#include "core/stats/ranking.h"

#include "core/domain/error.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace cebag {

namespace {

// Each metric is written once for N weightings side by side: one for the cases as they are, or a
// batch of resamples.
template <std::size_t N>
using Counts = std::array<std::int32_t, N>;
template <std::size_t N>
using Values = std::array<double, N>;
using Cases = std::span<const RankedCase>;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
constexpr int hundredths = 100;
constexpr auto once = [](const RankedCase&) { return Counts<1>{1}; };
constexpr auto asLabelled = [](const RankedCase& one) { return one.hallucinated; };

template <std::size_t N>
void add(Counts<N>& sum, const Counts<N>& more) {
    std::ranges::transform(sum, more, sum.begin(), std::plus());
}

bool endsTie(Cases cases, std::size_t i) {
    return i + 1 == cases.size() || cases[i + 1].score != cases[i].score;
}

std::optional<double> defined(double value) {
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

template <std::size_t N>
Values<N> aucOf(Cases cases, const auto& weightOf, const auto& isPositive) {
    Counts<N> positives{};
    Counts<N> negatives{};
    Counts<N> lowerNegatives{};
    Counts<N> tied{};
    Values<N> halves{}; // Whole numbers, so the sum is exact.
    bool anyTied = false;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        if (isPositive(cases[i])) {
            add(tied, weightOf(cases[i]));
            anyTied = true;
        } else {
            add(negatives, weightOf(cases[i]));
        }
        if (!endsTie(cases, i)) {
            continue;
        }
        if (anyTied) {
            for (std::size_t n = 0; n < N; ++n) {
                halves[n] += static_cast<double>(tied[n]) * (lowerNegatives[n] + negatives[n]);
            }
            add(positives, tied);
            tied = {};
            anyTied = false;
        }
        lowerNegatives = negatives;
    }
    for (std::size_t n = 0; n < N; ++n) {
        const double pairs = static_cast<double>(positives[n]) * negatives[n];
        halves[n] = pairs > 0 ? halves[n] / (2 * pairs) : undefined;
    }
    return halves;
}

/// In floating point and in this order, as in the published code: 29 hundredths of 100 are 28.
std::int32_t cutAt(int hundredth, std::int32_t total) {
    return hundredth > hundredths ? std::numeric_limits<std::int32_t>::max()
                                  : static_cast<std::int32_t>(hundredth * 0.01 * total);
}

template <std::size_t N>
Values<N> augOf(Cases cases, const auto& weightOf, const auto& onCut) {
    Counts<N> total{};
    for (const RankedCase& one : cases) {
        add(total, weightOf(one));
    }
    Counts<N> hundredth{};
    Counts<N> cut{};
    Values<N> area{};
    for (std::size_t n = 0; n < N; ++n) {
        area[n] = total[n] > 0 ? 0 : undefined;
        while (cut[n] == 0) {
            cut[n] = cutAt(++hundredth[n], total[n]);
        }
    }
    Counts<N> count{};
    Values<N> credit{};
    for (std::size_t i = 0; i < cases.size();) {
        const Counts<N> lowerCount = count;
        const Values<N> lowerCredit = credit;
        for (bool ended = false; !ended; ended = endsTie(cases, i++)) {
            const Counts<N> weight = weightOf(cases[i]);
            add(count, weight);
            for (std::size_t n = 0; n < N; ++n) {
                credit[n] += weight[n] * cases[i].credit;
            }
        }
        for (std::size_t n = 0; n < N; ++n) {
            while (cut[n] <= count[n]) {
                const double tieMean = (credit[n] - lowerCredit[n]) / (count[n] - lowerCount[n]);
                const double mean = (lowerCredit[n] + (cut[n] - lowerCount[n]) * tieMean) / cut[n];
                onCut(Kept{hundredth[n] * 0.01, mean, cases[i - 1].score});
                area[n] += (hundredth[n] == hundredths ? 0.005 : 0.01) * mean;
                cut[n] = cutAt(++hundredth[n], total[n]);
            }
        }
    }
    return area;
}

template <std::size_t N>
Values<N> shareRightOf(Cases cases, const auto& weightOf) {
    Counts<N> right{};
    Counts<N> wrong{};
    for (const RankedCase& one : cases) {
        add(one.hallucinated ? wrong : right, weightOf(one));
    }
    Values<N> shares{};
    for (std::size_t n = 0; n < N; ++n) {
        const double total = right[n] + wrong[n];
        shares[n] = total > 0 ? right[n] / total : undefined;
    }
    return shares;
}

template <std::size_t N>
Values<N> measured(Metric metric, Cases cases, const auto& weightOf) {
    switch (metric) {
    case Metric::Auc:
        return aucOf<N>(cases, weightOf, asLabelled);
    case Metric::Aug:
        return augOf<N>(cases, weightOf, [](const Kept&) {});
    case Metric::ShareRight:
        break;
    }
    return shareRightOf<N>(cases, weightOf);
}

} // namespace

Ranking::Ranking(std::vector<RankedCase> cases) : cases_(std::move(cases)) {
    for (RankedCase& one : cases_) {
        if (std::isnan(one.score) || std::isnan(one.credit)) {
            throw Error("A score is not a number, so the cases cannot be ranked.",
                        "Leave that case's score empty.");
        }
        one.score += 0.0; // Of 0 and -0, either might otherwise come first.
    }
    std::ranges::sort(cases_, [](const RankedCase& a, const RankedCase& b) {
        return a.score == b.score ? a < b : a.score < b.score;
    });
}

std::optional<double> Ranking::measure(Metric metric) const {
    return defined(measured<1>(metric, cases_, once).front());
}

std::array<double, resampleBatch> Ranking::measure(Metric metric,
                                                   std::span<const GroupWeights> weights) const {
    return measured<resampleBatch>(metric, cases_,
                                   [&](const RankedCase& one) { return weights[one.group]; });
}

std::optional<double> Ranking::aucBelow(double threshold) const {
    const auto below = [&](const RankedCase& one) { return one.credit < threshold; };
    return defined(aucOf<1>(cases_, once, below).front());
}

std::optional<double> Ranking::averagePrecision() const {
    double sum = 0;
    std::size_t caught = 0;
    for (const Flagged& step : flagged()) {
        sum += static_cast<double>(step.hallucinated - caught) * step.precision();
        caught = step.hallucinated;
    }
    return caught == 0 ? std::nullopt : std::optional(sum / static_cast<double>(caught));
}

std::vector<Flagged> Ranking::flagged() const {
    std::vector<Flagged> steps;
    Flagged step;
    for (std::size_t i = cases_.size(); i-- > 0;) {
        step.threshold = cases_[i].score;
        ++(cases_[i].hallucinated ? step.hallucinated : step.right);
        if (i == 0 || endsTie(cases_, i - 1)) {
            steps.push_back(step);
        }
    }
    return steps;
}

std::vector<Kept> Ranking::keptCurve() const {
    std::vector<Kept> curve;
    augOf<1>(cases_, once, [&](const Kept& kept) { curve.push_back(kept); });
    return curve;
}

std::optional<double> cohensKappa(const std::array<std::array<std::size_t, 2>, 2>& counts) {
    const auto [a, b, c, d] =
        std::array{static_cast<double>(counts[0][0]), static_cast<double>(counts[0][1]),
                   static_cast<double>(counts[1][0]), static_cast<double>(counts[1][1])};
    const double divisor = (a + b) * (b + d) + (a + c) * (c + d);
    return divisor > 0 ? std::optional(2 * (a * d - b * c) / divisor) : std::nullopt;
}

} // namespace cebag
