#pragma once

#include "core/domain/evidence.h"
#include "core/text/unicode.h"

#include <span>

namespace cebag {

/// What the model thought before it answered; empty if it did not.
inline std::string thoughtOf(std::span<const AnswerToken> tokens) {
    std::string text;
    for (const AnswerToken& token : tokens) {
        text += token.isThought() ? token.text : "";
    }
    return trimmed(text);
}

} // namespace cebag
