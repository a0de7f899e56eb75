#include "core/imaging/raster.h"

#include "core/domain/error.h"
#include "core/imaging/matrix.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <bit>
#include <format>

namespace cebag {

namespace {

using namespace std::string_view_literals;

constexpr int decodeFlags = cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR; // NOLINT: OpenCV's flags

/// OpenCV cannot read a header alone, but it allocates its output before it decodes anything, so
/// that is where a small file that claims a huge image is stopped.
class LimitedAllocator : public cv::MatAllocator {
public:
    cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, size_t* step,
                           cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
        if (dimensions == 2 && std::int64_t{sizes[0]} * sizes[1] > pixelLimit) {
            refused = {sizes[1], sizes[0]};
            throw std::bad_alloc();
        }
        return cv::Mat::getStdAllocator()->allocate(dimensions, sizes, type, data, step, flags, usage);
    }
    bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
        return cv::Mat::getStdAllocator()->allocate(data, flags, usage);
    }
    void deallocate(cv::UMatData* data) const override { cv::Mat::getStdAllocator()->deallocate(data); }

    mutable cv::Size refused;
};

/// OpenCV reads many more formats, but each further decoder would be more to trust and to test.
std::string_view formatOf(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) {
        return "PNG";
    }
    if (bytes.starts_with("\xFF\xD8\xFF")) {
        return "JPEG";
    }
    for (const std::string_view start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (bytes.starts_with(start)) {
            return "TIFF";
        }
    }
    return {};
}

cv::Mat decode(const cv::Mat& bytes, const std::string& name, std::string_view format) {
    // Its log would repeat on stderr, with source paths, what the Error below says.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    LimitedAllocator allocator;
    cv::Mat pixels;
    pixels.allocator = &allocator;
    bool decoded = false;
    try {
        decoded = !cv::imdecode(bytes, decodeFlags, &pixels).empty();
    } catch (const cv::Exception&) { // NOLINT(bugprone-empty-catch): explained below
    }
    pixels.allocator = nullptr;
    if (!allocator.refused.empty()) {
        throw Error(std::format("{} has {} x {} pixels, over the limit of {} million.", name,
                                allocator.refused.width, allocator.refused.height,
                                pixelLimit / 1'000'000),
                    "Crop it or scale it down.");
    }
    if (!decoded) {
        throw Error(std::format("{} is a {} file that is damaged, cut short or of a kind that "
                                "cannot be decoded.",
                                name, format),
                    "Copy or export it again.");
    }
    return pixels;
}

bool hasSecondPage(const cv::Mat& bytes) {
    std::vector<cv::Mat> pages;
    try {
        return cv::imdecodemulti(bytes, decodeFlags, pages, {1, 2});
    } catch (const cv::Exception&) {
        return true; // There is one, though it cannot be read.
    }
}

/// Red first, and one channel if all three are equal, as in most radiographs saved as JPEG.
cv::Mat inOurChannels(const cv::Mat& decoded) {
    if (decoded.channels() == 1) {
        return decoded;
    }
    std::vector<cv::Mat> planes;
    cv::split(decoded, planes);
    if (cv::norm(planes[0], planes[1], cv::NORM_INF) == 0 &&
        cv::norm(planes[0], planes[2], cv::NORM_INF) == 0) {
        return planes[0];
    }
    cv::Mat colour;
    cv::merge(std::vector{planes[2], planes[1], planes[0]}, colour);
    return colour;
}

template <typename Sample>
std::vector<Sample> samplesOf(const cv::Mat& pixels) {
    std::vector<Sample> samples(pixels.total() * static_cast<std::size_t>(pixels.channels()));
    pixels.convertTo(matrixOver(samples, pixels.rows, pixels.channels()), cv::DataType<Sample>::depth);
    return samples;
}

Window windowOf(const cv::Mat& pixels) {
    Window range;
    cv::minMaxLoc(pixels.reshape(1), &range.low, &range.high);
    if (pixels.channels() == 3 && pixels.depth() == CV_16U) {
        // Stretching would change the colours, so take the whole of the bits that are in use.
        return {0, std::bit_ceil(static_cast<unsigned>(range.high) + 1) - 1.0};
    }
    return range;
}

} // namespace

Image readImage(const ImageSource& source) {
    std::string bytes = source.read();
    const std::string_view format = formatOf(bytes);
    if (format.empty()) {
        throw Error(std::format("{} is {}.", source.name,
                                bytes.empty() ? "empty" : "not a PNG, JPEG or TIFF image"),
                    "Choose an image in one of the formats PNG, JPEG and TIFF.");
    }
    const cv::Mat encoded(1, static_cast<int>(bytes.size()), CV_8U, bytes.data());
    const cv::Mat pixels = inOurChannels(decode(encoded, source.name, format));

    Image image{pixels.cols, pixels.rows, pixels.channels()};
    image.morePages = format == "TIFF" && hasSecondPage(encoded);
    if (pixels.depth() == CV_8U) {
        image.samples = samplesOf<std::uint8_t>(pixels);
        return image;
    }
    if (pixels.depth() == CV_16U) {
        image.samples = samplesOf<std::uint16_t>(pixels);
    } else {
        image.samples = samplesOf<float>(pixels);
        if (!cv::checkRange(matrixOver(image))) {
            throw Error(std::format("{} has pixels that are not finite numbers.", source.name),
                        "Replace them with a value, and save it again.");
        }
    }
    image.window = windowOf(matrixOver(image));
    return image;
}

std::string imagingLibraries() {
    return "OpenCV " + cv::getVersionString();
}

} // namespace cebag
