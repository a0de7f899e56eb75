#pragma once

#include "core/domain/evidence.h"

#include <string>
#include <vector>

namespace cebag {

/// The work that a detector needs beyond the answer itself. Draws are always clustered too.
struct Needs {
    bool textPass = false;
    bool draws = false;
    bool perturbedDraws = false;
    bool signals = false; ///< Observation::signals, and the cool draws that they come from.
    bool audit = false;   ///< Observation::audit.
    bool words = false;   ///< Observation::words.
    Taps taps;            ///< Of Observation::trace.

    /// Whether it takes further answers, and so several times as long.
    bool samples() const { return draws || perturbedDraws || signals; }
    bool takesHelper() const { return samples() || audit || words; }
    /// Whether it takes more than the two passes, and so is run only when asked for.
    bool isExtra() const { return takesHelper() || !taps.empty(); }
    /// Whether it looks at an answer token by token, or word by word.
    bool marks() const { return words || !taps.empty(); }
};

struct DetectorInfo {
    std::string name;    ///< As in options and columns: "sigma_only".
    std::string title;   ///< As in figures: "σ only".
    std::string summary; ///< One sentence.
    Needs needs;
    /// Every run has it: a baseline that others must beat, or a learnt one that costs no pass.
    bool alwaysShown = false;
    std::string method; ///< What a paper's methods should say of it once it is fitted, if anything.
};

/// Gives an answer a number that is higher the more suspect it is.
class Detector {
public:
    virtual ~Detector() = default;

    virtual DetectorInfo info() const = 0;
    /// Throws an Error that says what is missing, or why this answer has no score.
    virtual double score(const Observation& seen) const = 0;
};

} // namespace cebag
