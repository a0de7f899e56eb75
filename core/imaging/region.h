#pragma once

#include "core/domain/bitmap.h"

#include <vector>

namespace cebag {

/// A rectangle, in shares of an image's width and height from its top left.
struct Region {
    double left = 0;
    double top = 0;
    double right = 1;
    double bottom = 1;

    bool operator==(const Region&) const = default;
};

/// The cells of a square grid, row by row.
std::vector<Region> gridOf(int side);

/// With every pixel whose centre is in the region set to the region's own mean. That removes its
/// detail, and adds no bright or dark patch that a model could take for a finding.
Bitmap blanked(Bitmap image, const Region& region);

} // namespace cebag
