#include "plugins/detectors/detectors.h"
#include "plugins/detectors/formula.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <sstream>

namespace cebag::detectors {

namespace {

double meanOf(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double lengthOf(const Observation& seen) {
    const Evidence& evidence = seen.evidence;
    if (!evidence.tokens.empty()) {
        return static_cast<double>(std::ranges::count(evidence.tokens, true, &AnswerToken::scored));
    }
    std::istringstream text(evidence.answer);
    using Words = std::istream_iterator<std::string>;
    return static_cast<double>(std::distance(Words(text), Words()));
}

} // namespace

Detectors tokenBaselines() {
    return {
        formula({"avg_prob", "AvgProb", "The mean of the tokens' negative log-probabilities."},
                [](const Observation& seen) {
                    return -meanOf(scored(seen.evidence, &AnswerToken::logp));
                }),
        formula({"max_prob", "MaxProb", "The least likely token's negative log-probability."},
                [](const Observation& seen) {
                    return -std::ranges::min(scored(seen.evidence, &AnswerToken::logp));
                }),
        formula({"avg_ent", "AvgEnt", "The mean entropy of the model's choices."},
                [](const Observation& seen) {
                    return meanOf(scored(seen.evidence, &AnswerToken::entropy));
                }),
        formula({"max_ent", "MaxEnt", "The highest entropy among the model's choices."},
                [](const Observation& seen) {
                    return std::ranges::max(scored(seen.evidence, &AnswerToken::entropy));
                }),
        formula({.name = "length",
                 .title = "Length",
                 .summary =
                     "The number of tokens, or of words where only the text is known. A detector "
                     "that does not beat it has learnt only length.",
                 .alwaysShown = true},
                lengthOf)};
}

} // namespace cebag::detectors
