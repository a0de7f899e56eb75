#include "core/imaging/image.h"

#include "core/imaging/matrix.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace cebag {

Bitmap render(const Image& image, const Window& window) {
    Bitmap bitmap = blankBitmap(image.width, image.height, image.channels);
    const double scale = window.high > window.low ? 255 / (window.high - window.low) : 0;
    matrixOver(image).convertTo(matrixOver(bitmap), CV_8U, scale, -window.low * scale);
    return bitmap;
}

Image shrunk(const Image& image, int side) {
    const double scale =
        std::min(1.0, static_cast<double>(side) / std::max(image.width, image.height));
    Image small{.width = std::max(1, cvRound(image.width * scale)),
                .height = std::max(1, cvRound(image.height * scale)),
                .channels = image.channels,
                .window = image.window};
    std::visit(
        [&]<typename Samples>(const Samples&) {
            small.samples =
                Samples(static_cast<std::size_t>(small.width) * small.height * small.channels);
        },
        image.samples);
    cv::resize(matrixOver(image), matrixOver(small), {small.width, small.height}, 0, 0,
               cv::INTER_AREA);
    return small;
}

} // namespace cebag
