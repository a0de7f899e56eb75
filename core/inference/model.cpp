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

Error blind(const std::string& model) {
    return {std::format("{} reads only text, so it cannot answer about an image.", model),
            "Choose a vision-language model. This one can be a judge, or answer from a table's "
            "column of evidence."};
}

Draw drawOf(const Evidence& evidence) {
    double sum = 0;
    int count = 0;
    for (const AnswerToken& token : evidence.tokens) {
        sum += token.scored ? token.logp : 0;
        count += token.scored ? 1 : 0;
    }
    return count > 0 ? Draw{evidence.answer, sum / count, sum} : Draw{evidence.answer};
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

Ids idsOf(const Evidence& answer) {
    Ids ids;
    std::ranges::transform(answer.tokens, std::back_inserter(ids), &AnswerToken::id);
    return ids;
}

void requireSight(const ModelSource& source, const ModelFamily& family) {
    if (!family.sees()) {
        throw blind(source.name);
    }
}

Model::Model(const Registry& registry, const ModelSource& source, const engine::Options& options,
             const engine::OnLoadProgress& onProgress, const std::stop_token& stop) {
    const ModelFamily& family = registry.familyOf(source.folder);
    const ModelDescription description = family.describe(source.folder);
    info_ = {source.name,
             labelOf(source.name, family),
             family.caveat(),
             resolvedFor(source, registry, options),
             description.recipe,
             source,
             description.turn.takesSystem,
             family.sees()};

    // A folder with no tokenizer is refused before its weights are read.
    tokenizerFilesOf(source.folder);
    auto tokenizer = std::async(std::launch::async,
                                [&] { return std::make_unique<const Tokenizer>(source.folder); });
    decoder_ = residentDecoder(source, description.network, info_.options);
    tokensPerView_ = decoder_->get(stop, onProgress).tokensPerView();
    tokenizer_ = tokenizer.get();
    prompts_ = std::make_unique<const Prompts>(*tokenizer_, description.turn, tokensPerView_);
}

std::vector<Views> Model::viewsOf(const Images& images, const Protocol& protocol) {
    requireFit(protocol, info_.recipe);
    if (!info_.sees && !images.empty()) {
        throw blind(info_.name);
    }
    std::vector<Views> all;
    for (const auto& image : images) {
        const ViewsKey key{image, protocol.squashTo, protocol.tiles, protocol.ct};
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
    Evidence evidence{.stop = pass.stop, .states = pass.states};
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

Generate Model::generation(const Protocol& protocol) const {
    return {protocol.maxNewTokens, prompts_->stopIds(), protocol.sampling};
}

Prompt Model::promptOf(const std::string& question, std::span<const Views> images,
                       const std::string& passage, const Protocol& protocol) const {
    if (!images.empty()) {
        return prompts_->question(trimmed(question), images, protocol);
    }
    if (trimmed(passage).empty()) {
        throw Error("There is no image to ask about.", "Open an image.");
    }
    // It takes the image's place, so the questions on one passage share it as a prefix.
    Protocol reading = protocol;
    reading.instruction = trimmed(passage) + "\n\n" + protocol.instruction;
    return prompts_->question(trimmed(question), {}, reading);
}

/// A part of a prompt lies where that differs from one with something else in the part's place.
std::vector<Role> Model::rolesIn(const Prompt& prompt, const Posed& query,
                                 const Protocol& protocol) const {
    const std::string other = "\x01";
    const Ids& ids = prompt.ids;
    std::vector roles(ids.size(), Role::System);
    const auto mark = [&](const Ids& changed, Role role) {
        const auto first = std::ranges::mismatch(ids, changed).in1;
        const auto last = std::mismatch(ids.rbegin(), std::make_reverse_iterator(first),
                                        changed.rbegin(), changed.rend());
        std::fill(roles.begin() + (first - ids.begin()),
                  roles.begin() + (last.first.base() - ids.begin()), role);
    };
    Protocol bare = protocol;
    bare.instruction.clear();
    mark(prompts_->question(other, query.images, bare).ids, Role::User);
    if (query.images.empty()) {
        mark(promptOf(query.question, {}, other, protocol).ids, Role::Evidence);
    }
    for (const PlacedView& view : prompt.views) {
        std::ranges::fill(std::span(roles).subspan(view.position, tokensPerView_), Role::Evidence);
    }
    return roles;
}

Sequence Model::sequenceOf(const Posed& query, const Protocol& protocol) const {
    checkWording(query.question, query.answer);
    Sequence sequence{promptOf(query.question, query.images, query.passage, protocol),
                      generation(protocol),
                      prompts_->question(trimmed(query.question), {}, protocol)};
    sequence.keepStates = true;
    if (!query.tokens.empty()) {
        sequence.answer = query.tokens;
    } else if (query.answer) {
        sequence.answer = prompts_->answer(trimmed(*query.answer));
    } else if (query.guide) {
        std::get<Generate>(sequence.answer).guide = query.guide;
        sequence.tracing = {query.guide->taps, rolesIn(sequence.prompt, query, protocol)};
    }
    return sequence;
}

std::vector<Result<Evidence>> Model::answer(std::span<const Posed> queries,
                                            const Protocol& protocol, const OnAnswerToken& onToken,
                                            const std::stop_token& stop) {
    std::vector<Result<Evidence>> answers;
    std::vector<Sequence> sequences;
    for (const Posed& query : queries) {
        throwIfStopped(stop);
        try {
            sequences.push_back(sequenceOf(query, protocol));
            answers.emplace_back(Evidence());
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
    const std::vector<Result<Pass>> passes = decoder_->get(stop).run(sequences, stream, stop);
    std::size_t next = 0;
    for (Result<Evidence>& answer : answers) {
        if (answer.ok()) {
            answer = attempt([&, index = next++] {
                const Pass& pass = passes[index].value();
                Evidence evidence = spell(pass, protocol);
                evidence.promptIds = sequences[index].prompt.ids;
                evidence.textPromptIds = sequences[index].contrast.value_or(Prompt()).ids;
                for (std::size_t i = 0; i < evidence.tokens.size(); ++i) {
                    evidence.tokens[i].logpText = pass.contrast[i].logp;
                }
                return evidence;
            });
        }
    }
    return answers;
}

Evidence Model::ask(const Query& query, const Protocol& protocol, const OnAnswerToken& onToken,
                    const std::stop_token& stop) {
    const Posed posed{viewsOf(query.images, protocol),
                      query.question,
                      query.answer,
                      query.passage,
                      {},
                      query.guide};
    return std::move(answer({&posed, 1}, protocol, onToken, stop).front()).value();
}

std::vector<Result<Trace>> Model::trace(std::span<const Posed> answered, const Taps& taps,
                                        const Protocol& protocol, const std::stop_token& stop) {
    std::vector<Sequence> sequences;
    for (const Posed& query : answered) {
        throwIfStopped(stop);
        Sequence& sequence = sequences.emplace_back(sequenceOf(query, protocol));
        sequence.keepStates = false;
        sequence.tracing = {taps, rolesIn(sequence.prompt, query, protocol)};
        Prompt contrast = std::exchange(sequence.contrast, std::nullopt).value_or(Prompt());
        Pass given;
        for (const TokenId id : query.tokens) {
            given.tokens.push_back({id});
        }
        // Thoughts are only context, so they join the prompts.
        const auto firstWord =
            query.tokens.end() - std::ssize(afterThoughts(spell(given, protocol).tokens));
        for (Prompt* prompt : {&sequence.prompt, &contrast}) {
            prompt->ids.insert(prompt->ids.end(), query.tokens.begin(), firstWord);
        }
        sequence.tracing.roles.resize(sequence.prompt.ids.size(), Role::Own);
        if (taps.contains(Tap::Shift)) {
            sequence.contrast = contrast;
        }
        // With one more, the last is read too.
        sequence.answer.emplace<Ids>(firstWord, query.tokens.end()).push_back(0);
    }
    std::vector<Result<Trace>> traces;
    for (Result<Pass>& pass : decoder_->get(stop).run(sequences, {}, stop)) {
        traces.push_back(attempt([&] { return std::move(pass).value().trace; }));
    }
    return traces;
}

std::vector<Result<Draw>> Model::draw(std::span<const DrawQuery> queries, const Protocol& protocol,
                                      const std::stop_token& stop) {
    std::vector<Sequence> sequences;
    for (const DrawQuery& wanted : queries) {
        throwIfStopped(stop);
        sequences.push_back(
            {promptOf(wanted.question, wanted.images, wanted.passage, protocol),
             Generate{protocol.maxNewTokens, prompts_->stopIds(), wanted.sampling, wanted.guide}});
        sequences.back().prompt.repeated = wanted.repeated;
    }
    std::vector<Result<Draw>> draws;
    for (const Result<Pass>& pass : decoder_->get(stop).run(sequences, {}, stop)) {
        draws.push_back(attempt([&] { return drawOf(spell(pass.value(), protocol)); }));
    }
    return draws;
}

std::string Model::answerWithoutImage(const std::string& question, const Protocol& protocol,
                                      const std::stop_token& stop) {
    checkWording(question, std::nullopt);
    const Sequence sequence{prompts_->question(trimmed(question), {}, protocol),
                            generation(protocol)};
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
