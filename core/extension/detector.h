#pragma once

#include "core/domain/evidence.h"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace cebag {

/// The work that a detector needs beyond the answer itself. Draws are always clustered too.
struct Needs {
    bool textPass = false;
    bool draws = false;
    bool perturbedDraws = false;
};

struct DetectorInfo {
    std::string name;    ///< As in options and columns: "sigma_only".
    std::string title;   ///< As in figures: "σ only".
    std::string summary; ///< One sentence.
    Needs needs;
};

/// Gives an answer a number that is higher the more suspect it is.
class Detector {
public:
    virtual ~Detector() = default;

    virtual DetectorInfo info() const = 0;
    /// Throws an Error that says what is missing, or why this answer has no score.
    virtual double score(const Observation& seen) const = 0;
};

/// A detector that is fitted to labelled cases. Its caller owns the folds, and never has it score a
/// case of a group that it was fitted to.
class LearntDetector {
public:
    struct Example {
        std::vector<double> inputs;
        bool hallucinated = false;
    };
    using Scorer = std::function<double(std::span<const double> inputs)>;

    virtual ~LearntDetector() = default;

    virtual DetectorInfo info() const = 0;
    /// The detectors whose scores it takes, in order.
    virtual std::vector<std::string> inputs() const = 0;
    /// Throws an Error if the examples do not allow a fit.
    virtual Scorer fit(std::span<const Example> examples) const = 0;
};

} // namespace cebag
