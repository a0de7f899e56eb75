#include "core/inference/helpers.h"

#include "core/inference/chat_model.h"
#include "core/inference/embedder.h"
#include "core/inference/nli.h"

#include <format>
#include <map>
#include <stdexcept>

namespace cebag {

namespace {

const ModelFamily& judgeFamily(const Registry& registry, const ModelSource& judge) {
    if (hasNliArchitecture(judge.folder)) {
        throw Error(
            std::format("{} is a classifier, and a judge must be a chat model.", judge.name),
            std::format("Choose a model of one of these families: {}.", registry.familyNames()));
    }
    return registry.familyOf(judge.folder);
}

/// The audit and the span detector often take the same one.
std::shared_ptr<NliModel> sharedNli(const ModelSource& source, const engine::Options& options,
                                    const std::stop_token& stop) {
    thread_local std::map<std::string, std::weak_ptr<NliModel>> loaded;
    std::weak_ptr<NliModel>& known = loaded[source.folder.string() + '\n' + describe(options)];
    std::shared_ptr<NliModel> model = known.lock();
    if (!model) {
        known = model = std::make_shared<NliModel>(source, options, stop);
    }
    return model;
}

class Helpers : public Services {
public:
    Helpers(const Registry& registry, const HelperSources& sources, const engine::Options& options,
            const std::stop_token& stop) {
        if (sources.nli) {
            nli_ = sharedNli(*sources.nli, options, stop);
        }
        if (sources.embedder) {
            embedder_.emplace(*sources.embedder, options, stop);
        }
        if (sources.judge) {
            judge_.emplace(judgeFamily(registry, *sources.judge), *sources.judge, options, stop,
                           sources.judgesTurn);
        }
    }

    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& stop) override {
        if (!nli_) {
            throw std::logic_error("No NLI model was loaded.");
        }
        return nli_->entail(pairs, stop);
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> chats,
                                    const std::stop_token& stop) override {
        return judge().chat(chats, stop);
    }

    std::vector<Result<Surprises>> read(std::span<const Continuation> texts,
                                        const std::stop_token& stop) override {
        return judge().read(texts, stop);
    }

    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& stop) override {
        if (!embedder_) {
            throw std::logic_error("No sentence model was loaded.");
        }
        return embedder_->embed(texts, stop);
    }

private:
    ChatModel& judge() {
        if (!judge_) {
            throw std::logic_error("No judge was loaded.");
        }
        return *judge_;
    }

    std::shared_ptr<NliModel> nli_;
    std::optional<ChatModel> judge_;
    std::optional<Embedder> embedder_;
};

} // namespace

void checkHelpers(const Registry& registry, const HelperSources& sources) {
    if (sources.nli) {
        checkNli(sources.nli->folder);
        if (!sources.nli->adapter.empty()) {
            throw Error("An NLI model takes no adapter.",
                        "Merge it in PEFT, and give the merged model.");
        }
    }
    if (sources.embedder) {
        describeEmbedder(sources.embedder->folder);
        const WordPieceTokenizer tokenizer(sources.embedder->folder);
        engine::weightFilesOf(sources.embedder->folder);
    }
    if (sources.judge) {
        // A judge may not be loaded until hours into a run.
        const std::filesystem::path& folder = sources.judge->folder;
        const ModelFamily& family = judgeFamily(registry, *sources.judge);
        family.networkOf(folder);
        const Tokenizer tokenizer(folder);
        const Prompts prompts(tokenizer,
                              judgesTurnOf(family, folder, tokenizer, sources.judgesTurn), 0);
        engine::weightFilesOf(folder);
    }
}

std::unique_ptr<Services> loadHelpers(const Registry& registry, const HelperSources& sources,
                                      const engine::Options& options, const std::stop_token& stop) {
    return std::make_unique<Helpers>(registry, sources, options, stop);
}

} // namespace cebag
