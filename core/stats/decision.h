#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// How well risks from 0 to 1 foretell wrong answers, and what a threshold on them does.
namespace cebag {

struct Forecast {
    double value = 0; ///< A risk, or before calibration its logit.
    bool wrong = false;
    std::uint32_t group = 0;
};

using Forecasts = std::span<const Forecast>;

struct ReliabilityBin {
    std::size_t cases = 0;
    std::size_t wrong = 0;
    double meanRisk = 0;
    double lowest = 0; ///< Of its risks.
    double highest = 0;

    double shareWrong() const { return static_cast<double>(wrong) / static_cast<double>(cases); }
};

/// Those of ten equal bins that hold a case. Each is closed on the left, and the last on both
/// sides.
std::vector<ReliabilityBin> reliabilityOf(Forecasts risks);

/// A threshold, and the cases at or below it.
struct Answering {
    double threshold = 0;
    std::size_t cases = 0;
    std::size_t wrong = 0;

    double accuracy() const {
        return static_cast<double>(cases - wrong) / static_cast<double>(cases);
    }
};

/// At each distinct risk, the lowest first.
std::vector<Answering> coverageCurve(Forecasts risks);

/// Among the risks that answer at least this share, the one with the best accuracy on what it
/// answers, and of equals the highest. There must be a case.
double abstentionThreshold(Forecasts risks, double leastCoverage);

/// The threshold with the best F1. It starts at 0.5, and moves through 0, the rising risks and 1
/// only for a strict gain.
double f1Threshold(Forecasts risks);

/// Empty unless there are both kinds.
std::optional<double> aurocOf(Forecasts values);

/// The mean squared error. There must be a case.
double brierOf(Forecasts risks);

/// The mean value of the wrong ones, less that of the others. Empty unless there are both.
std::optional<double> gapOf(Forecasts values);

/// Each is empty where it is undefined.
struct RiskMetrics {
    std::size_t cases = 0;
    std::optional<double> auroc;
    std::optional<double> auprc; ///< Average precision.
    std::optional<double> ece;   ///< These two take values from 0 to 1.
    std::optional<double> brier;
    std::optional<double> accuracy; ///< These four flag a risk at or above the threshold.
    std::optional<double> precision;
    std::optional<double> recall;
    std::optional<double> f1;
    std::optional<double> coverage; ///< These two answer a risk at or below it.
    std::optional<double> selectiveAccuracy;
};

RiskMetrics metricsOf(Forecasts risks, double threshold);

} // namespace cebag
