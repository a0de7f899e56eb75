// A detector from outside the tree. `./run plugin examples/plugin` builds and installs it.

#include "core/extension/plugin.h"

#include <QObject>

#include <algorithm>
#include <cmath>
#include <optional>

namespace {

class WorstShift : public cebag::Detector {
public:
    cebag::DetectorInfo info() const override {
        return {.name = "worst_shift",
                .title = "Worst shift",
                .summary = "The most that the image lowered any one token's log-probability.",
                .needs = {.textPass = true}};
    }

    double score(const cebag::Observation& seen) const override {
        std::optional<double> worst;
        for (const cebag::AnswerToken& token : seen.evidence.tokens) {
            const double fall = static_cast<double>(token.logpText) - token.logp;
            if (token.scored && std::isnan(fall)) {
                throw cebag::Error("It needs both passes.", "Import logp and logp_text.");
            }
            if (token.scored) {
                worst = std::max(fall, worst.value_or(fall));
            }
        }
        if (!worst) {
            throw cebag::Error("The answer has no token to score.", "Reword the question.");
        }
        return *worst;
    }
};

class WorstShiftPlugin : public QObject, public cebag::PluginFactory {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID CEBAG_PLUGIN_IID)
    Q_INTERFACES(cebag::PluginFactory)

public:
    cebag::Registry plugins() const override {
        return {.detectors = {std::make_shared<WorstShift>()}};
    }
};

} // namespace

#include "worst_shift.moc"
