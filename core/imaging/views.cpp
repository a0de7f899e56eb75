#include "core/imaging/views.h"

#include "core/imaging/matrix.h"
#include "core/imaging/resize.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace cebag {

namespace {

int roundedUp(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// Resizes to the given long edge. The short one is truncated, then rounded up to a multiple;
/// if nothing is left of it, it becomes `least`.
/// The arithmetic is the processor's own, step for step, since a pixel more or less moves them all.
Bitmap withLongEdge(const Bitmap& image, int longEdge, int multiple, int least, Filter filter) {
    const double aspect = static_cast<double>(image.width) / image.height;
    const bool wide = image.width >= image.height;
    const int truncated = static_cast<int>(wide ? longEdge / aspect : longEdge * aspect);
    const int shortEdge = truncated > 0 ? roundedUp(truncated, multiple) : least;
    return resize(image, wide ? longEdge : shortEdge, wide ? shortEdge : longEdge, filter);
}

Bitmap padded(Bitmap image, const std::array<std::uint8_t, 3>& colour, Filter filter) {
    // The square around a long strip would otherwise take gigabytes.
    constexpr int longestEdge = 6144;
    if (image.width == image.height) {
        return image;
    }
    if (std::max(image.width, image.height) > longestEdge) {
        image = withLongEdge(image, longestEdge, 1, 1, filter);
    }
    const int side = std::max(image.width, image.height);
    Bitmap square = blankBitmap(side, side, 3);
    cv::Mat canvas = matrixOver(square);
    canvas = cv::Scalar(colour[0], colour[1], colour[2]);
    const cv::Mat middle =
        canvas({(side - image.width) / 2, (side - image.height) / 2, image.width, image.height});
    if (image.channels == 1) {
        cv::cvtColor(matrixOver(image), middle, cv::COLOR_GRAY2RGB);
    } else {
        matrixOver(image).copyTo(middle);
    }
    return square;
}

} // namespace

Views viewsOf(Bitmap image, const ImageRecipe& recipe, bool tiles) {
    const int side = recipe.side;
    Views views;
    if (recipe.padding) {
        image = padded(std::move(image), *recipe.padding, recipe.filter);
    }
    if (recipe.longEdge > 0) {
        image = withLongEdge(image, recipe.longEdge, 2, 1, recipe.filter);
    }
    if (tiles && recipe.longEdge > side) {
        image = withLongEdge(image, roundedUp(recipe.longEdge, side), side, side, recipe.filter);
        views.grid = {image.height / side, image.width / side};
        for (int row = 0; row < views.grid.rows; ++row) {
            for (int column = 0; column < views.grid.columns; ++column) {
                Bitmap tile = blankBitmap(side, side, image.channels);
                matrixOver(image)({column * side, row * side, side, side}).copyTo(matrixOver(tile));
                views.squares.push_back(std::make_shared<const Bitmap>(std::move(tile)));
            }
        }
    }
    views.squares.push_back(
        std::make_shared<const Bitmap>(resize(image, side, side, recipe.filter)));
    return views;
}

Image mosaicOf(const Views& views) {
    const Bitmap& whole = *views.squares.back();
    const int pitch = whole.width + whole.width / 32;
    const int columns = std::max(views.grid.columns, 1);
    Bitmap mosaic = blankBitmap((columns - 1) * pitch + whole.width,
                                views.grid.rows * pitch + whole.height, whole.channels);
    int index = 0;
    for (const auto& square : views.squares) {
        matrixOver(*square).copyTo(matrixOver(mosaic)(
            {index % columns * pitch, index / columns * pitch, whole.width, whole.height}));
        ++index;
    }
    return {mosaic.width, mosaic.height, mosaic.channels, std::move(mosaic.pixels)};
}

} // namespace cebag
