#include "core/imaging/raster.h"

#include "core/imaging/decoders.h"
#include "core/imaging/matrix.h"

#include <bit>
#include <format>

namespace cebag {

namespace {

using namespace std::string_view_literals;

DecodedImage decode(std::string_view name, std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) {
        return decodePng({name, "PNG", bytes});
    }
    if (bytes.starts_with("\xFF\xD8\xFF")) {
        return decodeJpeg({name, "JPEG", bytes});
    }
    for (const std::string_view start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (bytes.starts_with(start)) {
            return decodeTiff({name, "TIFF", bytes});
        }
    }
    throw Error(
        std::format("{} is {}.", name, bytes.empty() ? "empty" : "not a PNG, JPEG or TIFF image"),
        "Choose an image in one of the formats PNG, JPEG and TIFF.");
}

/// One channel if all three are equal, as in most radiographs saved as JPEG.
cv::Mat inFewestChannels(const cv::Mat& pixels) {
    if (pixels.channels() == 1) {
        return pixels;
    }
    std::vector<cv::Mat> planes;
    cv::split(pixels, planes);
    const bool grey =
        !cv::hasNonZero(planes[0] != planes[1]) && !cv::hasNonZero(planes[0] != planes[2]);
    return grey ? planes[0] : pixels;
}

/// EXIF's orientations 1 to 4 are as stored, mirrored, half a turn and upside down; 5 to 8 are the
/// same after transposing.
cv::Mat upright(cv::Mat pixels, int orientation) {
    if (orientation < 1 || orientation > 8) {
        return pixels;
    }
    if (orientation > 4) {
        cv::Mat transposed;
        cv::transpose(pixels, transposed);
        pixels = transposed;
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3) {
        cv::flip(pixels, pixels, 1);
    }
    if (orientation == 3 || orientation == 4) {
        cv::flip(pixels, pixels, 0);
    }
    return pixels;
}

template <typename Sample>
std::vector<Sample> samplesOf(const cv::Mat& pixels) {
    std::vector<Sample> samples(pixels.total() * static_cast<std::size_t>(pixels.channels()));
    pixels.convertTo(matrixOver(samples, pixels.rows, pixels.channels()),
                     cv::DataType<Sample>::depth);
    return samples;
}

Window windowOf(const cv::Mat& pixels) {
    double low = 0;
    double high = 0;
    cv::minMaxLoc(pixels.reshape(1), &low, &high);
    if (pixels.channels() == 3 && pixels.depth() == CV_16U) {
        // Stretching would change the colours, so take the whole of the bits that are in use.
        return Window::between(0, std::bit_ceil(static_cast<unsigned>(high) + 1) - 1.0);
    }
    return Window::between(low, high);
}

} // namespace

Image readImage(const ImageSource& source) {
    const DecodedImage decoded = decode(source.name, source.read());
    const cv::Mat pixels = upright(inFewestChannels(decoded.pixels), decoded.orientation);

    Image image{pixels.cols, pixels.rows, pixels.channels()};
    image.morePages = decoded.morePages;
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
