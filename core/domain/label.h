#pragma once

#include "core/domain/text_span.h"

#include <optional>
#include <string>
#include <vector>

namespace cebag {

/// How an answer compares with its reference.
struct Label {
    std::optional<bool> hallucinated; ///< Empty if it could not be labelled.
    /// How right a labelled answer is, from 0 to 1. Our own labellers call it hallucinated exactly
    /// when this is below 1, as the paper does with GREEN.
    double score = 0;
    std::string note;            ///< What decided it, why it has no label, or what a judge wrote.
    std::vector<TextSpan> spans; ///< Where the answer is wrong; empty if that is not known.

    static Label scored(double score, std::string note = {}) {
        return {score < 1, score, std::move(note)};
    }
    static Label none(std::string why) { return {std::nullopt, 0, std::move(why)}; }

    bool operator==(const Label&) const = default;
};

} // namespace cebag
