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

template <typename Sample>
std::vector<Sample> samplesOf(const cv::Mat& pixels) {
    std::vector<Sample> samples(pixels.total() * static_cast<std::size_t>(pixels.channels()));
    pixels.convertTo(matrixOver(samples, pixels.rows, pixels.channels()),
                     cv::DataType<Sample>::depth);
    return samples;
}

/// A copy with the default window. What is not 8 or 16 bits without a sign becomes floats.
inline Image imageOf(const cv::Mat& pixels) {
    Image image{pixels.cols, pixels.rows, pixels.channels()};
    if (pixels.depth() == CV_8U) {
        image.samples = samplesOf<std::uint8_t>(pixels);
    } else if (pixels.depth() == CV_16U) {
        image.samples = samplesOf<std::uint16_t>(pixels);
    } else {
        image.samples = samplesOf<float>(pixels);
    }
    return image;
}

inline Bitmap blankBitmap(int width, int height, int channels) {
    return {width, height, channels,
            std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height * channels)};
}

} // namespace cebag
