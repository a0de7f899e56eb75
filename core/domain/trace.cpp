#include "core/domain/trace.h"

#include <algorithm>

namespace cebag {

std::size_t graphLayerOf(const TextSpec& spec) {
    return std::max<std::size_t>(1, spec.layers.size() * 5 / 8);
}

std::size_t traceBytesOf(const TextSpec& spec, const Taps& taps, std::size_t tokens) {
    const std::size_t layers = spec.layers.size();
    const auto width = static_cast<std::size_t>(spec.width);
    const auto heads = static_cast<std::size_t>(spec.heads);
    const std::array<std::size_t, tapNames.size()> counts{
        tokens * 2 * width,     tokens * layers * heads * 3,
        tokens * layers,        tokens * layers * (6 + heads),
        tokens * width,         patchCount * nodeWidth,
        patchCount * nodeWidth, tokens * (2 * patchCount + tokens)};
    std::size_t numbers = 0;
    for (const Tap tap : taps) {
        numbers += counts.at(static_cast<std::size_t>(tap));
    }
    return numbers * sizeof(std::uint16_t);
}

} // namespace cebag
