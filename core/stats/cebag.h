#pragma once

#include "core/domain/evidence.h"

#include <optional>

namespace cebag {

/// Confidence-Evidence Bayesian Gain (Asadi et al., arXiv:2603.21693) and its terms, over the
/// scored tokens. a_t is a token's log-probability with the image and b_t without it.
struct Cebag {
    int length = 0;      ///< L.
    double mean = 0;     ///< Of a_t.
    double sigma = 0;    ///< The standard deviation of a_t, with divisor L.
    double gain = 0;     ///< G, the sum of a_t - b_t.
    double evidence = 0; ///< E = |G| / L.
    double score = 0;    ///< sigma x (1 + E); higher is more suspect.
};

/// An answer that cannot be scored gives the reason, never a zero.
Result<Cebag> cebagOf(const Evidence& evidence);

/// Why an empty answer has no score of any kind; nothing if there is an answer.
std::optional<Error> lackOfAnswer(const Evidence& evidence);

} // namespace cebag
