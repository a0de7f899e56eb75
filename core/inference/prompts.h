#pragma once

#include "core/inference/protocol.h"
#include "core/text/tokenizer.h"

#include <span>

namespace cebag {

/// Turns questions and answers into ids, in one checkpoint's turn format.
class Prompts {
public:
    /// The tokenizer must outlive this. Throws an Error if it lacks a token of the format.
    Prompts(const Tokenizer& tokenizer, TurnFormat format, std::size_t tokensPerView);

    /// With no images this is the text-only prompt: the same, less the image and its wrapping.
    Prompt question(const std::string& text, std::span<const Views> images,
                    const Protocol& protocol) const;

    /// A supplied answer as the model would have written it, stop token included.
    Ids answer(const std::string& text) const;

    const Ids& stopIds() const { return stopIds_; }
    const TurnFormat& format() const { return format_; }
    const Tokenizer& tokenizer() const { return *tokenizer_; }

private:
    Ids encode(std::span<const Tokenizer::Piece> pieces) const;

    const Tokenizer* tokenizer_;
    TurnFormat format_;
    std::size_t tokensPerView_;
    TokenId viewId_;
    Ids start_;
    Ids stopIds_;
};

} // namespace cebag
