#include "core/imaging/decoders.h"

#include "core/imaging/raster.h"

#include <format>

namespace cebag {

Error EncodedImage::damaged() const {
    return {std::format("{} is a {} file that is damaged or cut short.", name, format),
            "Copy or export it again."};
}

Error EncodedImage::unsupported(std::string_view feature) const {
    return {std::format("{} is a {} file with {}, which cannot be read.", name, format, feature),
            "Export it as a PNG."};
}

void EncodedImage::checkSize(std::uint32_t width, std::uint32_t height) const {
    if (width == 0 || height == 0) {
        throw damaged();
    }
    if (width > pixelLimit / height) {
        throw Error(std::format("{} has {} x {} pixels, over the limit of {} million.", name, width,
                                height, pixelLimit / 1'000'000),
                    "Crop it or scale it down.");
    }
}

int orientationIn(std::string_view exif) {
    constexpr std::size_t entrySize = 12;
    constexpr std::size_t orientationTag = 0x112;
    const bool bigEndian = exif.starts_with("MM");
    const auto numberAt = [&](std::size_t offset, std::size_t size) {
        std::size_t number = 0;
        for (std::size_t i = 0; i < size && offset + size <= exif.size(); ++i) {
            const char byte = exif[offset + (bigEndian ? i : size - 1 - i)];
            number = number * 256 + static_cast<unsigned char>(byte);
        }
        return number;
    };
    const std::size_t directory = numberAt(4, 4);
    for (std::size_t i = 0; i < numberAt(directory, 2); ++i) {
        const std::size_t entry = directory + 2 + i * entrySize;
        if (numberAt(entry, 2) == orientationTag) {
            const bool isLong = numberAt(entry + 2, 2) == 4; // It should be a SHORT.
            return static_cast<int>(numberAt(entry + 8, isLong ? 4 : 2));
        }
    }
    return 1;
}

cv::Mat rgbOfCmyk(const cv::Mat& inks) {
    std::vector<cv::Mat> light;
    cv::split(cv::Mat(~inks), light);
    const cv::Mat notBlack = light.back();
    light.pop_back();
    for (cv::Mat& plane : light) {
        cv::multiply(plane, notBlack, plane, 1.0 / 255);
    }
    cv::Mat colour;
    cv::merge(light, colour);
    return colour;
}

} // namespace cebag
