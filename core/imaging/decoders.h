#pragma once

#include "core/domain/error.h"

#include <opencv2/core.hpp>

#include <csetjmp>
#include <cstdint>
#include <string_view>

/// One decoder for each format, over that format's own library. Private to this folder.
///
/// OpenCV's imdecode wraps the same libraries, but it returns a damaged JPEG or TIFF as a partly
/// blank image, lets them write to stderr, and misreads several kinds of 16-bit TIFF.
namespace cebag {

struct EncodedImage {
    std::string_view name;
    std::string_view format;
    std::string_view bytes;

    Error damaged() const;
    /// `feature` follows "with": "5 channels".
    Error unsupported(std::string_view feature) const;
    /// Throws if a header claims too many pixels. Call it before allocating anything.
    void checkSize(std::uint32_t width, std::uint32_t height) const;
};

struct DecodedImage {
    cv::Mat pixels;      ///< Grey, or red, green and blue. Higher is brighter.
    int orientation = 1; ///< As EXIF numbers them; not yet applied.
    bool morePages = false;
};

DecodedImage decodeJpeg(const EncodedImage& file);
DecodedImage decodePng(const EncodedImage& file);
DecodedImage decodeTiff(const EncodedImage& file);

/// 1 if the EXIF block has no orientation or cannot be read.
int orientationIn(std::string_view exif);

/// Without colour management, and rounded as Pillow does it.
cv::Mat rgbOfCmyk(const cv::Mat& inks);

/// Calls into a C library that reports failure by a jump to `failure`, and throws if it does.
/// The jump skips destructors, so `calls` must hold no object that has one.
template <typename Calls>
void guarded(const EncodedImage& file, std::jmp_buf& failure, const Calls& calls) {
    if (setjmp(failure) != 0) { // NOLINT(modernize-avoid-setjmp-longjmp)
        throw file.damaged();
    }
    calls();
}

} // namespace cebag
