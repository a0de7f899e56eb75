#pragma once

#include "core/imaging/image.h"

#include <opencv2/core.hpp>

/// OpenCV's view of our pixels, without a copy. Private to this folder.
namespace cebag {

template <typename Sample>
cv::Mat matrixOver(const std::vector<Sample>& samples, int height, int channels) {
    return cv::Mat(samples).reshape(channels, height);
}

inline cv::Mat matrixOver(const Bitmap& bitmap) {
    return matrixOver(bitmap.pixels, bitmap.height, bitmap.channels);
}

inline cv::Mat matrixOver(const Image& image) {
    return std::visit(
        [&](const auto& samples) { return matrixOver(samples, image.height, image.channels); },
        image.samples);
}

inline Bitmap blankBitmap(int width, int height, int channels) {
    return {width, height, channels,
            std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height * channels)};
}

} // namespace cebag
