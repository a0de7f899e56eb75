#pragma once

#include "core/domain/model_format.h"
#include "core/imaging/image.h"

#include <memory>
#include <vector>

namespace cebag {

/// An image as a model sees it: the tiles row by row, if any, and then the whole.
struct Views {
    TileGrid grid;
    std::vector<std::shared_ptr<const Bitmap>> squares;
};

Views viewsOf(Bitmap image, const ImageRecipe& recipe, bool tiles);

/// All the views in one picture, for people: the tiles in their grid, and the whole below them.
Image mosaicOf(const Views& views);

} // namespace cebag
