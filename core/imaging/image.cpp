#include "core/imaging/image.h"

#include "core/imaging/matrix.h"
#include "core/imaging/resize.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <span>

namespace cebag {

namespace {

void renderLinear(const cv::Mat& values, const Window& window, const cv::Mat& greys) {
    const double low = window.level - window.width / 2;
    const double range = window.curve == Window::Curve::Linear ? window.width - 1 : window.width;
    if (range > 0) {
        values.convertTo(greys, CV_8U, 255 / range, -low * 255 / range);
    } else {
        cv::compare(values.reshape(1), low, greys.reshape(1), cv::CMP_GT);
    }
}

void renderSigmoid(const cv::Mat& values, const Window& window, const cv::Mat& greys) {
    cv::Mat exponent;
    values.reshape(1).convertTo(exponent, CV_32F, -4 / window.width,
                                4 * window.level / window.width);
    cv::exp(cv::min(exponent, 20), exponent);
    cv::divide(255, exponent + 1, greys.reshape(1), CV_8U);
}

void renderTable(const cv::Mat& values, const Window& window, Bitmap& bitmap) {
    const std::vector<std::uint8_t>& table = *window.table;
    const std::size_t last = table.size() - 1;
    const double scale = window.width > 0 ? static_cast<double>(last) / window.width : 0;
    cv::Mat entries;
    values.convertTo(entries, CV_16U, scale, (window.width / 2 - window.level) * scale);
    std::ranges::transform(std::span(entries.ptr<std::uint16_t>(), bitmap.pixels.size()),
                           bitmap.pixels.begin(),
                           [&](std::size_t entry) { return table[std::min(entry, last)]; });
}

Bitmap withSquarePixels(Bitmap bitmap, double pixelAspect) {
    const int width = std::max(bitmap.width, cvRound(bitmap.width / pixelAspect));
    const int height = std::max(bitmap.height, cvRound(bitmap.height * pixelAspect));
    if (width == bitmap.width && height == bitmap.height) {
        return bitmap;
    }
    return resize(bitmap, width, height, Filter::Bicubic);
}

} // namespace

Window windowFor(const Image& image, const WindowSetting& setting) {
    // DICOM's linear function takes values for whole numbers, and suits no image of small ones.
    const bool small = setting.width < 1 ||
                       (image.window.width < 16 && image.window.curve == Window::Curve::Exact);
    return {setting.width, setting.level, small ? Window::Curve::Exact : Window::Curve::Linear};
}

Bitmap render(const Image& image, const Window& window) {
    Bitmap bitmap = blankBitmap(image.width, image.height, image.channels);
    const cv::Mat greys = matrixOver(bitmap);
    if (window.curve == Window::Curve::Table) {
        renderTable(matrixOver(image), window, bitmap);
    } else if (window.curve == Window::Curve::Sigmoid) {
        renderSigmoid(matrixOver(image), window, greys);
    } else {
        renderLinear(matrixOver(image), window, greys);
    }
    if (image.inverted) {
        cv::bitwise_not(greys, greys);
    }
    return bitmap;
}

Bitmap renderSquare(const Image& image) {
    return withSquarePixels(render(image, image.window), image.pixelAspect);
}

Bitmap renderSquare(const Image& image, const std::array<Window, 3>& windows) {
    std::vector<cv::Mat> planes;
    for (const Window& window : windows) {
        renderLinear(matrixOver(image), window,
                     planes.emplace_back(image.height, image.width, CV_8UC1));
    }
    Bitmap bitmap = blankBitmap(image.width, image.height, 3);
    cv::merge(planes, matrixOver(bitmap));
    return withSquarePixels(std::move(bitmap), image.pixelAspect);
}

Image shrunk(const Image& image, int side) {
    const double scale =
        std::min(1.0, static_cast<double>(side) / std::max(image.width, image.height));
    Image small{.width = std::max(1, cvRound(image.width * scale)),
                .height = std::max(1, cvRound(image.height * scale)),
                .channels = image.channels,
                .window = image.window,
                .inverted = image.inverted,
                .pixelAspect = image.pixelAspect};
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

double valueAt(const Image& image, int x, int y, int channel) {
    const std::size_t index =
        (static_cast<std::size_t>(y) * image.width + x) * image.channels + channel;
    return std::visit([index](const auto& samples) -> double { return samples.at(index); },
                      image.samples);
}

} // namespace cebag
