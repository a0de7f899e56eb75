#pragma once

#include "core/imaging/dicom/flaw.h"
#include "core/imaging/dicom/pixel_format.h"

#include <opencv2/core.hpp>

/// Each decodes one frame, or throws a Flaw rather than return part of it.
namespace cebag::dicom {

struct Frame {
    cv::Mat samples; ///< Interleaved. Integers still have whatever lay in their unused bits.
    Colours colours = Colours::Grey; ///< A codestream knows better than the header.
    int bits = 0;                    ///< How many of each sample's bits hold its value.
    int lowBit = 0;                  ///< The first of them.
};

/// `bytes` are in this machine's order. `firstBit` is for frames of one bit, which need not start a
/// byte.
Frame decodeNative(std::string_view bytes, const PixelFormat& format, unsigned firstBit = 0);
Frame decodeRle(std::string_view bytes, const PixelFormat& format);
/// Lossy, lossless and JPEG-LS.
Frame decodeJpeg(std::string_view bytes, const PixelFormat& format);
/// High-throughput too.
Frame decodeJpeg2000(std::string_view bytes, const PixelFormat& format);

/// OpenCV's depth for the stored values.
int depthOf(const PixelFormat& format);

/// Call it before decoding: a codec allocates and writes by the codestream's own figures.
void checkCodestream(const PixelFormat& format, std::int64_t columns, std::int64_t rows,
                     int samples, int bits);

inline Flaw undecodable() {
    return damaged("its compressed pixels do not decode");
}

} // namespace cebag::dicom
