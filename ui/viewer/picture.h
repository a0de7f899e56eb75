#pragma once

#include "core/inference/protocol.h"
#include "ui/viewer/display.h"

#include <memory>
#include <vector>

namespace cebag::ui {

/// What a model with this recipe gets of an image, as one picture.
Image modelsView(const Image& image, const ImageRecipe& recipe, const Protocol& protocol);

/// The images side by side with square pixels, large enough to print. It has no metadata.
QImage pictureOf(const std::vector<std::shared_ptr<const Image>>& images, const Display& display);

} // namespace cebag::ui
