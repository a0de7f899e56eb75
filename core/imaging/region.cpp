#include "core/imaging/region.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

namespace cebag {

std::vector<Region> gridOf(int side) {
    const double cells = side;
    std::vector<Region> regions;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            regions.push_back(
                {column / cells, row / cells, (column + 1) / cells, (row + 1) / cells});
        }
    }
    return regions;
}

Bitmap blanked(Bitmap image, const Region& region) {
    const auto edge = [](double share, int size) {
        return static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * size));
    };
    const cv::Range rows(edge(region.top, image.height), edge(region.bottom, image.height));
    const cv::Range columns(edge(region.left, image.width), edge(region.right, image.width));
    if (rows.start < rows.end && columns.start < columns.end) {
        cv::Mat part = cv::Mat(image.height, image.width, CV_8UC(image.channels),
                               image.pixels.data())(rows, columns);
        part.setTo(cv::mean(part));
    }
    return image;
}

} // namespace cebag
