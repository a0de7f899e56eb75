#pragma once

#include "core/domain/error.h"

#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace cebag {

struct TextPair {
    std::string premise;
    std::string hypothesis;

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
};

} // namespace cebag
