#include "core/stats/decision.h"

#include "core/stats/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cebag {

namespace {

constexpr std::size_t binCount = 10;

std::optional<double> shareOf(std::size_t part, std::size_t whole) {
    return whole == 0 ? std::nullopt
                      : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

Ranking rankingOf(Forecasts risks) {
    std::vector<RankedCase> cases;
    cases.reserve(risks.size());
    for (const Forecast& risk : risks) {
        cases.push_back({risk.value, risk.wrong});
    }
    return Ranking(std::move(cases));
}

std::size_t wrongIn(Forecasts risks) {
    return static_cast<std::size_t>(std::ranges::count(risks, true, &Forecast::wrong));
}

Flagged flaggedAt(Forecasts risks, double threshold) {
    Flagged flagged{threshold};
    for (const Forecast& risk : risks) {
        (risk.wrong ? flagged.hallucinated : flagged.right) += risk.value >= threshold ? 1 : 0;
    }
    return flagged;
}

std::optional<double> f1Of(const Flagged& flagged, std::size_t wrong) {
    return shareOf(2 * flagged.hallucinated, flagged.hallucinated + flagged.right + wrong);
}

} // namespace

std::vector<ReliabilityBin> reliabilityOf(Forecasts risks) {
    std::vector<ReliabilityBin> bins(binCount, {.lowest = 1});
    for (const auto& [risk, wrong, group] : risks) {
        ReliabilityBin& bin =
            bins[std::min(binCount - 1, static_cast<std::size_t>(risk * binCount))];
        ++bin.cases;
        bin.wrong += wrong ? 1 : 0;
        bin.meanRisk += (risk - bin.meanRisk) / static_cast<double>(bin.cases);
        bin.lowest = std::min(bin.lowest, risk);
        bin.highest = std::max(bin.highest, risk);
    }
    std::erase_if(bins, [](const ReliabilityBin& bin) { return bin.cases == 0; });
    return bins;
}

std::vector<Answering> coverageCurve(Forecasts risks) {
    const Ranking ranking = rankingOf(risks);
    std::vector<Answering> curve;
    Answering sum;
    for (const RankedCase& each : ranking.cases()) {
        if (!curve.empty() && curve.back().threshold == each.score) {
            curve.pop_back();
        }
        sum = {each.score, sum.cases + 1, sum.wrong + (each.hallucinated ? 1 : 0)};
        curve.push_back(sum);
    }
    return curve;
}

double abstentionThreshold(Forecasts risks, double leastCoverage) {
    std::vector<Answering> curve = coverageCurve(risks);
    std::erase_if(curve, [&](const Answering& point) {
        return shareOf(point.cases, risks.size()) < std::min(leastCoverage, 1.0);
    });
    return std::ranges::max_element(curve.rbegin(), curve.rend(), {}, &Answering::accuracy)
        ->threshold;
}

double f1Threshold(Forecasts risks) {
    std::vector<Flagged> candidates = rankingOf(risks).flagged();
    candidates.push_back(flaggedAt(risks, 0));
    candidates.push_back(flaggedAt(risks, 0.5));
    std::ranges::reverse(candidates);
    candidates.push_back(flaggedAt(risks, 1));
    const std::size_t wrong = wrongIn(risks);
    return std::ranges::max_element(candidates, {},
                                    [&](const Flagged& flagged) { return f1Of(flagged, wrong); })
        ->threshold;
}

std::optional<double> aurocOf(Forecasts values) {
    return rankingOf(values).measure(Metric::Auc);
}

double brierOf(Forecasts risks) {
    std::vector<double> squares;
    squares.reserve(risks.size());
    for (const Forecast& risk : risks) {
        squares.push_back(std::pow(risk.value - (risk.wrong ? 1 : 0), 2));
    }
    // In order, so that the cases' own order changes no bit.
    std::ranges::sort(squares);
    return std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(risks.size());
}

std::optional<double> gapOf(Forecasts values) {
    const auto wrong = static_cast<double>(wrongIn(values));
    const double right = static_cast<double>(values.size()) - wrong;
    double gap = 0;
    for (const Forecast& each : values) {
        gap += each.wrong ? each.value / wrong : -each.value / right;
    }
    return wrong > 0 && right > 0 ? std::optional(gap) : std::nullopt;
}

RiskMetrics metricsOf(Forecasts risks, double threshold) {
    const std::size_t count = risks.size();
    const std::size_t wrong = wrongIn(risks);
    const Ranking ranking = rankingOf(risks);
    const Flagged flagged = flaggedAt(risks, threshold);
    Answering answered;
    for (const Answering& point : coverageCurve(risks)) {
        answered = point.threshold <= threshold ? point : answered;
    }
    RiskMetrics metrics{
        .cases = count,
        .auroc = ranking.measure(Metric::Auc),
        .auprc = wrong < count ? ranking.averagePrecision() : std::nullopt,
        .accuracy = shareOf(flagged.hallucinated + count - wrong - flagged.right, count),
        .precision = shareOf(flagged.hallucinated, flagged.hallucinated + flagged.right),
        .recall = shareOf(flagged.hallucinated, wrong),
        .f1 = f1Of(flagged, wrong),
        .coverage = shareOf(answered.cases, count),
        .selectiveAccuracy = shareOf(answered.cases - answered.wrong, answered.cases)};
    if (count > 0 && ranking.cases().front().score >= 0 && ranking.cases().back().score <= 1) {
        double gaps = 0;
        for (const ReliabilityBin& bin : reliabilityOf(risks)) {
            gaps += static_cast<double>(bin.cases) * std::abs(bin.meanRisk - bin.shareWrong());
        }
        metrics.ece = gaps / static_cast<double>(count);
        metrics.brier = brierOf(risks);
    }
    return metrics;
}

} // namespace cebag
