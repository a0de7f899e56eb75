#include "core/stats/cebag.h"

#include "core/stats/lambda.h"
#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

namespace cebag::detectors {

namespace {

Cebag termsOf(const Observation& seen) {
    // For what they say is missing.
    scored(seen.evidence, &AnswerToken::logp);
    scored(seen.evidence, &AnswerToken::logpText);
    return cebagOf(seen.evidence).value();
}

double sigmaOf(const Observation& seen) {
    // It does not depend on the pass without the image, which work done elsewhere seldom has.
    Observation onePass{seen.evidence};
    for (AnswerToken& token : onePass.evidence.tokens) {
        token.logpText = token.logp;
    }
    return termsOf(onePass).sigma;
}

class Tuned : public LearntDetector {
public:
    DetectorInfo info() const override {
        return {.name = "cebag_tuned",
                .title = "CEBaG, tuned",
                .summary = "σ × (1 + λE), with λ chosen on the other folds.",
                .needs = {.textPass = true},
                .method = "Its formula, σ × (1 + λE) with λ from −5 to 5 by 0.25, is ours, and the "
                          "optimum on the reported cases is given only as an oracle."};
    }

    std::vector<std::string> inputs() const override { return {"sigma_only", "e_only"}; }

    Scorer fit(std::span<const Example> examples) const override {
        std::vector<double> sigma;
        std::vector<double> evidence;
        std::vector<bool> hallucinated;
        for (const Example& example : examples) {
            sigma.push_back(example.inputs[0]);
            evidence.push_back(example.inputs[1]);
            hallucinated.push_back(example.hallucinated);
        }
        return [lambda = bestLambda(sigma, evidence, hallucinated)](std::span<const double> terms) {
            return tunedCebag(terms[0], terms[1], lambda);
        };
    }
};

} // namespace

Detectors cebagAndItsTerms() {
    return {
        formula({"cebag",
                 "CEBaG",
                 "σ × (1 + E): uneven confidence, weighted by how far the image moved it.",
                 {.textPass = true}},
                [](const Observation& seen) { return termsOf(seen).score; }),
        formula({"sigma_only", "σ only", "The spread of the tokens' log-probabilities."}, sigmaOf),
        formula({"e_only",
                 "E only",
                 "How far the image moved the answer's log-probability, per token.",
                 {.textPass = true}},
                [](const Observation& seen) { return termsOf(seen).evidence; })};
}

std::shared_ptr<const LearntDetector> tuned() {
    return std::make_shared<Tuned>();
}

} // namespace cebag::detectors
