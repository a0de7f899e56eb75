#include "core/learn/stack.h"
#include "core/risk/bases.h"
#include "plugins/detectors/detectors.h"

namespace cebag::detectors {

namespace {

using Fit = std::function<learn::Fitted(learn::Examples, const std::vector<std::string>&)>;

class Stacked : public LearntDetector {
public:
    Stacked(DetectorInfo info, std::vector<std::string> inputs, Fit fit)
        : info_(std::move(info)), inputs_(std::move(inputs)), fit_(std::move(fit)) {}

    DetectorInfo info() const override { return info_; }
    std::vector<std::string> inputs() const override { return inputs_; }

    Scorer fit(std::span<const Example> examples) const override {
        learn::Stack stack = fit_(examples, inputs_).stack;
        // A fold with many wrong answers leaves few to the others, so the intercept would rank the
        // folds backwards.
        stack.regression.intercept = 0;
        return [stack = std::move(stack)](const Features& features) {
            return stack.logitOf(stack.signalsOf(features));
        };
    }

private:
    DetectorInfo info_;
    std::vector<std::string> inputs_;
    Fit fit_;
};

Fit onSources(learn::Sources sources) {
    return [sources](learn::Examples examples, const std::vector<std::string>& titles) {
        return fitExperts(examples, sources, titles);
    };
}

learn::Fitted onOwnSplit(learn::Examples examples, const std::vector<std::string>& titles) {
    const auto parts = learn::splitOf(examples, std::span(basis::splitShares).first(2));
    return learn::fitRegression(parts[0], parts[1], titles);
}

} // namespace

LearntDetectors stacked() {
    constexpr bool alwaysShown = true;
    const auto make = [](DetectorInfo info, std::vector<std::string> inputs, Fit fit) {
        return std::make_shared<const Stacked>(std::move(info), std::move(inputs), std::move(fit));
    };
    return {make({basis::control,
                  "Question only",
                  "Learnt from the wording of question and answer alone. A detector that does not "
                  "beat it has learnt only which questions are hard.",
                  {},
                  alwaysShown},
                 {"length"}, onSources(learn::Sources::Text)),
            make({"probe",
                  "Probe",
                  "Learnt from the model's hidden states.",
                  {.textPass = true},
                  alwaysShown},
                 {}, onSources(learn::Sources::States)),
            make({basis::fused,
                  "Fused",
                  "Learnt from the hidden states, the wording, the image and the cheap scores "
                  "together.",
                  {.textPass = true},
                  alwaysShown,
                  "It is ours: a logistic regression on the cheap scores and on kernel models of "
                  "the hidden states, the wording and the image, whose layers, pooling and "
                  "strength were chosen inside the training folds."},
                 basis::cheapScores(), onSources(learn::Sources::Both)),
            make({basis::fourSignal,
                  "Four signals",
                  "A regression on token uncertainty, disagreement, cluster entropy and "
                  "groundedness.",
                  {.textPass = true, .signals = true},
                  !alwaysShown,
                  "It follows Singh, Arvind, Sidibomma and Chhy, \"Risk-Adjusted Hallucination "
                  "Detection for LLMs\"."},
                 basis::fourSignals(), onOwnSplit)};
}

} // namespace cebag::detectors
