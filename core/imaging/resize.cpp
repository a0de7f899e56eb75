#include "core/imaging/resize.h"

#include "core/imaging/matrix.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#if defined(__x86_64__) && defined(__linux__)
#define CEBAG_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define CEBAG_VECTORISED
#endif

namespace cebag {

namespace {

/// Weights are fixed-point, with as many bits as leave room for a byte and for overshoot.
constexpr int unit = 1 << 22;

int reachOf(Filter filter) {
    if (filter == Filter::Bilinear) {
        return 1;
    }
    return filter == Filter::Bicubic ? 2 : 3;
}

double sinc(double x) {
    return x == 0 ? 1 : std::sin(x * std::numbers::pi) / (x * std::numbers::pi);
}

double weightAt(Filter filter, double offset) {
    const double x = std::abs(offset);
    if (x >= reachOf(filter)) {
        return 0;
    }
    if (filter == Filter::Bilinear) {
        return 1 - x;
    }
    if (filter == Filter::Bicubic) { // Keys' kernel with a = -0.5.
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5;
    }
    return sinc(x) * sinc(x / 3);
}

/// One output row as the weighted sum of consecutive input rows.
CEBAG_VECTORISED void blend(const std::uint8_t* rows, std::span<const int> weights,
                            std::span<int> sums, std::uint8_t* output) {
    std::ranges::fill(sums, unit / 2);
    for (const int weight : weights) {
        for (std::size_t x = 0; x < sums.size(); ++x) {
            sums[x] += weight * rows[x];
        }
        rows += sums.size();
    }
    for (std::size_t x = 0; x < sums.size(); ++x) {
        output[x] = static_cast<std::uint8_t>(std::clamp(sums[x] / unit, 0, 255));
    }
}

Bitmap withHeight(const Bitmap& source, int height, Filter filter) {
    Bitmap result = blankBitmap(source.width, height, source.channels);
    const double scale = static_cast<double>(source.height) / height;
    // Shrinking widens the filter, which is the antialiasing.
    const double stretch = std::max(scale, 1.0);
    const double reach = reachOf(filter) * stretch;

    const std::size_t rowBytes = static_cast<std::size_t>(source.width) * source.channels;
    std::vector<int> sums(rowBytes);
    std::vector<double> exact;
    std::vector<int> weights;
    for (int y = 0; y < height; ++y) {
        const double centre = (y + 0.5) * scale;
        const int first = std::max(0, static_cast<int>(std::floor(centre - reach + 0.5)));
        const int end = std::min(source.height, static_cast<int>(std::floor(centre + reach + 0.5)));
        exact.clear();
        for (int row = first; row < end; ++row) {
            exact.push_back(weightAt(filter, (row - centre + 0.5) * (1 / stretch)));
        }
        const double total = std::accumulate(exact.begin(), exact.end(), 0.0);
        weights.clear();
        for (const double weight : exact) {
            weights.push_back(static_cast<int>(std::lround(weight / total * unit)));
        }
        blend(&source.pixels[first * rowBytes], weights, sums, &result.pixels[y * rowBytes]);
    }
    return result;
}

Bitmap transposed(const Bitmap& source) {
    Bitmap result = blankBitmap(source.height, source.width, source.channels);
    cv::transpose(matrixOver(source), matrixOver(result));
    return result;
}

} // namespace

Bitmap resize(const Bitmap& source, int width, int height, Filter filter) {
    // Pillow's exception for slivers. The order shows in the result, through rounding and clipping.
    if (source.height > std::int64_t{source.width} * 100 && height < source.height) {
        return resize(withHeight(source, height, filter), width, height, filter);
    }
    // Across first and then down, rounding to bytes in between. Blending whole rows vectorises
    // and blending along a row does not, hence the transposing.
    Bitmap result =
        width == source.width ? source : transposed(withHeight(transposed(source), width, filter));
    if (height != source.height) {
        result = withHeight(result, height, filter);
    }
    return result;
}

} // namespace cebag
