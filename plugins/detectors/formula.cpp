#include "plugins/detectors/formula.h"

#include <algorithm>
#include <cmath>

namespace cebag::detectors {

namespace {

class Formula : public Detector {
public:
    Formula(DetectorInfo info, std::function<double(const Observation&)> score)
        : info_(std::move(info)), score_(std::move(score)) {}

    DetectorInfo info() const override { return info_; }

    double score(const Observation& seen) const override { return score_(seen); }

private:
    DetectorInfo info_;
    std::function<double(const Observation&)> score_;
};

Error missing(float AnswerToken::* number) {
    const std::string orMeasure = ", or score the answers here with 'cebag evaluate --answers'.";
    if (number == &AnswerToken::logpText) {
        return {"It needs each token's log-probability without the image.",
                "Import them as logp_text" + orMeasure};
    }
    if (number == &AnswerToken::entropy) {
        return {"It needs each token's entropy over the whole vocabulary.",
                "Import them as entropy" + orMeasure};
    }
    return {"It needs each token's log-probability.", "Import them as logp" + orMeasure};
}

} // namespace

std::shared_ptr<const Detector> formula(DetectorInfo info,
                                        std::function<double(const Observation&)> score) {
    return std::make_shared<Formula>(std::move(info), std::move(score));
}

std::vector<double> scored(const Evidence& evidence, float AnswerToken::* number) {
    std::vector<double> values;
    for (const AnswerToken& token : evidence.tokens) {
        if (token.scored) {
            values.push_back(token.*number);
        }
    }
    if (values.empty() || std::ranges::any_of(values, [](double v) { return std::isnan(v); })) {
        throw missing(number);
    }
    return values;
}

} // namespace cebag::detectors
