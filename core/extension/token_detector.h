#pragma once

#include "core/extension/detector.h"

#include <span>

namespace cebag {

/// All that a token detector may know of an answer.
struct Traced {
    const Trace* trace = nullptr; ///< With the taps that it asked for.
    std::vector<Token> tokens;    ///< One for each row.
};

struct Marks {
    double score = 0;
    /// For each token, the log-odds that it is wrong if wrong and right were equally common. Empty
    /// from a detector that scores only whole answers.
    std::vector<float> tokens;
};

struct Training {
    std::uint64_t seed = 0;
    /// Whether the labels tell which tokens are wrong. If not, each has its answer's.
    bool byToken = true;
    std::function<void(double)> onProgress; ///< From 0 to 1; may be empty.
    std::stop_token stop;
};

/// A detector that reads traces. Fitting one takes a while, so a run stores its scores, and what it
/// has learnt can be saved. Its caller owns the folds.
class TokenDetector {
public:
    struct Example : Traced {
        std::vector<float> labels; ///< For each token: 1 wrong, 0 right, not a number if unknown.
        bool hallucinated = false;
        std::uint32_t group = 0; ///< As in LearntDetector::Example.
    };

    virtual ~TokenDetector() = default;

    virtual DetectorInfo info() const = 0;
    /// Throws an Error if the examples do not allow a fit.
    virtual Learnt fit(std::span<const Example> examples, const Training& training) const = 0;
    /// `learnt` may come from a file, so it throws if that does not fit the traces.
    virtual std::vector<Marks> mark(const Learnt& learnt,
                                    std::span<const Traced> answers) const = 0;
};

} // namespace cebag
