#pragma once

#include "core/domain/bitmap.h"

#include <cstdint>
#include <variant>
#include <vector>

namespace cebag {

/// The values that become black and white.
struct Window {
    double low = 0;
    double high = 255;

    bool operator==(const Window&) const = default;
};

/// A decoded image at its full depth and the right way up. It is decoded once, for both the
/// viewer and the model.
struct Image {
    int width = 0;
    int height = 0;
    int channels = 1; ///< 1 for grey, 3 for interleaved red, green and blue.
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>> samples;
    Window window;          ///< The image's own, through which a model sees it.
    bool morePages = false; ///< The file has further pages, which were not read.
};

Bitmap render(const Image& image, const Window& window);

/// A copy whose longer side is at most `side`, in which each pixel averages those that it covers.
Image shrunk(const Image& image, int side);

} // namespace cebag
