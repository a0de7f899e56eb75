#pragma once

#include "core/imaging/dicom/dicom_file.h"

namespace cebag::dicom {

inline constexpr int frameLimit = 100'000;

enum class Codec { Native, Fragments, Deflate, Rle, Jpeg, Jpeg2000 };
enum class Colours { Grey, Palette, Rgb, YbrFull, YbrPartial };

/// How a file's pixels are stored.
struct PixelFormat {
    int rows = 0;
    int columns = 0;
    int frames = 1;
    int samples = 1; ///< For each pixel.
    int bitsAllocated = 0;
    int bitsStored = 0;
    int lowBit = 0; ///< Of the stored bits within the allocated ones.
    bool isSigned = false;
    bool isFloat = false;
    bool planar = false;
    bool halfChroma = false; ///< Each two pixels are stored as Y, Y, Cb, Cr.
    Colours colours = Colours::Grey;
    Codec codec = Codec::Native;

    /// Of one frame that is not compressed.
    std::uint64_t frameBits() const;
};

/// Throws a Flaw unless the header is that of an image that we can decode, within the limits, and
/// the file is long enough for any native pixels.
PixelFormat pixelFormatOf(const DicomFile& file);

} // namespace cebag::dicom
