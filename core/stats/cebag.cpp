#include "core/stats/cebag.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cebag {

std::optional<Error> lackOfAnswer(const Evidence& evidence) {
    if (!evidence.answer.empty()) {
        return std::nullopt;
    }
    if (std::ranges::any_of(evidence.tokens, &AnswerToken::isThought)) {
        return Error(
            "The model gave only its thinking and no answer, so there is nothing to score.",
            "Allow it more new tokens, or reword the question.");
    }
    return Error("The answer is empty, so there is nothing to score.",
                 "Reword the question, or type an answer and score that.");
}

Result<Cebag> cebagOf(const Evidence& evidence) {
    if (const std::optional<Error> lack = lackOfAnswer(evidence)) {
        return *lack;
    }
    auto scored = evidence.tokens | std::views::filter(&AnswerToken::scored);
    Cebag terms;
    for (const AnswerToken& token : scored) {
        ++terms.length;
        terms.mean += token.logp;
        terms.gain += static_cast<double>(token.logp) - token.logpText;
    }
    // One value has no spread, however unsure the model was.
    if (terms.length < 2) {
        return Error("The answer is too short to score: it has fewer than two scored tokens.",
                     "Use the default protocol, which also scores the end of the answer, and "
                     "allow more than one new token.");
    }
    terms.mean /= terms.length;
    double squares = 0;
    for (const AnswerToken& token : scored) {
        squares += std::pow(token.logp - terms.mean, 2);
    }
    terms.sigma = std::sqrt(squares / terms.length);
    terms.evidence = std::abs(terms.gain) / terms.length;
    terms.score = terms.sigma * (1 + terms.evidence);
    if (!std::isfinite(terms.score)) {
        return Error("A token's probability is not a finite number, so there is no score.",
                     "Ask again in float32.");
    }
    return terms;
}

} // namespace cebag
