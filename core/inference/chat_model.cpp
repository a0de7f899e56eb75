#include "core/inference/chat_model.h"

#include "core/extension/text_family.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>
#include <map>

namespace cebag {

namespace {

/// More sequences than this make a decoding step no faster for each.
constexpr std::size_t batchSequences = 32;
/// Bounds the memory of a batch's keys and values, beyond the shared start.
constexpr std::size_t batchTokens = 4096;

std::string defaultSystemOf(const ModelFamily& family, const std::filesystem::path& folder) {
    const auto* text = dynamic_cast<const TextFamily*>(&family);
    return text ? text->defaultSystem(folder) : "";
}

int replyLimit(const Sequence& sequence) {
    return std::get<Generate>(sequence.answer).maxTokens;
}

/// Prompts that start alike become neighbours.
struct ByPrompt {
    bool operator()(const Sequence& left, const Sequence& right) const {
        return left.prompt.ids == right.prompt.ids ? replyLimit(left) < replyLimit(right)
                                                   : left.prompt.ids < right.prompt.ids;
    }
};

/// Adds a sequence that sorts after the others, if there is room, and marks what all now share.
bool join(std::vector<Sequence>& batch, const Sequence& next) {
    const Ids& first = batch.front().prompt.ids;
    const auto common = std::ranges::mismatch(first, next.prompt.ids).in1 - first.begin();
    const std::size_t shared = std::min(static_cast<std::size_t>(common), first.size() - 1);
    const auto own = [&](const Sequence& sequence) {
        return sequence.prompt.ids.size() - shared + static_cast<std::size_t>(replyLimit(sequence));
    };
    std::size_t tokens = own(next);
    for (const Sequence& sequence : batch) {
        tokens += own(sequence);
    }
    if (batch.size() == batchSequences || tokens > batchTokens) {
        return false;
    }
    batch.push_back(next);
    for (Sequence& sequence : batch) {
        sequence.prompt.shared = shared;
    }
    return true;
}

} // namespace

ChatModel::ChatModel(const ModelFamily& family, const std::filesystem::path& folder,
                     const engine::Options& options, const std::stop_token& stop)
    : description_(family.describe(folder)),
      defaultSystem_(defaultSystemOf(family, folder)),
      tokenizer_(folder / "tokenizer.json"),
      prompts_(tokenizer_, description_.turn, 0),
      decoder_(engine::loadDecoder(description_.network, folder, options, {}, stop)) {}

Prompt ChatModel::promptOf(const Chat& chat) const {
    return prompts_.question(chat.user, {},
                             {.system = chat.system.empty() ? defaultSystem_ : chat.system});
}

Sequence ChatModel::sequenceOf(const Chat& chat) const {
    Prompt prompt = promptOf(chat);
    const int context = description_.network.text.context;
    const int limit = chat.maxTotalTokens > 0 ? std::min(chat.maxTotalTokens, context) : context;
    if (std::ssize(prompt.ids) >= limit) {
        throw Error(std::format("The judge's prompt has {} tokens, but there is room for {}, reply "
                                "included.",
                                prompt.ids.size(), limit),
                    "Shorten the texts, or choose another labeller.");
    }
    const int room = limit - static_cast<int>(prompt.ids.size());
    return {std::move(prompt),
            Generate{chat.maxNewTokens > 0 ? std::min(chat.maxNewTokens, room) : room,
                     prompts_.stopIds()}};
}

Reply ChatModel::spell(const Pass& pass) const {
    const bool complete = pass.stop == StopReason::StopToken;
    std::string bytes;
    for (const Token& token :
         std::span(pass.tokens).first(pass.tokens.size() - (complete ? 1 : 0))) {
        bytes += tokenizer_.bytesOf(token.id);
    }
    return {trimmed(bytes), complete};
}

std::vector<Result<Reply>> ChatModel::chat(std::span<const Chat> chats,
                                           const std::stop_token& stop) {
    std::vector<Result<Reply>> replies(chats.size(), Reply());
    std::map<Sequence, std::vector<std::size_t>, ByPrompt> askers;
    for (std::size_t index = 0; index < chats.size(); ++index) {
        throwIfStopped(stop);
        try {
            askers[sequenceOf(chats[index])].push_back(index);
        } catch (const Error& error) {
            replies[index] = error;
        }
    }
    for (auto next = askers.begin(); next != askers.end();) {
        std::vector batch{next->first};
        for (auto more = std::next(next); more != askers.end() && join(batch, more->first);) {
            ++more;
        }
        for (const Result<Pass>& pass : decoder_->run(batch, {}, stop)) {
            for (const std::size_t index : (next++)->second) {
                replies[index] = attempt([&] { return spell(pass.value()); });
            }
        }
    }
    return replies;
}

} // namespace cebag
