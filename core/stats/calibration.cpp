#include "core/stats/calibration.h"

#include "core/domain/error.h"
#include "core/stats/bootstrap.h"
#include "core/stats/logistic.h"

#include <algorithm>
#include <map>
#include <random>
#include <ranges>

namespace cebag {

namespace {

using Kind = Calibrator::Kind;

/// The log-loss is convex in the slope, so its derivative is bisected.
double slopeOfTemperature(Forecasts logits) {
    double low = 0.02;
    double high = 50;
    while (high > low * (1 + 1e-12)) {
        const double middle = std::sqrt(low * high);
        double derivative = 0;
        for (const auto& [logit, wrong, group] : logits) {
            derivative += (sigmoid(middle * logit) - (wrong ? 1 : 0)) * logit;
        }
        (derivative < 0 ? low : high) = middle;
    }
    return low;
}

/// By pooling adjacent violators.
Curve isotonicOf(Forecasts logits) {
    std::vector<ReliabilityBin> pools;
    Answering before;
    for (const Answering& upTo : coverageCurve(Calibrator().risks(logits))) {
        ReliabilityBin pool{upTo.cases - before.cases, upTo.wrong - before.wrong, 0, upTo.threshold,
                            upTo.threshold};
        for (; !pools.empty() && pools.back().shareWrong() >= pool.shareWrong(); pools.pop_back()) {
            pool.cases += pools.back().cases;
            pool.wrong += pools.back().wrong;
            pool.lowest = pools.back().lowest;
        }
        pools.push_back(pool);
        before = upTo;
    }
    Curve steps;
    for (const ReliabilityBin& pool : pools) {
        steps.x.push_back(pool.lowest);
        if (pool.highest > pool.lowest) {
            steps.x.push_back(pool.highest);
        }
        steps.y.resize(steps.x.size(), pool.shareWrong());
    }
    return steps;
}

std::vector<std::vector<Forecast>> groupsOf(Forecasts logits) {
    std::map<std::uint32_t, std::vector<Forecast>> byNumber;
    for (const Forecast& logit : logits) {
        byNumber[logit.group].push_back(logit);
    }
    const auto groups = byNumber | std::views::values;
    return {groups.begin(), groups.end()};
}

} // namespace

double Curve::at(double where) const {
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(x, where) - x.begin());
    if (next == 0 || next == x.size()) {
        return next == 0 ? y.front() : y.back();
    }
    return std::lerp(y[next - 1], y[next], (where - x[next - 1]) / (x[next] - x[next - 1]));
}

double Calibrator::risk(double logit) const {
    return kind == Kind::Isotonic ? steps.at(sigmoid(logit)) : sigmoid(slope * logit + offset);
}

std::vector<Forecast> Calibrator::risks(Forecasts logits) const {
    std::vector<Forecast> all(logits.begin(), logits.end());
    for (Forecast& each : all) {
        each.value = risk(each.value);
    }
    return all;
}

std::string_view nameOf(Kind kind) {
    constexpr std::array names{"none", "temperature", "platt", "isotonic"};
    return names.at(static_cast<std::size_t>(kind));
}

Calibrator fitCalibrator(Kind kind, Forecasts logits) {
    if (logits.empty()) {
        throw Error("There is no case to calibrate on.", "Label more cases.");
    }
    Calibrator calibrator{kind};
    if (kind == Kind::Temperature) {
        calibrator.slope = slopeOfTemperature(logits);
    } else if (kind == Kind::Isotonic) {
        calibrator.steps = isotonicOf(logits);
    } else if (kind == Kind::Platt) {
        std::vector<LogisticCase> cases;
        cases.reserve(logits.size());
        for (const Forecast& logit : logits) {
            cases.push_back({{logit.value}, logit.wrong});
        }
        const Logistic fitted = fitLogistic(cases);
        calibrator.slope = fitted.weights.front();
        calibrator.offset = fitted.intercept;
    }
    return calibrator;
}

std::optional<double> crossValidatedBrier(Kind kind, Forecasts logits) {
    constexpr std::size_t folds = 5;
    const std::vector<std::vector<Forecast>> groups = groupsOf(logits);
    std::vector<Forecast> risks;
    for (std::size_t fold = 0; fold < folds; ++fold) {
        std::vector<Forecast> held;
        std::vector<Forecast> rest;
        for (std::size_t group = 0; group < groups.size(); ++group) {
            std::ranges::copy(groups[group],
                              std::back_inserter(group % folds == fold ? held : rest));
        }
        const Result<Calibrator> fitted = attempt([&] { return fitCalibrator(kind, rest); });
        if (!fitted.ok()) {
            return std::nullopt;
        }
        std::ranges::copy(fitted.value().risks(held), std::back_inserter(risks));
    }
    return brierOf(risks);
}

Calibrator bestCalibrator(Forecasts logits) {
    return fitCalibrator(
        std::ranges::min(Calibrator::kinds, {},
                         [&](Kind kind) { return crossValidatedBrier(kind, logits).value_or(1); }),
        logits);
}

RiskBand bandOf(Forecasts logits) {
    constexpr int resamples = 200;
    constexpr std::size_t mostKnots = 40;
    const std::vector<Answering> distinct = coverageCurve(logits);
    const std::size_t knots = std::min(mostKnots, distinct.size());
    Curve edge;
    for (std::size_t knot = 0; knot < knots; ++knot) {
        edge.x.push_back(
            distinct[knot * (distinct.size() - 1) / std::max<std::size_t>(1, knots - 1)].threshold);
    }

    const std::vector<std::vector<Forecast>> groups = groupsOf(logits);
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): a fit is repeatable
    std::vector<std::array<Resampled, 2>> atKnots(knots);
    for (int resample = 0; resample < resamples; ++resample) {
        std::vector<Forecast> drawn;
        for (std::size_t i = 0; i < groups.size(); ++i) {
            std::ranges::copy(groups[random() % groups.size()], std::back_inserter(drawn));
        }
        for (const Kind kind : {Kind::Platt, Kind::Isotonic}) {
            const Result<Calibrator> fitted = attempt([&] { return fitCalibrator(kind, drawn); });
            for (std::size_t knot = 0; knot < knots; ++knot) {
                Resampled& risks = atKnots[knot][kind == Kind::Platt ? 0 : 1];
                risks.value = 0; // Only the interval is wanted.
                risks.values.push_back(fitted.ok() ? fitted.value().risk(edge.x[knot]) : NAN);
            }
        }
    }
    RiskBand band{edge, edge};
    for (const auto& [platt, isotonic] : atKnots) {
        const auto intervalOf = [](const Resampled& risks) {
            return estimateOf(risks).value_or(Estimate()).interval.value_or(Interval{0, 1});
        };
        band.low.y.push_back(std::min(intervalOf(platt).low, intervalOf(isotonic).low));
        band.high.y.push_back(std::max(intervalOf(platt).high, intervalOf(isotonic).high));
    }
    return band;
}

} // namespace cebag
