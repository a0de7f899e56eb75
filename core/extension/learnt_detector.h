#pragma once

#include "core/extension/detector.h"

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace cebag {

/// All that a learnt detector may know of a case that it scores.
struct Features {
    std::vector<double> inputs; ///< The scores that it asked for, in that order.
    std::string_view question;
    const Observation* seen = nullptr; ///< Null in a table that has scores and no answers.

    /// Most scorers want nothing else.
    operator std::span<const double>() const { return inputs; }
};

/// A detector that is fitted to labelled cases. Its caller owns the folds, and never has it score a
/// case of a group that it was fitted to.
class LearntDetector {
public:
    struct Example : Features {
        bool hallucinated = false;
        /// Equal for cases of one image or patient, which any inner folds must keep together.
        std::uint32_t group = 0;
        std::string_view reference; ///< The first, if there are several; empty for none.
    };
    /// Not a number for a case that it cannot score.
    using Scorer = std::function<double(const Features&)>;

    virtual ~LearntDetector() = default;

    virtual DetectorInfo info() const = 0;
    /// The detectors whose scores it takes, in order.
    virtual std::vector<std::string> inputs() const = 0;
    /// Throws an Error if the examples do not allow a fit.
    virtual Scorer fit(std::span<const Example> examples) const = 0;
};

} // namespace cebag
