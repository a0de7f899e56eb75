#pragma once

#include "core/domain/services.h"
#include "core/engine/engine.h"
#include "core/extension/model_family.h"
#include "core/inference/prompts.h"

namespace cebag {

/// A loaded model of any family, answering text alone. Use it only from the thread that made it.
class ChatModel {
public:
    ChatModel(const ModelFamily& family, const std::filesystem::path& folder,
              const engine::Options& options, const std::stop_token& stop);
    ChatModel(const ChatModel&) = delete;
    ChatModel& operator=(const ChatModel&) = delete;

    Prompt promptOf(const Chat& chat) const;
    WorkDone workDone() const { return decoder_->workDone(); }

    /// As Services::chat(). The order of the chats changes no reply, and repeats cost nothing.
    /// A `maxNewTokens` of 0 leaves the limit to `maxTotalTokens`.
    std::vector<Result<Reply>> chat(std::span<const Chat> chats, const std::stop_token& stop);

private:
    Sequence sequenceOf(const Chat& chat) const;
    Reply spell(const Pass& pass) const;

    ModelDescription description_;
    std::string defaultSystem_;
    Tokenizer tokenizer_;
    Prompts prompts_;
    std::unique_ptr<Decoder> decoder_;
};

} // namespace cebag
