#include "core/engine/batch_decoder.h"

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

namespace cebag::engine {

namespace {

BatchLimits limitsFor(const ModelSpec& spec, const Costs& costs, const Placement& placement) {
    const std::size_t factor = placement.device.is_cpu() ? 1 : gpuBatchFactor;
    return {.bytes = spec.batchBytes > 0 ? spec.batchBytes * factor : unlimited,
            .tokenBytes = costs.token,
            .fewestRows = 32 * factor,
            .mostRows = stepRows * factor};
}

std::optional<VisionTower> towerOf(const ModelSpec& spec, const LayerReader& model) {
    return spec.vision ? std::optional(VisionTower(*spec.vision, spec.text.width, model))
                       : std::nullopt;
}

} // namespace

BatchDecoder::BatchDecoder(const ModelSpec& spec, Checkpoint& checkpoint,
                           const Placement& placement)
    : placement_(placement),
      costs_(costsOf(spec.text, placement.type)),
      limits_(limitsFor(spec, costs_, placement)),
      text_(spec.text, {checkpoint, placement}),
      prefixes_(text_, towerOf(spec, {checkpoint, placement})) {}

WorkDone BatchDecoder::workDone() const {
    return {prefixes_.viewsEncoded(), text_.positionsRun(), contrastSeconds_};
}

std::size_t BatchDecoder::roomAfter(const Prompt& prompt, const Sequence& sequence) const {
    const auto* given = std::get_if<Ids>(&sequence.answer);
    const bool viewsFit = std::ranges::all_of(prompt.views, [&](const PlacedView& view) {
        return tokensPerView() > 0 &&
               view.position + tokensPerView() <=
                   (view.position < prompt.shared ? prompt.shared : prompt.ids.size());
    });
    const Taps& taps = sequence.tracing.taps;
    const bool tapsFit =
        taps.empty() || (sequence.tracing.roles.size() == sequence.prompt.ids.size() &&
                         (text_.spec().experts > 0 || !taps.contains(Tap::Routing)));
    if (prompt.shared >= prompt.ids.size() || !viewsFit || !tapsFit ||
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
    // A trace's last token is only there for the one before it to be read.
    if (given && prompt.ids.size() + given->size() > context + (taps.empty() ? 0 : 1)) {
        throw Error(std::format("The prompt and the answer have {} tokens, but the model's context "
                                "holds {}.",
                                prompt.ids.size() + given->size(), context),
                    "Shorten the answer or the question.");
    }
    requireKnown(idsToEmbed(prompt, tokensPerView()), text_.spec().vocabulary);
    if (given) {
        requireKnown(*given, text_.spec().vocabulary);
        return given->size();
    }
    return std::min(static_cast<std::size_t>(std::get<Generate>(sequence.answer).maxTokens),
                    context - prompt.ids.size());
}

std::vector<Result<Pass>> BatchDecoder::run(std::span<const Sequence> sequences,
                                            const OnToken& onToken, std::stop_token stop) {
    const c10::InferenceMode inference;
    // What took the memory last time may have gone.
    limits_.strands += std::min(limits_.strands, unlimited - limits_.strands);
    Batch batch(text_, prefixes_, limits_, onToken, std::move(stop));
    std::size_t longest = 0;
    for (const Sequence& sequence : sequences) {
        try {
            const std::size_t room = roomAfter(sequence.prompt, sequence);
            batch.add(sequence, sequence.contrast
                                    ? std::min(room, roomAfter(*sequence.contrast, sequence))
                                    : room);
            longest = std::max(longest, sequence.prompt.ids.size());
        } catch (const Error& error) {
            batch.addFailed(error);
        }
    }
    requireMemoryFor(longest, costs_, placement_);

    // One that is alone gets a second try, with the caches emptied.
    for (std::size_t failedWith = unlimited; batch.left() > 0;) {
        try {
            contrastSeconds_ += batch.step();
        } catch (const c10::OutOfMemoryError&) {
            prefixes_.clear();
            const std::size_t fewer = batch.retreat();
            limits_.strands = std::max<std::size_t>(1, fewer);
            if (fewer == 0 && std::exchange(failedWith, batch.left()) == batch.left()) {
                throw outOfMemory(placement_, std::format("for a prompt of {} tokens", longest));
            }
        }
    }
    return batch.results();
}

} // namespace cebag::engine
