#pragma once

#include "core/domain/services.h"
#include "core/inference/model_source.h"
#include "core/inference/prompts.h"
#include "core/inference/resident.h"

namespace cebag {

/// `wanted` if the tokenizer has its tokens, and otherwise the checkpoint's own.
TurnFormat judgesTurnOf(const ModelFamily& family, const std::filesystem::path& folder,
                        const Tokenizer& tokenizer, const std::optional<TurnFormat>& wanted);

/// A loaded model of any family, answering text alone. Use it only from the thread that made it.
class ChatModel {
public:
    ChatModel(const ModelFamily& family, const ModelSource& source, const engine::Options& options,
              const std::stop_token& stop, const std::optional<TurnFormat>& turn = {});
    ChatModel(const ChatModel&) = delete;
    ChatModel& operator=(const ChatModel&) = delete;

    Prompt promptOf(const Chat& chat) const;
    WorkDone workDone() { return decoder_->get({}).workDone(); }
    /// One reply, token by token.
    Pass passOf(const Chat& chat, const std::stop_token& stop);
    Reply spell(const Pass& pass) const;

    /// As Services::chat(). The order of the chats changes no reply, and repeats cost nothing.
    /// A `maxNewTokens` of 0 leaves the limit to `maxTotalTokens`.
    std::vector<Result<Reply>> chat(std::span<const Chat> chats, const std::stop_token& stop);
    /// As Services::read().
    std::vector<Result<Surprises>> read(std::span<const Continuation> texts,
                                        const std::stop_token& stop);

private:
    Sequence sequenceOf(const Chat& chat) const;

    ModelSpec network_;
    Tokenizer tokenizer_;
    Prompts prompts_;
    std::size_t batchTokens_;
    std::unique_ptr<Resident<Decoder>> decoder_;
};

} // namespace cebag
