#include "core/engine/costs.h"

#include "core/domain/bytes.h"
#include "core/engine/memory.h"

#include <algorithm>
#include <format>

namespace cebag::engine {

namespace {

/// The program itself, with its libraries, a tokenizer and a few decoded images.
constexpr double programBytes = 250e6;
/// A block of a run: how many cases, and the tokens of each question and of each answer.
constexpr double blockCases = 32;
constexpr double questionTokens = 40;
constexpr double answerTokens = 200;

at::ScalarType typeOf(const Options& options) {
    return options.precision == Precision::Float32 ? at::kFloat : at::kBFloat16;
}

/// How much of their size the matrices within the layers keep.
double layersShare(const Options& options) {
    return options.precision == Precision::Int8 ? 0.5 : 1;
}

/// Sums are made in doubles, since a configuration may be absurd.
Footprint inBytes(double parameters, double work, const Options& options) {
    const auto whole = [](double bytes) {
        return static_cast<std::uintmax_t>(std::min(bytes, 1e18));
    };
    return {whole(parameters * static_cast<double>(c10::elementSize(typeOf(options)))),
            whole(work + programBytes)};
}

double parametersOf(const TextSpec& text, double share) {
    const double attention = 2.0 * (text.heads + text.keyValueHeads) * text.headSize;
    const double feedForward = 3.0 * text.feedForward * std::max(1, text.experts);
    return text.width *
           (share * static_cast<double>(text.layers.size()) * (attention + feedForward) +
            (text.tied ? 1.0 : 2.0) * text.vocabulary);
}

double parametersOf(const VisionSpec& vision, double textWidth, double share) {
    double width = vision.width;
    double count = share * width * vision.layers * (4 * width + 2.0 * vision.feedForward);
    for (const projector::Step& step : vision.projector) {
        if (const auto* shuffle = std::get_if<projector::Shuffle>(&step)) {
            width *= shuffle->block * shuffle->block;
        } else if (std::holds_alternative<projector::Project>(step)) {
            count += std::exchange(width, textWidth) * textWidth;
        }
    }
    return count;
}

} // namespace

Costs costsOf(const TextSpec& spec, at::ScalarType type) {
    const std::size_t element = c10::elementSize(type);
    const auto size = [](int count) { return static_cast<std::size_t>(count); };
    // The feed-forward's two halves and their product in float32, then that product converted.
    return {2 * spec.layers.size() * size(spec.keyValueHeads) * size(spec.headSize) * element,
            size(spec.feedForward) * (3 * sizeof(float) + element) +
                size(spec.width) * size(4 + 3 * spec.expertsChosen) * sizeof(float)};
}

Footprint footprintOf(const ModelSpec& spec, const Options& options) {
    const Costs costs = costsOf(spec.text, typeOf(options));
    const double block =
        blockCases * ((questionTokens + answerTokens) * static_cast<double>(costs.token) +
                      questionTokens * static_cast<double>(costs.row));
    const double bounded =
        spec.batchBytes > 0 ? std::min(block, static_cast<double>(spec.batchBytes)) : block;
    // A judge's batches are bounded in tokens, at about half as many.
    const double batch = spec.vision ? bounded : block / 2;
    const double kept = std::min<double>(viewBudget + prefixBudget, block / 2);
    const double share = layersShare(options);
    const double logits = 3.0 * sizeof(float) * logitRows * spec.text.vocabulary;
    return inBytes(parametersOf(spec.text, share) +
                       (spec.vision ? parametersOf(*spec.vision, spec.text.width, share) : 0),
                   batch + kept + logits, options);
}

Footprint footprintOf(const EncoderSpec& spec, const Options& options) {
    const double width = spec.width;
    const double layer = 4 * width + 2.0 * spec.feedForward + 4.0 * spec.buckets;
    // The table keeps its stored type, which is often float32.
    return inBytes(width * (spec.layers * layer + (spec.convolution + 1) * width),
                   width * spec.vocabulary * sizeof(float), options);
}

Footprint footprintOf(std::uintmax_t parameters, const Options& options) {
    const auto count = static_cast<double>(parameters);
    // The tables of tokens, which are not quantised, are about a sixth of a model.
    return inBytes(count * (1 + 5 * layersShare(options)) / 6, std::min(1.1e9, 1.2 * count),
                   options);
}

void requireMemoryFor(std::size_t tokens, const Costs& costs, const Placement& placement) {
    // Below this it is part of the footprint. The masks grow with the square of the length.
    constexpr std::size_t ordinary = 500'000'000;
    const std::size_t needed = tokens * (costs.token + costs.row + 8 * tokens);
    if (needed < ordinary || !placement.device.is_cpu()) {
        return;
    }
    if (const auto free = freeMemory({.device = "cpu"}); free && *free < needed) {
        throw Error(std::format("A prompt of {} tokens needs about {} of memory, and {} is free.",
                                tokens, formatBytes(needed), formatBytes(*free)),
                    "Use fewer images or tiles, or close other programs.");
    }
}

Error outOfMemory(const Placement& placement, const std::string& purpose) {
    return {std::format("The device {} has too little free memory {}.", placement.device.str(),
                        purpose),
            "Free it of other programs, use fewer images, or choose bfloat16 or another device."};
}

} // namespace cebag::engine
