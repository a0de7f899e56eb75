#include "core/domain/array.h"

#include <algorithm>
#include <bit>

namespace cebag {

std::vector<float> widened(std::span<const std::uint16_t> halves) {
    std::vector<float> whole(halves.size());
    std::ranges::transform(halves, whole.begin(), [](std::uint16_t half) {
        return std::bit_cast<float>(std::uint32_t{half} << 16U);
    });
    return whole;
}

Array widened(const HalfArray& halves) {
    return {halves.rows, halves.columns, widened(halves.numbers)};
}

} // namespace cebag
