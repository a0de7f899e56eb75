#include "core/domain/states.h"

#include "core/domain/array.h"

#include <algorithm>
#include <array>
#include <set>

namespace cebag {

namespace {

std::size_t numbersFor(std::size_t layers, std::size_t width) {
    return (layers * poolingCount + 1) * width;
}

std::vector<float> rowOf(const States& states, std::size_t row) {
    return widened(std::span(states.numbers).subspan(row * states.width, states.width));
}

} // namespace

std::vector<float> States::pooled(std::size_t layer, Pooling pooling) const {
    return rowOf(*this, layer * poolingCount + static_cast<std::size_t>(pooling));
}

std::vector<float> States::image() const {
    return rowOf(*this, layers.size() * poolingCount);
}

bool States::isWhole() const {
    return !layers.empty() && width > 0 && width <= numbers.size() &&
           numbers.size() == numbersFor(layers.size(), width);
}

std::vector<int> tappedLayers(std::size_t layers, std::size_t width) {
    // In eighths of the depth, the most wanted first.
    constexpr std::array<std::size_t, 4> depths{5, 7, 4, 6};
    std::set<int> chosen;
    for (const std::size_t eighths : depths) {
        if (chosen.empty() ||
            numbersFor(chosen.size() + 1, width) * sizeof(std::uint16_t) < statesBudget) {
            chosen.insert(static_cast<int>(std::max<std::size_t>(1, layers * eighths / 8)));
        }
    }
    return {chosen.begin(), chosen.end()};
}

} // namespace cebag
