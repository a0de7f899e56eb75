#pragma once

#include "core/extension/labeller.h"

namespace cebag::test {

/// Helper models that say what the test tells them to, and remember what they were asked.
struct Scripted final : Services {
    Result<Entailment> entailment = Entailment{0.1F, 0.8F, 0.1F};
    Result<Reply> reply = Reply{};
    std::vector<TextPair> pairs;
    std::vector<Chat> chats;

    std::vector<Result<Entailment>> entail(std::span<const TextPair> asked,
                                           const std::stop_token& /*stop*/) override {
        pairs.insert(pairs.end(), asked.begin(), asked.end());
        return {asked.size(), entailment};
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> asked,
                                    const std::stop_token& /*stop*/) override {
        chats.insert(chats.end(), asked.begin(), asked.end());
        return {asked.size(), reply};
    }

    std::vector<Result<Surprises>> read(std::span<const Continuation> /*texts*/,
                                        const std::stop_token& /*stop*/) override {
        return {};
    }

    std::vector<Result<Embedding>> embed(std::span<const std::string> /*texts*/,
                                         const std::stop_token& /*stop*/) override {
        return {};
    }

    Label label(const Grader& grader, std::string question, std::vector<std::string> references,
                std::string answer) {
        const Answered one{.question = std::move(question),
                           .references = std::move(references),
                           .answer = std::move(answer)};
        return grader({&one, 1}, *this, {}).at(0);
    }
};

} // namespace cebag::test
