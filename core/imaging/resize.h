#pragma once

#include "core/domain/bitmap.h"
#include "core/domain/model_format.h"

namespace cebag {

/// Resamples to the very bytes that Pillow gives, which is what the models were trained on.
/// OpenCV and Qt differ from it in antialiasing and in the cubic's constant, enough to move scores.
Bitmap resize(const Bitmap& source, int width, int height, Filter filter);

} // namespace cebag
