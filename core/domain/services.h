#pragma once

#include "core/domain/error.h"
#include "core/domain/text_span.h"

#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag {

struct TextPair {
    std::string premise;
    std::string hypothesis;
    bool mayCut = false; ///< The premise loses its end if both do not fit.

    auto operator<=>(const TextPair&) const = default;
};

/// An NLI model's probabilities, which sum to 1.
struct Entailment {
    float entailment = 0;
    float neutral = 0;
    float contradiction = 0;

    /// These two go by the most likely class.
    bool entails() const { return entailment > neutral && entailment > contradiction; }
    bool contradicts() const { return contradiction >= entailment && contradiction > neutral; }
};

/// A sentence's meaning, of unit length.
using Embedding = std::vector<float>;

/// One turn with a chat model, which answers greedily.
struct Chat {
    std::string system; ///< Empty for none of our own.
    std::string user;
    int maxNewTokens = 0;
    int maxTotalTokens = 0; ///< For the prompt and the reply together; 0 for the model's context.
};

struct Reply {
    std::string text;
    bool complete = true; ///< False if a limit cut it short.
};

/// A text for a language model to read, with no turn format, straight after another.
struct Continuation {
    std::string lead;
    std::string text;

    auto operator<=>(const Continuation&) const = default;
};

/// What the model expected of one token of that text.
struct Surprise {
    TextSpan span;
    float logp = 0;
    float entropy = 0;
    int rank = 0; ///< How many tokens were likelier.
};
using Surprises = std::vector<Surprise>;

/// The helper models. The same call always gives the same bits. An input that is too long fails
/// alone; a stop request throws Cancelled.
class Services {
public:
    virtual ~Services() = default;

    virtual std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                                   const std::stop_token& stop) = 0;
    virtual std::vector<Result<Reply>> chat(std::span<const Chat> chats,
                                            const std::stop_token& stop) = 0;
    virtual std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                                 const std::stop_token& stop) = 0;
    virtual std::vector<Result<Surprises>> read(std::span<const Continuation> texts,
                                                const std::stop_token& stop) = 0;
};

} // namespace cebag
