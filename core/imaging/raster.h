#pragma once

#include "core/domain/case.h"
#include "core/imaging/image.h"

#include <functional>
#include <string>
#include <string_view>

namespace cebag {

inline constexpr std::int64_t pixelLimit = 100'000'000;

/// Decodes the source's frame of a DICOM file, or a PNG, JPEG or TIFF, whatever its name. EXIF
/// orientation is applied and transparency is dropped. Unless the source has a window, DICOM gets
/// its own, eight-bit pictures keep their values, and the rest get their measured range. Throws an
/// Error that names the source, rather than return part of an image.
Image readImage(const ImageSource& source);

/// Passes on each frame's stored values: rows of pixels of samples, little-endian, with no rescale,
/// table or conversion of colours. One bit takes a byte. Of a picture, they are the decoded
/// samples.
void readStoredValues(const ImageSource& source,
                      const std::function<void(std::string_view)>& onFrame);

std::string imagingLibraries();

} // namespace cebag
