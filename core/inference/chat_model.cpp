#include "core/inference/chat_model.h"

#include "core/inference/demands.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>
#include <map>

namespace cebag {

namespace {

/// More sequences than this make a decoding step no faster for each.
constexpr std::size_t batchSequences = 32;
/// Bounds the memory of a batch's keys and values, beyond the shared start. A GPU takes more, as it
/// falls back to fewer by itself.
constexpr std::size_t processorsTokens = 4096;
constexpr std::size_t gpusTokens = 32'768;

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
bool join(std::vector<Sequence>& batch, const Sequence& next, std::size_t batchTokens) {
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

TurnFormat judgesTurnOf(const ModelFamily& family, const std::filesystem::path& folder,
                        const Tokenizer& tokenizer, const std::optional<TurnFormat>& wanted) {
    // Gemma has HTML's <s> and </s>, so a model that sees always keeps its own.
    const bool takes = wanted && !family.sees() && tokenizer.find(wanted->start) &&
                       tokenizer.find(wanted->endOfAnswer);
    TurnFormat turn = takes ? *wanted : family.turnFormatOf(folder);
    if (!family.sees()) {
        turn.addedSpace = addedSpaceOfLlama(folder);
    }
    return turn;
}

ChatModel::ChatModel(const ModelFamily& family, const ModelSource& source,
                     const engine::Options& options, const std::stop_token& stop,
                     const std::optional<TurnFormat>& turn)
    : network_(family.networkOf(source.folder)),
      tokenizer_(source.folder),
      prompts_(tokenizer_, judgesTurnOf(family, source.folder, tokenizer_, turn), 0),
      batchTokens_(kindOfDevice(engine::resolve(options)) == "cpu" ? processorsTokens : gpusTokens),
      decoder_(residentDecoder(source, network_, options)) {
    decoder_->get(stop);
}

Prompt ChatModel::promptOf(const Chat& chat) const {
    const TurnFormat& format = prompts_.format();
    if (!format.takesSystem && !chat.system.empty()) {
        return prompts_.question(chat.user, {}, {.instruction = chat.system + "\n\n"});
    }
    return prompts_.question(chat.user, {},
                             {.system = chat.system.empty() ? format.defaultSystem : chat.system});
}

Pass ChatModel::passOf(const Chat& chat, const std::stop_token& stop) {
    return decoder_->get(stop).run(std::vector{sequenceOf(chat)}, {}, stop).front().value();
}

Sequence ChatModel::sequenceOf(const Chat& chat) const {
    Prompt prompt = promptOf(chat);
    const int context = network_.text.context;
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
    const std::optional<TokenId> endOfThought = tokenizer_.find(prompts_.format().endOfThought);
    for (const Token& token :
         std::span(pass.tokens).first(pass.tokens.size() - (complete ? 1 : 0))) {
        bytes = token.id == endOfThought ? "" : std::move(bytes) + tokenizer_.bytesOf(token.id);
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
        for (auto more = std::next(next);
             more != askers.end() && join(batch, more->first, batchTokens_);) {
            ++more;
        }
        for (const Result<Pass>& pass : decoder_->get(stop).run(batch, {}, stop)) {
            for (const std::size_t index : (next++)->second) {
                replies[index] = attempt([&] { return spell(pass.value()); });
            }
        }
    }
    return replies;
}

std::vector<Result<Surprises>> ChatModel::read(std::span<const Continuation> texts,
                                               const std::stop_token& stop) {
    const auto idsOf = [this](const std::string& text, std::optional<AddedSpace> space) {
        return tokenizer_.encode(std::vector<Tokenizer::Piece>{{text}}, space);
    };
    std::vector<Sequence> sequences;
    sequences.reserve(texts.size());
    for (const Continuation& each : texts) {
        Prompt prompt{idsOf(each.lead, prompts_.format().addedSpace)};
        if (const std::string& start = prompts_.format().start; !start.empty()) {
            prompt.ids.insert(prompt.ids.begin(), tokenizer_.controlId(start));
        }
        prompt.shared = prompt.ids.size() - 1;
        sequences.push_back({.prompt = std::move(prompt),
                             .answer = idsOf(each.text, AddedSpace::Never),
                             .ranks = true});
    }
    std::vector<Result<Surprises>> results;
    results.reserve(texts.size());
    for (const Result<Pass>& pass : decoder_->get(stop).run(sequences, {}, stop)) {
        results.push_back(attempt([&] {
            Surprises surprises;
            std::size_t end = 0;
            for (const Token& token : pass.value().tokens) {
                const std::size_t start = end;
                end += tokenizer_.bytesOf(token.id).size();
                surprises.push_back({{start, end}, token.logp, token.entropy, token.rank});
            }
            if (end != texts[results.size()].text.size()) {
                throw Error("The language model's tokenizer does not keep the text as it is.",
                            "Remove any control characters, or choose another model.");
            }
            return surprises;
        }));
    }
    return results;
}

} // namespace cebag
