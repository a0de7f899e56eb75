#pragma once

#include "core/domain/bitmap.h"

#include <string>

namespace cebag {

/// A PNG file that holds the pixels and nothing else.
std::string encodePng(const Bitmap& bitmap);

} // namespace cebag
