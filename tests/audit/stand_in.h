#pragma once

#include "core/domain/services.h"
#include "core/text/sentences.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace cebag::test {

/// Helpers with no weights. Texts are near if they share words, and the NLI model has one opinion.
class StandIn : public Services {
public:
    Result<Entailment> opinion = Entailment{1, 0, 0};
    std::vector<std::string> embedded;
    std::function<void()> beforeEmbedding = [] {};

    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& /*stop*/) override {
        return {pairs.size(), opinion};
    }

    std::vector<Result<Surprises>> read(std::span<const Continuation> /*texts*/,
                                        const std::stop_token& /*stop*/) override {
        throw std::logic_error("Nothing here reads.");
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> /*chats*/,
                                    const std::stop_token& /*stop*/) override {
        throw std::logic_error("The audit needs no judge.");
    }

    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& /*stop*/) override {
        beforeEmbedding();
        std::vector<Result<Embedding>> found;
        for (const std::string& text : texts) {
            embedded.push_back(text);
            Embedding counts(384, 0.001F);
            for (const std::string& word : foldedWordsOf(text)) {
                ++counts[std::hash<std::string>()(word) % counts.size()];
            }
            const float length =
                std::sqrt(std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0F));
            for (float& count : counts) {
                count /= length;
            }
            found.emplace_back(std::move(counts));
        }
        return found;
    }
};

} // namespace cebag::test
