#include "core/inference/model.h"

#include "core/inference/demands.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unicode.h"

#include <array>
#include <format>
#include <future>

namespace cebag {

namespace {

/// Gives each token the characters that it completes, and tells thoughts from the answer.
class Speller {
public:
    Speller(const Prompts& prompts, const Protocol& protocol)
        : prompts_(&prompts),
          startOfThought_(prompts.tokenizer().find(prompts.format().startOfThought)),
          endOfThought_(prompts.tokenizer().find(prompts.format().endOfThought)),
          scoreStop_(protocol.scoreStopToken) {}

    AnswerToken next(const Token& token) {
        const bool stop = std::ranges::count(prompts_->stopIds(), token.id) > 0;
        const bool mark = token.id == startOfThought_ || token.id == endOfThought_;
        thinking_ = mark ? token.id == startOfThought_ : thinking_;
        const std::string bytes = prompts_->tokenizer().bytesOf(token.id);
        AnswerToken spelt{.id = token.id,
                          .logp = token.logp,
                          .entropy = token.entropy,
                          .stop = stop,
                          .scored = !mark && !thinking_ && (!stop || scoreStop_)};
        if (mark) {
            spelt.text = characters_.finish();
        } else {
            spelt.text = stop ? bytes : characters_.push(bytes);
        }
        return spelt;
    }

    bool isThinking() const { return thinking_; }
    std::string finish() { return characters_.finish(); }

private:
    const Prompts* prompts_;
    std::optional<TokenId> startOfThought_;
    std::optional<TokenId> endOfThought_;
    bool scoreStop_;
    bool thinking_ = false;
    CharacterStream characters_;
};

Ids idsOf(const Evidence& evidence) {
    Ids ids;
    for (const AnswerToken& token : evidence.tokens) {
        ids.push_back(token.id);
    }
    return ids;
}

/// Takes each answer that has not failed yet a pass further. There is a pass for each of those.
void complete(std::span<Result<Evidence>> answers, const std::vector<Result<Pass>>& passes,
              const std::function<Evidence(const Evidence&, const Pass&)>& join) {
    auto pass = passes.begin();
    for (Result<Evidence>& answer : answers) {
        if (answer.ok()) {
            answer = attempt([&] { return join(answer.value(), pass->value()); });
            ++pass;
        }
    }
}

Draw drawOf(const Evidence& evidence) {
    double sum = 0;
    int count = 0;
    for (const AnswerToken& token : evidence.tokens) {
        sum += token.scored ? token.logp : 0;
        count += token.scored ? 1 : 0;
    }
    return {evidence.answer, count > 0 ? std::optional(sum / count) : std::nullopt};
}

} // namespace

void checkWording(const std::string& question, const std::optional<std::string>& answer) {
    if (trimmed(question).empty()) {
        throw Error("The question is empty.", "Type a question about the image.");
    }
    if (answer && trimmed(*answer).empty()) {
        throw Error("The answer to score is empty.", "Type an answer, or let the model give one.");
    }
}

void requireSight(const ModelSource& source, const ModelFamily& family) {
    if (!family.sees()) {
        throw Error(
            std::format("{} reads only text, so it cannot answer about an image.", source.name),
            "Choose a vision-language model. This one can be a judge.");
    }
}

Model::Model(const Registry& registry, const ModelSource& source, const engine::Options& options,
             const engine::OnLoadProgress& onProgress, const std::stop_token& stop) {
    const ModelFamily& family = registry.familyOf(source.folder);
    requireSight(source, family);
    const ModelDescription description = family.describe(source.folder);
    info_ = {source.name,
             labelOf(source.name, family),
             family.caveat(),
             engine::resolve(options),
             description.recipe,
             source,
             description.turn.takesSystem};

    // A folder with no tokenizer is refused before its weights are read.
    tokenizerFilesOf(source.folder);
    auto tokenizer = std::async(std::launch::async,
                                [&] { return std::make_unique<const Tokenizer>(source.folder); });
    decoder_ = residentDecoder(source, description.network, info_.options);
    const std::size_t tokensPerView = decoder_->get(stop, onProgress).tokensPerView();
    tokenizer_ = tokenizer.get();
    prompts_ = std::make_unique<const Prompts>(*tokenizer_, description.turn, tokensPerView);
}

std::vector<Views> Model::viewsOf(const Images& images, const Protocol& protocol,
                                  std::optional<std::uint64_t> perturbation) {
    requireFit(protocol, info_.recipe);
    std::vector<Views> all;
    for (const auto& image : images) {
        const ViewsKey key{image, protocol.squashTo, protocol.tiles, protocol.ct, perturbation};
        std::optional<Views> views = views_.find(key);
        if (!views) {
            views = cebag::viewsOf(*image, info_.recipe, protocol, perturbation);
            views_.add(key, *views, views->squares.size() * views->squares.front()->pixels.size());
        }
        all.push_back(std::move(*views));
        if (perturbation) {
            ++*perturbation;
        }
    }
    return all;
}

Evidence Model::spell(const Pass& pass, const Protocol& protocol) const {
    Evidence evidence{.stop = pass.stop};
    Speller speller(*prompts_, protocol);
    for (const Token& token : pass.tokens) {
        evidence.tokens.push_back(speller.next(token));
    }
    const auto words = std::span(evidence.tokens.begin(),
                                 std::ranges::find_if(evidence.tokens, &AnswerToken::stop));
    if (!words.empty()) {
        words.back().text += speller.finish();
    }
    for (const AnswerToken& token : words) {
        evidence.answer += token.isThought() ? "" : token.text;
    }
    evidence.answer = speller.isThinking() ? "" : trimmed(evidence.answer);
    return evidence;
}

Generate Model::generation(const Protocol& protocol, const Sampling& sampling) const {
    return {protocol.maxNewTokens, prompts_->stopIds(), sampling};
}

std::vector<Result<Evidence>> Model::answer(std::span<const Query> queries,
                                            const Protocol& protocol, const OnAnswerToken& onToken,
                                            const std::stop_token& stop) {
    const auto sequenceOf = [&](const Query& query) -> Sequence {
        checkWording(query.question, query.answer);
        if (query.images.empty()) {
            throw Error("There is no image to ask about.", "Open an image.");
        }
        Prompt prompt =
            prompts_->question(trimmed(query.question), viewsOf(query.images, protocol), protocol);
        if (query.answer) {
            return {std::move(prompt), prompts_->answer(trimmed(*query.answer))};
        }
        return {std::move(prompt), generation(protocol, protocol.sampling)};
    };
    std::vector<Result<Evidence>> answers;
    std::vector<Sequence> sequences;
    for (const Query& query : queries) {
        throwIfStopped(stop);
        try {
            answers.emplace_back(
                Evidence{.promptIds = sequences.emplace_back(sequenceOf(query)).prompt.ids});
        } catch (const Error& error) {
            answers.emplace_back(error);
        }
    }
    std::vector spellers(sequences.size(), Speller(*prompts_, protocol));
    const auto stream = [&](std::size_t sequence, const Token& token) {
        if (onToken) {
            onToken(spellers[sequence].next(token));
        }
    };
    complete(answers, decoder_->get(stop).run(sequences, stream, stop),
             [&](const Evidence& begun, const Pass& pass) {
                 Evidence evidence = spell(pass, protocol);
                 evidence.promptIds = begun.promptIds;
                 return evidence;
             });
    return answers;
}

void Model::addTextPass(std::span<const Query> queries, std::span<Result<Evidence>> answers,
                        const Protocol& protocol, const std::stop_token& stop) {
    std::vector<Sequence> sequences;
    for (std::size_t i = 0; i < queries.size(); ++i) {
        if (answers[i].ok()) {
            sequences.push_back({prompts_->question(trimmed(queries[i].question), {}, protocol),
                                 idsOf(answers[i].value())});
            Evidence evidence = std::move(answers[i]).value();
            evidence.textPromptIds = sequences.back().prompt.ids;
            answers[i] = std::move(evidence);
        }
    }
    complete(answers, decoder_->get(stop).run(sequences, {}, stop),
             [](Evidence evidence, const Pass& pass) {
                 for (std::size_t i = 0; i < evidence.tokens.size(); ++i) {
                     evidence.tokens[i].logpText = pass.tokens[i].logp;
                 }
                 return evidence;
             });
}

Evidence Model::ask(const Query& query, const Protocol& protocol, const OnAnswerToken& onToken,
                    const std::stop_token& stop) {
    std::vector<Result<Evidence>> answers = answer({&query, 1}, protocol, onToken, stop);
    addTextPass({&query, 1}, answers, protocol, stop);
    return std::move(answers.front()).value();
}

std::vector<Result<Draw>> Model::draw(std::span<const DrawQuery> queries, const Protocol& protocol,
                                      const std::stop_token& stop) {
    // Each holds keys and values for a whole answer, so this bounds the memory.
    constexpr std::size_t mostTogether = 80;
    std::vector<Result<Draw>> draws;
    for (std::size_t first = 0; first < queries.size(); first += mostTogether) {
        std::vector<Sequence> sequences;
        for (const DrawQuery& wanted :
             queries.subspan(first, std::min(mostTogether, queries.size() - first))) {
            throwIfStopped(stop);
            const std::vector<Views> views =
                viewsOf(wanted.query->images, protocol, wanted.perturbation);
            sequences.push_back(
                {prompts_->question(trimmed(wanted.query->question), views, protocol),
                 generation(protocol, wanted.sampling)});
        }
        for (const Result<Pass>& pass : decoder_->get(stop).run(sequences, {}, stop)) {
            draws.push_back(attempt([&] { return drawOf(spell(pass.value(), protocol)); }));
        }
    }
    return draws;
}

std::string Model::answerWithoutImage(const std::string& question, const Protocol& protocol,
                                      const std::stop_token& stop) {
    checkWording(question, std::nullopt);
    const Sequence sequence{prompts_->question(trimmed(question), {}, protocol),
                            generation(protocol, protocol.sampling)};
    const std::vector<Result<Pass>> passes = decoder_->get(stop).run({&sequence, 1}, {}, stop);
    return spell(passes.front().value(), protocol).answer;
}

void Model::prepare(const Images& images, const Protocol& protocol, const std::stop_token& stop) {
    // Work that may never be wanted is not worth another model's place in memory.
    if (!decoder_->isLoaded()) {
        return;
    }
    const std::array<Sequence, 2> openings{
        {{prompts_->question("?", viewsOf(images, protocol), protocol), Ids()},
         {prompts_->question("?", {}, protocol), Ids()}}};
    // Whatever fails here fails again, and is reported, when a question is asked.
    decoder_->get(stop).run(openings, {}, stop);
}

} // namespace cebag
