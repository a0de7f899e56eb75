#pragma once

#include "core/domain/bitmap.h"

#include <cstdint>

namespace cebag {

/// VASE's random crop, rotation, change of brightness and contrast, shift and noise. The result has
/// three channels and the image's size, and depends on the image and the seed alone.
Bitmap perturb(const Bitmap& image, std::uint64_t seed);

} // namespace cebag
