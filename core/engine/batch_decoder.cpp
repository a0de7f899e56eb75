#include "core/engine/batch_decoder.h"

#include "core/engine/sampler.h"

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>
#include <utility>

namespace cebag::engine {

/// One sequence on its way.
struct BatchDecoder::Running {
    std::size_t index = 0;
    const Sequence* sequence = nullptr;
    History history;
    std::optional<Sampler> sampler;
    std::size_t room = 0; ///< The most tokens that the pass can have.
    Pass pass;
    std::optional<Error> failure;
    bool ended = false;
    std::size_t told = 0; ///< How many tokens have been passed on, in this try or an earlier one.

    /// Takes the distribution of the next token.
    void accept(const at::Tensor& logProbabilities, float entropy, const OnToken& onToken) {
        // Any infinite or undefined logit makes the entropy undefined.
        if (!std::isfinite(entropy)) {
            failure = Error("The model gave a value that is not a finite number, so there is no "
                            "answer and no score.",
                            "Try float32; if that fails too, the weights are damaged.");
            ended = true;
            return;
        }
        const TokenId id = sampler ? sampler->pick(logProbabilities)
                                   : std::get<Ids>(sequence->answer)[pass.tokens.size()];
        pass.tokens.push_back({id, logProbabilities[id].item<float>(), entropy});
        ended = pass.tokens.size() == room;

        if (const auto* generate = std::get_if<Generate>(&sequence->answer)) {
            if (std::ranges::count(generate->stopIds, id) > 0) {
                pass.stop = StopReason::StopToken;
                ended = true;
            } else if (ended) {
                pass.stop = std::cmp_equal(room, generate->maxTokens) ? StopReason::TokenLimit
                                                                      : StopReason::ContextFull;
            }
            if (onToken && pass.tokens.size() > told) {
                ++told;
                onToken(index, pass.tokens.back());
            }
        }
    }
};

BatchDecoder::BatchDecoder(const ModelSpec& spec, Checkpoint& checkpoint,
                           const Placement& placement)
    : placement_(placement),
      costs_(costsOf(spec.text, placement.type)),
      batchBytes_(spec.batchBytes * (placement.device.is_cpu() ? 1 : gpuBatchFactor)),
      text_(spec.text, {checkpoint, placement}),
      views_(viewBudget),
      prefixes_(prefixBudget) {
    if (spec.vision) {
        vision_.emplace(*spec.vision, spec.text.width, LayerReader(checkpoint, placement));
    }
}

std::size_t BatchDecoder::tokensPerView() const {
    return vision_ ? static_cast<std::size_t>(vision_->tokensPerView()) : 0;
}

/// The token that stands for a view is replaced by its features, and may have no row in the table.
Ids BatchDecoder::idsToEmbed(const Prompt& prompt) const {
    Ids ids = prompt.ids;
    for (const PlacedView& view : prompt.views) {
        std::ranges::fill(std::span(ids).subspan(view.position, tokensPerView()), 0);
    }
    return ids;
}

void BatchDecoder::check(const Sequence& sequence) const {
    const Prompt& prompt = sequence.prompt;
    const auto* given = std::get_if<Ids>(&sequence.answer);
    const bool viewsFit = std::ranges::all_of(prompt.views, [&](const PlacedView& view) {
        return vision_ && view.position + tokensPerView() <=
                              (view.position < prompt.shared ? prompt.shared : prompt.ids.size());
    });
    if (prompt.shared >= prompt.ids.size() || !viewsFit ||
        (!given && std::get<Generate>(sequence.answer).maxTokens < 1)) {
        throw std::invalid_argument("A sequence breaks the decoder's contract.");
    }

    const auto context = static_cast<std::size_t>(text_.spec().context);
    if (prompt.ids.size() >= context) {
        throw Error(std::format("The prompt has {} tokens, but the model's context holds {}, "
                                "answer included.",
                                prompt.ids.size(), context),
                    "Shorten the question, or use fewer images or tiles.");
    }
    if (given && prompt.ids.size() + given->size() > context) {
        throw Error(std::format("The prompt and the answer have {} tokens, but the model's context "
                                "holds {}.",
                                prompt.ids.size() + given->size(), context),
                    "Shorten the answer or the question.");
    }
    requireKnown(idsToEmbed(prompt), text_.spec().vocabulary);
    if (given) {
        requireKnown(*given, text_.spec().vocabulary);
    }
}

at::Tensor BatchDecoder::features(const PlacedView& view, const std::stop_token& stop) {
    if (std::optional<at::Tensor> kept = views_.find({view.pixels})) {
        return *kept;
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): check() refuses views without vision
    at::Tensor encoded = vision_->encode(*view.pixels, stop);
    ++workDone_.views;
    views_.add({view.pixels}, encoded, encoded.nbytes() + view.pixels->pixels.size());
    return encoded;
}

Step BatchDecoder::stepOver(const Prompt& prompt, std::size_t begin, std::size_t end,
                            const std::stop_token& stop) {
    const Ids whole = idsToEmbed(prompt);
    const auto ids = std::span(whole).subspan(begin, end - begin);
    Step step{.ids = {ids.begin(), ids.end()}};
    for (const PlacedView& view : prompt.views) {
        if (view.position >= begin && view.position < end) {
            step.views.push_back(
                {static_cast<std::int64_t>(view.position - begin), features(view, stop)});
        }
    }
    return step;
}

BatchDecoder::PrefixKey BatchDecoder::keyOf(const Prompt& prompt, std::size_t viewsBefore) {
    const auto ids = std::span(prompt.ids).first(prompt.shared);
    PrefixKey key{{ids.begin(), ids.end()}};
    for (const PlacedView& view : prompt.views) {
        if (view.position < viewsBefore) {
            // After the question, a view's place depends on that.
            key.views.emplace_back(std::min(view.position, prompt.shared), ViewKey{view.pixels});
        }
    }
    return key;
}

std::shared_ptr<const KeyValues> BatchDecoder::prefix(const Prompt& prompt,
                                                      const std::stop_token& stop) {
    if (prompt.shared == 0) {
        return nullptr;
    }
    const auto ids = std::span(prompt.ids).first(prompt.shared);
    PrefixKey key = keyOf(prompt, prompt.shared);
    std::size_t pixelBytes = 0;
    for (const auto& [position, view] : key.views) {
        pixelBytes += view.pixels->pixels.size();
    }
    if (const auto kept = prefixes_.find(key)) {
        return *kept;
    }
    History history{.tail = text_.allocate(std::ssize(ids))};
    Step step = stepOver(prompt, 0, prompt.shared, stop);
    step.history = &history;
    forward({&step, 1}, stop);
    auto computed = std::make_shared<const KeyValues>(std::move(history.tail));
    prefixes_.add(std::move(key), computed, computed->storage.nbytes() + pixelBytes);
    return computed;
}

std::size_t BatchDecoder::roomOf(const Sequence& sequence) const {
    if (const auto* given = std::get_if<Ids>(&sequence.answer)) {
        return given->size();
    }
    return std::min(static_cast<std::size_t>(std::get<Generate>(sequence.answer).maxTokens),
                    static_cast<std::size_t>(text_.spec().context) - sequence.prompt.ids.size());
}

/// The rest of the prompt and, for a given answer, all of it but the last token, which is only
/// ever predicted.
Step BatchDecoder::start(Running& running, const std::stop_token& stop) {
    const Prompt& prompt = running.sequence->prompt;
    running.history.prefix = prefix(prompt, stop);
    Step step = stepOver(prompt, prompt.shared, prompt.ids.size(), stop);
    step.history = &running.history;
    running.room = roomOf(*running.sequence);

    if (const auto* given = std::get_if<Ids>(&running.sequence->answer)) {
        running.ended = given->empty();
        if (!given->empty()) {
            step.ids.insert(step.ids.end(), given->begin(), given->end() - 1);
        }
        step.outputs = std::ssize(*given);
    } else {
        running.sampler.emplace(std::get<Generate>(running.sequence->answer).sampling);
    }
    running.history.tail =
        text_.allocate(static_cast<std::int64_t>(prompt.ids.size() - prompt.shared + running.room));
    return step;
}

at::Tensor BatchDecoder::forward(std::span<const Step> steps, const std::stop_token& stop) {
    for (const Step& step : steps) {
        workDone_.positions += step.ids.size();
    }
    return text_.forward(steps, stop);
}

/// Runs the steps, and leaves in their place the next step of each sequence that goes on.
void BatchDecoder::advance(std::vector<Running*>& batch, std::vector<Step>& steps,
                           const OnToken& onToken, const std::stop_token& stop) {
    std::vector<Running*> owners;
    for (std::size_t i = 0; i < batch.size(); ++i) {
        owners.insert(owners.end(), static_cast<std::size_t>(steps[i].outputs), batch[i]);
    }
    auto owner = owners.begin();
    for (const at::Tensor& states : forward(steps, stop).split(logitRows)) {
        throwIfStopped(stop);
        const at::Tensor logProbabilities = text_.logits(states).log_softmax(1);
        const at::Tensor entropies =
            logProbabilities.exp().mul_(logProbabilities).sum(1).neg_().cpu();
        for (std::int64_t row = 0; row < states.size(0); ++row, ++owner) {
            if (!(*owner)->ended) {
                (*owner)->accept(logProbabilities[row], entropies[row].item<float>(), onToken);
            }
        }
    }

    std::erase_if(batch, [](const Running* running) { return running->ended; });
    steps.clear();
    for (Running* running : batch) {
        steps.push_back({&running->history, {running->pass.tokens.back().id}});
    }
}

/// A large model's cache holds only a few prefixes, so those who share one must be neighbours.
void BatchDecoder::keepImagesTogether(std::vector<Running*>& waiting) const {
    const auto wholeKey = [](const Running* running) {
        return keyOf(running->sequence->prompt, running->sequence->prompt.ids.size());
    };
    for (auto next = waiting.begin(); batchBytes_ > 0 && next != waiting.end();) {
        const PrefixKey key = wholeKey(*next);
        next = std::stable_partition(next, waiting.end(),
                                     [&](const Running* other) { return wholeKey(other) == key; });
    }
}

/// How many of them go through together. It depends on their lengths, and never on free memory.
std::size_t BatchDecoder::groupSize(std::span<Running* const> waiting) const {
    const std::size_t most = std::min(waiting.size(), mostTogether_);
    if (batchBytes_ == 0) {
        return most;
    }
    std::size_t bytes = 0;
    PrefixKey last;
    for (std::size_t count = 0; count < most; ++count) {
        const Sequence& sequence = *waiting[count]->sequence;
        const Prompt& prompt = sequence.prompt;
        const std::size_t own = prompt.ids.size() - prompt.shared;
        const std::size_t room = roomOf(sequence);
        const PrefixKey key = keyOf(prompt, prompt.shared);
        bytes +=
            (own + room + (std::exchange(last, key) == key ? 0 : prompt.shared)) * costs_.token +
            (own + (std::holds_alternative<Ids>(sequence.answer) ? room : 0)) * costs_.row;
        if (count > 0 && bytes > batchBytes_) {
            return count;
        }
    }
    return most;
}

void BatchDecoder::runTogether(std::span<Running* const> group, const OnToken& onToken,
                               const std::stop_token& stop) {
    std::vector<Running*> batch;
    std::vector<Step> steps;
    for (Running* running : group) {
        try {
            Step step = start(*running, stop);
            if (!running->ended) {
                steps.push_back(std::move(step));
                batch.push_back(running);
            }
        } catch (const Error& error) {
            running->failure = error;
        }
    }
    while (!batch.empty()) {
        advance(batch, steps, onToken, stop);
    }
    for (Running* running : group) {
        running->history = {};
    }
}

std::vector<Result<Pass>> BatchDecoder::run(std::span<const Sequence> sequences,
                                            const OnToken& onToken, std::stop_token stop) {
    const c10::InferenceMode inference;
    std::vector<Running> all(sequences.size());
    std::vector<Running*> waiting;
    std::size_t longest = 0;
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index] = {.index = index, .sequence = &sequences[index]};
        try {
            check(sequences[index]);
            waiting.push_back(&all[index]);
            longest = std::max(longest, sequences[index].prompt.ids.size());
        } catch (const Error& error) {
            all[index].failure = error;
        }
    }
    requireMemoryFor(longest, costs_, placement_);
    keepImagesTogether(waiting);

    // What took the memory last time may have gone.
    mostTogether_ += std::min(mostTogether_, unlimited - mostTogether_);
    bool emptied = false;
    for (std::span<Running* const> rest = waiting; !rest.empty();) {
        const auto group = rest.first(groupSize(rest));
        try {
            runTogether(group, onToken, stop);
            rest = rest.subspan(group.size());
            emptied = false;
        } catch (const c10::OutOfMemoryError&) {
            for (Running* running : group) {
                *running = {
                    .index = running->index, .sequence = running->sequence, .told = running->told};
            }
            views_.clear();
            prefixes_.clear();
            if (group.size() > 1) {
                mostTogether_ = group.size() / 2;
            } else if (std::exchange(emptied, true)) {
                throw outOfMemory(placement_,
                                  std::format("for a prompt of {} tokens",
                                              group.front()->sequence->prompt.ids.size()));
            }
        }
    }

    std::vector<Result<Pass>> results;
    results.reserve(all.size());
    for (Running& running : all) {
        results.push_back(running.failure ? Result<Pass>(*running.failure)
                                          : std::move(running.pass));
    }
    return results;
}

} // namespace cebag::engine
