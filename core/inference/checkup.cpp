#include "core/inference/checkup.h"

#include "core/inference/chat_model.h"
#include "core/inference/demands.h"
#include "core/inference/embedder.h"
#include "core/inference/nli.h"
#include "core/stats/cebag.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"
#include "core/text/unigram.h"

#include <algorithm>
#include <format>
#include <numeric>

namespace cebag {

namespace {

constexpr const char* belongTogether = "Check that its tokenizer and its weights belong together.";

class Examination {
public:
    Examination(const ModelSource& source, const Registry& registry, engine::Options options,
                std::function<void(const Checkup::Finding&)> onPassed)
        : source_(&source),
          registry_(&registry),
          options_(std::move(options)),
          onPassed_(std::move(onPassed)) {}

    Checkup run(const Query& sample, const Protocol& protocol) {
        try {
            if (hasNliArchitecture(source_->folder)) {
                checkClassifier();
            } else if (hasEmbedderArchitecture(source_->folder)) {
                checkEmbedder();
            } else {
                checkDecoder(sample, protocol);
            }
        } catch (const Error& error) {
            result_.failure = error;
        }
        return result_;
    }

private:
    void pass(const std::string& part, const std::string& detail) {
        onPassed_(result_.passed.emplace_back(part, detail));
    }

    void checkMemory() {
        const Demand demand = demandOf(*source_, *registry_, options_);
        result_.memory = demand.footprint.total();
        requireRoom(demand, options_);
        pass("Memory", "It needs " + describe(demand, options_));
    }

    void passTensors() {
        const std::size_t files = engine::weightFilesOf(source_->folder).size();
        pass("Tensors", std::format("All are there and of the right shape, and none is left over, "
                                    "in {} file{}{}",
                                    files, files == 1 ? "" : "s",
                                    source_->adapter.empty() ? "" : " and the adapter"));
    }

    void checkTokenizer(const Tokenizer& tokenizer, const TextSpec& text) {
        const std::string trial = "A 3 µm “opacity”,\n左肺 <image>.";
        std::string spelt;
        for (const TokenId id :
             tokenizer.encode(std::vector<Tokenizer::Piece>{{trial}}, AddedSpace::Never)) {
            spelt += id < text.vocabulary ? tokenizer.bytesOf(id) : "";
        }
        if (spelt != trial) {
            throw Error(std::format("{} does not give back the text that it was given, within the "
                                    "model's {} tokens.",
                                    tokenizer.file().string(), text.vocabulary),
                        belongTogether);
        }
        pass("Tokenizer",
             std::format("{}, with {} tokens for the model's {}; text comes back unchanged",
                         tokenizer.file().filename().string(), tokenizer.size(), text.vocabulary));
    }

    /// An end that is no control token would cut answers at some word, or never come.
    void checkTurns(const Tokenizer& tokenizer, const TurnFormat& turn, const Protocol& protocol) {
        const Prompts prompts(tokenizer, turn, 1);
        std::vector<Views> images;
        if (turn.image) {
            images.push_back({.squares = {nullptr}});
        }
        std::string shown;
        for (const TokenId id : prompts.question("QUESTION", images, protocol).ids) {
            shown += tokenizer.bytesOf(id);
        }
        Ids stops = prompts.stopIds();
        std::ranges::sort(stops);
        stops.erase(std::ranges::unique(stops).begin(), stops.end());
        std::string ends;
        for (const TokenId id : stops) {
            if (!attempt([&] { return tokenizer.controlId(tokenizer.bytesOf(id)); }).ok()) {
                throw Error(
                    std::format("An answer of this model ends at '{}', which is no control token.",
                                printable(tokenizer.bytesOf(id))),
                    "Check eos_token_id in its generation_config.json.");
            }
            ends += (ends.empty() ? "" : " or ") + tokenizer.bytesOf(id);
        }
        pass("Turn format",
             std::format("{}{}; an answer ends at {}", turn.name,
                         turn.takesSystem ? "" : ", which has no system text", ends));
        pass("Prompt", shown);
    }

    /// The checkpoint's own, or else one that a labeller brings.
    std::optional<TurnFormat> labellersTurn(const ModelFamily& family) const {
        if (!attempt([&] { return family.turnFormatOf(source_->folder); }).ok()) {
            for (const auto& labeller : registry_->labellers) {
                if (labeller->info().turn) {
                    return labeller->info().turn;
                }
            }
        }
        return std::nullopt;
    }

    void checkDecoder(const Query& sample, const Protocol& protocol) {
        const ModelFamily& family = registry_->familyOf(source_->folder);
        result_.role = family.sees() ? "answers" : "judge";
        const TextSpec text = family.networkOf(source_->folder).text;
        const ImageRecipe recipe = family.recipeOf(source_->folder);
        pass("Family", std::format("{}, with {} layers of width {} and a context of {} tokens",
                                   family.name(), text.layers.size(), text.width, text.context));
        if (family.sees()) {
            requireFit(protocol, recipe);
            pass("Images",
                 std::format("{} to {} x {}; CT in {}", recipe.padding ? "Padded" : "Squashed",
                             recipe.side, recipe.side,
                             showsThreeWindows(recipe, protocol) ? "three windows" : "one window"));
        }
        const std::optional<TurnFormat> turn = labellersTurn(family);
        {
            const Tokenizer tokenizer(source_->folder);
            checkTokenizer(tokenizer, text);
            checkTurns(tokenizer, judgesTurnOf(family, source_->folder, tokenizer, turn),
                       family.sees() ? protocol : Protocol());
        }
        checkMemory();
        family.sees() ? askAboutImage(sample, protocol) : askJudge(family, turn, protocol);
        const Evidence& evidence = result_.evidence;
        if (evidence.answer.empty()) {
            throw Error("The model's answer to the sample is empty.",
                        "Compare it with transformers, as the manual's page on models says.");
        }
        const Result<Cebag> score = cebagOf(evidence);
        pass("Question", result_.question);
        pass("Answer",
             evidence.answer + (evidence.stop == StopReason::StopToken ? "" : " (cut short)"));
        if (family.sees() && score.ok()) {
            pass("CEBaG", std::format("{:.2f}", score.value().score));
        }
    }

    void askAboutImage(const Query& sample, const Protocol& protocol) {
        Model model(*registry_, *source_, options_, {}, {});
        passTensors();
        result_.question = sample.question;
        result_.evidence = model.ask(sample, protocol, {}, {});
    }

    void askJudge(const ModelFamily& family, const std::optional<TurnFormat>& turn,
                  const Protocol& protocol) {
        ChatModel model(family, *source_, options_, {}, turn);
        passTensors();
        result_.question =
            "Reference: a left  pleural effusion.\n    Candidate: no effusion.\nDo they agree?";
        const Chat chat{.user = result_.question, .maxNewTokens = protocol.maxNewTokens};
        const Pass reply = model.passOf(chat, {});
        result_.evidence = {model.spell(reply).text, reply.stop, model.promptOf(chat).ids};
        for (const Token& token : reply.tokens) {
            result_.evidence.tokens.push_back(
                {.id = token.id, .logp = token.logp, .entropy = token.entropy});
        }
    }

    void checkClassifier() {
        result_.role = "nli";
        const EncoderSpec network = checkNli(source_->folder).network;
        pass("Family", std::format("DeBERTa for NLI, with {} layers of width {}", network.layers,
                                   network.width));
        const UnigramTokenizer tokenizer(source_->folder);
        pass("Tokenizer", tokenizerFilesOf(source_->folder).front().filename().string());
        checkMemory();
        NliModel model(*source_, options_, {});
        passTensors();
        const std::string premise = "There is a small left pleural effusion.";
        const std::vector<TextPair> pairs{{premise, "There is an effusion."},
                                          {premise, "There is no effusion."},
                                          {premise, "The patient’s nodule measures 3 µm."}};
        auto pair = pairs.begin();
        pass("Premise", premise);
        for (const Result<Entailment>& result : model.entail(pairs, {})) {
            const Entailment& found = result_.pairs.emplace_back(*pair, result.value()).second;
            pass("Hypothesis",
                 std::format("{} Entailed {:.0f}%, contradicted {:.0f}%", (pair++)->hypothesis,
                             100 * found.entailment, 100 * found.contradiction));
        }
    }

    void checkEmbedder() {
        result_.role = "embedder";
        const EncoderSpec network = describeEmbedder(source_->folder);
        pass("Family", std::format("BERT for sentences, with {} layers of width {}", network.layers,
                                   network.width));
        checkMemory();
        Embedder model(*source_, options_, {});
        passTensors();
        const std::vector<std::string> texts{"There is fluid around the left lung.",
                                             "There is a left pleural effusion.",
                                             "The train leaves at noon."};
        auto text = texts.begin();
        for (const Result<Embedding>& result : model.embed(texts, {})) {
            const Embedding& found = result_.sentences.emplace_back(*text, result.value()).second;
            const Embedding& first = result_.sentences.front().second;
            pass("Sentence",
                 std::format("{} Cosine with the first {:.2f}", *text++,
                             std::inner_product(first.begin(), first.end(), found.begin(), 0.0)));
        }
    }

    const ModelSource* source_;
    const Registry* registry_;
    engine::Options options_;
    std::function<void(const Checkup::Finding&)> onPassed_;
    Checkup result_;
};

} // namespace

Checkup checkModel(const ModelSource& source, const Registry& registry,
                   const engine::Options& options, const Query& sample, const Protocol& protocol,
                   const std::function<void(const Checkup::Finding&)>& onPassed) {
    return Examination(source, registry, options, onPassed).run(sample, protocol);
}

} // namespace cebag
