#pragma once

#include "core/extension/learnt_detector.h"
#include "core/stats/decision.h"
#include "core/stats/logistic.h"

#include <memory>

namespace cebag::learn {

class Experts;

using Examples = std::span<const LearntDetector::Example>;

/// One input of the regression, as it was in the cases that it learnt from.
struct Signal {
    std::string title;
    double mean = 0;
    double deviation = 1; ///< The population's.
    double lowest = 0;
    double highest = 0;
    double gap = 0; ///< Its mean in hallucinated answers, less that in correct ones.
};

/// A logistic regression on standardised signals: any experts' opinions, then a case's scores.
struct Stack {
    std::shared_ptr<const Experts> experts; ///< Null for none.
    std::vector<Signal> signals;
    Logistic regression;

    /// Throws an Error if the case lacks what an expert reads.
    std::vector<double> signalsOf(const Features& features) const;
    double logitOf(std::span<const double> values) const;
};

struct Fitted {
    Stack stack;
    /// Logits of cases that did not shape them, for calibration.
    std::vector<Forecast> validation;
};

/// What the experts may read.
enum class Sources { Text, States, Both };

/// Each expert's opinion of a training case is formed without that case's group, so every example
/// serves both to train and to validate. `titles` are those of the scores; a constant one gets no
/// weight. Throws an Error if there are too few examples of either kind, or they lack the sources.
Fitted fitExperts(Examples examples, Sources sources, const std::vector<std::string>& titles);

/// On the scores alone. The strength and the class weights are those with the best F1 on
/// `validation`. Throws an Error that names a constant score.
Fitted fitRegression(Examples training, Examples validation,
                     const std::vector<std::string>& titles);

/// Parts of about these shares, each with its share of both kinds of answer, that keep each group
/// whole. Throws an Error if one is left with fewer than two of a kind.
std::vector<std::vector<LearntDetector::Example>> splitOf(Examples examples,
                                                          std::span<const double> shares);

} // namespace cebag::learn
