#pragma once

#include "core/stats/decision.h"

#include <array>
#include <string_view>

/// From a logit to a risk that means what it says. Every fit takes logits that the scorer has not
/// been fitted to.
namespace cebag {

/// Linear between its knots, and level outside them.
struct Curve {
    std::vector<double> x; ///< Rising, and never empty.
    std::vector<double> y;

    double at(double where) const;
};

struct Calibrator {
    enum class Kind { None, Temperature, Platt, Isotonic };
    static constexpr std::array kinds{Kind::None, Kind::Temperature, Kind::Platt, Kind::Isotonic};

    Kind kind = Kind::None;
    double slope = 1; ///< The first three are sigmoid(slope x logit + offset).
    double offset = 0;
    Curve steps; ///< The last is this of sigmoid(logit).

    double risk(double logit) const;
    std::vector<Forecast> risks(Forecasts logits) const;
};

/// "none", "temperature", "platt" and "isotonic". They are stored, so they never change.
std::string_view nameOf(Calibrator::Kind kind);

/// The temperature minimises the log-loss, from 0.02 to 50. Platt's minimises the summed log-loss
/// plus half the squared slope, and throws an Error unless there are both classes.
Calibrator fitCalibrator(Calibrator::Kind kind, Forecasts logits);

/// In five folds by group. Empty if some fold cannot be fitted.
std::optional<double> crossValidatedBrier(Calibrator::Kind kind, Forecasts logits);

/// The kind with the least of those scores, and of equals the simplest.
Calibrator bestCalibrator(Forecasts logits);

/// Where the true share of wrong answers lies at each logit, with 95% confidence.
struct RiskBand {
    Curve low;
    Curve high;
};

/// It holds the percentile intervals of both Platt's fit and the isotonic one, over resamples of
/// whole groups: the first is too narrow if the truth is no sigmoid, and the second at the ends.
RiskBand bandOf(Forecasts logits);

} // namespace cebag
