#pragma once

#include "core/domain/case.h"
#include "core/imaging/image.h"

#include <string>

namespace cebag {

inline constexpr std::int64_t pixelLimit = 100'000'000;

/// Decodes a PNG, JPEG or TIFF, whatever its name. EXIF orientation is applied and transparency
/// is dropped. Eight-bit images keep their values; deeper grey ones get their measured range as
/// their window. Throws an Error that names the source, rather than return part of an image.
Image readImage(const ImageSource& source);

std::string imagingLibraries();

} // namespace cebag
