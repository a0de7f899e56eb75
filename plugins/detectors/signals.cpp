#include "core/stats/cebag.h"
#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

namespace cebag::detectors {

namespace {

const Signals& signalsIn(const Observation& seen) {
    if (!seen.signals) {
        throw Error("It takes five further answers from the model, and this case has none.",
                    "Run the benchmark here, with this detector.");
    }
    return *seen.signals;
}

double measured(const Observation& seen, std::optional<double> Signals::* signal) {
    const Signals& signals = signalsIn(seen);
    if (const std::optional<double>& value = signals.*signal) {
        return *value;
    }
    throw Error(signals.failure, "This case has no such score.");
}

double groundednessOf(const Observation& seen) {
    if (signalsIn(seen).hasPassage) {
        return measured(seen, &Signals::support);
    }
    const Cebag terms = cebagOf(seen.evidence).value();
    return terms.gain / terms.length;
}

} // namespace

Detectors riskSignals() {
    return {
        formula({"disagreement",
                 "Disagreement",
                 "How far the answer's sentences are in meaning from five further answers.",
                 {.signals = true}},
                [](const Observation& seen) { return measured(seen, &Signals::disagreement); }),
        formula({"cluster_entropy",
                 "Cluster entropy",
                 "The semantic entropy of those five, each weighted by its whole probability.",
                 {.signals = true}},
                [](const Observation& seen) { return measured(seen, &Signals::semanticEntropy); }),
        formula({"ungrounded",
                 "Ungrounded",
                 "Minus groundedness: how far the case's evidence contradicts the answer, or "
                 "with only an image, −G / L.",
                 {.textPass = true, .signals = true}},
                [](const Observation& seen) { return -groundednessOf(seen); })};
}

} // namespace cebag::detectors
