#include "core/inference/model.h"

#include "core/text/unicode.h"

#include <array>
#include <future>

namespace cebag {

namespace {

/// Gives each token the characters that it completes.
class Speller {
public:
    Speller(const Tokenizer& tokenizer, const Ids& stopIds, const Protocol& protocol)
        : tokenizer_(&tokenizer), stopIds_(&stopIds), scoreStop_(protocol.scoreStopToken) {}

    AnswerToken next(const Token& token) {
        const bool stop = std::ranges::count(*stopIds_, token.id) > 0;
        const std::string bytes = tokenizer_->bytesOf(token.id);
        return {.id = token.id,
                .text = stop ? bytes : characters_.push(bytes),
                .logp = token.logp,
                .entropy = token.entropy,
                .stop = stop,
                .scored = !stop || scoreStop_};
    }

    std::string finish() { return characters_.finish(); }

private:
    const Tokenizer* tokenizer_;
    const Ids* stopIds_;
    bool scoreStop_;
    CharacterStream characters_;
};

Ids idsOf(const Evidence& evidence) {
    Ids ids;
    for (const AnswerToken& token : evidence.tokens) {
        ids.push_back(token.id);
    }
    return ids;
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

Model::Model(const Registry& registry, const ModelSource& source, const engine::Options& options,
             const engine::OnLoadProgress& onProgress, const std::stop_token& stop) {
    const ModelFamily& family = registry.familyOf(source.folder);
    const ModelDescription description = family.describe(source.folder);
    info_ = {source.name, labelOf(source.name, family), family.caveat(), engine::resolve(options),
             description.recipe};

    auto tokenizer = std::async(std::launch::async, [&] {
        return std::make_unique<const Tokenizer>(source.folder / "tokenizer.json");
    });
    decoder_ =
        engine::loadDecoder(description.network, source.folder, info_.options, onProgress, stop);
    tokenizer_ = tokenizer.get();
    prompts_ =
        std::make_unique<const Prompts>(*tokenizer_, description.turn, decoder_->tokensPerView());
}

std::vector<Views> Model::viewsOf(const Images& images, const Protocol& protocol) {
    std::vector<Views> all;
    for (const auto& image : images) {
        const ViewsKey key{image, protocol.squashTo, protocol.tiles};
        std::optional<Views> views = views_.find(key);
        if (!views) {
            views = cebag::viewsOf(*image, info_.recipe, protocol);
            views_.add(key, *views, views->squares.size() * views->squares.front()->pixels.size());
        }
        all.push_back(std::move(*views));
    }
    return all;
}

Evidence Model::spell(const Pass& pass, const Protocol& protocol) const {
    Evidence evidence{.stop = pass.stop};
    Speller speller(*tokenizer_, prompts_->stopIds(), protocol);
    for (const Token& token : pass.tokens) {
        evidence.tokens.push_back(speller.next(token));
    }
    const auto words = std::span(evidence.tokens.begin(),
                                 std::ranges::find_if(evidence.tokens, &AnswerToken::stop));
    if (!words.empty()) {
        words.back().text += speller.finish();
    }
    for (const AnswerToken& token : words) {
        evidence.answer += token.text;
    }
    evidence.answer = trimmed(evidence.answer);
    return evidence;
}

Evidence Model::generate(const Prompt& prompt, const Protocol& protocol,
                         const OnAnswerToken& onToken, const std::stop_token& stop) {
    const Sequence sequence{
        prompt, Generate{protocol.maxNewTokens, prompts_->stopIds(), protocol.sampling}};
    Speller speller(*tokenizer_, prompts_->stopIds(), protocol);
    const auto stream = [&](std::size_t, const Token& token) {
        if (onToken) {
            onToken(speller.next(token));
        }
    };
    return spell(decoder_->run({&sequence, 1}, stream, stop).front().value(), protocol);
}

Evidence Model::ask(const Query& query, const Protocol& protocol, const OnAnswerToken& onToken,
                    const std::stop_token& stop) {
    checkWording(query.question, query.answer);
    if (query.images.empty()) {
        throw Error("There is no image to ask about.", "Open an image.");
    }
    const std::string question = trimmed(query.question);
    const Prompt seeing = prompts_->question(question, viewsOf(query.images, protocol), protocol);
    const Prompt blind = prompts_->question(question, {}, protocol);
    const auto score = [&](const Prompt& prompt, Ids ids) {
        const Sequence sequence{prompt, std::move(ids)};
        return std::move(decoder_->run({&sequence, 1}, {}, stop).front()).value();
    };

    Evidence evidence =
        query.answer ? spell(score(seeing, prompts_->answer(trimmed(*query.answer))), protocol)
                     : generate(seeing, protocol, onToken, stop);
    const Pass withoutImage = score(blind, idsOf(evidence));
    for (std::size_t i = 0; i < evidence.tokens.size(); ++i) {
        evidence.tokens[i].logpText = withoutImage.tokens[i].logp;
    }
    evidence.promptIds = seeing.ids;
    evidence.textPromptIds = blind.ids;
    return evidence;
}

std::string Model::answerWithoutImage(const std::string& question, const Protocol& protocol,
                                      const std::stop_token& stop) {
    checkWording(question, std::nullopt);
    return generate(prompts_->question(trimmed(question), {}, protocol), protocol, {}, stop).answer;
}

void Model::prepare(const Images& images, const Protocol& protocol, const std::stop_token& stop) {
    const std::array<Sequence, 2> openings{
        {{prompts_->question("?", viewsOf(images, protocol), protocol), Ids()},
         {prompts_->question("?", {}, protocol), Ids()}}};
    // Whatever fails here fails again, and is reported, when a question is asked.
    decoder_->run(openings, {}, stop);
}

} // namespace cebag
