#pragma once

#include <cstdint>
#include <vector>

namespace cebag {

/// Eight-bit pixels, ready for a screen or a model: rows from the top, with no padding.
struct Bitmap {
    int width = 0;
    int height = 0;
    int channels = 1; ///< 1 for grey, 3 for interleaved red, green and blue.
    std::vector<std::uint8_t> pixels;

    bool operator==(const Bitmap&) const = default;
};

} // namespace cebag
