#pragma once

#include "core/domain/decoding.h"

#include <string>
#include <vector>

namespace cebag {

struct AnswerToken {
    TokenId id = 0;
    /// The characters that this token completes. Empty if it ends half way through one.
    std::string text;
    float logp = 0;     ///< With the image.
    float logpText = 0; ///< Without it.
    float entropy = 0;  ///< With the image.
    bool stop = false;  ///< It ends the answer and is no part of its text.
    bool scored = true;
};

/// What the model's two passes over one case leave behind. Every score is a function of it.
struct Evidence {
    std::string answer;
    StopReason stop = StopReason::Given;
    Ids promptIds;
    Ids textPromptIds;
    std::vector<AnswerToken> tokens;
};

} // namespace cebag
