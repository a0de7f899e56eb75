#pragma once

#include "core/domain/bitmap.h"
#include "core/domain/image_source.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cebag {

/// How values become greys. The default leaves eight-bit values as they are.
struct Window {
    /// DICOM's three functions, and its table. Linear is one unit narrower than Exact.
    enum class Curve { Linear, Exact, Sigmoid, Table };

    double width = 256;
    double level = 128;
    Curve curve = Curve::Linear;
    /// For Curve::Table: the greys of evenly spaced values, from level - width / 2 to
    /// level + width / 2.
    std::shared_ptr<const std::vector<std::uint8_t>> table;

    /// From black at `low` to white at `high`.
    static Window between(double low, double high) {
        return {high - low, (low + high) / 2, Curve::Exact};
    }

    bool operator==(const Window&) const = default;
};

/// A decoded image at its full depth and the right way up. It is decoded once, for both the
/// viewer and the model. Nothing in it but its pixels can identify a patient.
struct Image {
    int width = 0;
    int height = 0;
    int channels = 1; ///< 1 for grey, 3 for interleaved red, green and blue.
    /// In `unit`: DICOM's rescale or modality table has been applied.
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>> samples;
    Window window;             ///< Through which a model sees it: its own, or its source's.
    bool windowChosen = false; ///< By the user, so that no model's recipe may replace it.
    bool inverted = false;  ///< Higher is darker, as in MONOCHROME1. It applies after the window.
    bool morePages = false; ///< The file has further pages, which cannot be read.
    int frames = 1;         ///< How many the file has that can be read, this one included.
    double pixelAspect = 1; ///< A pixel's height over its width.
    std::string unit;       ///< "HU"; empty if unknown.
    /// The patient's directions at the left, top, right and bottom edges, as "R", "AH"; or empty.
    std::array<std::string, 4> edges;
};

/// A window that a user chose for the image.
Window windowFor(const Image& image, const WindowSetting& setting);

/// Windows the image, and then inverts it if it says so.
Bitmap render(const Image& image, const Window& window);

/// The same through the image's own window, and stretched so that its pixels are square.
Bitmap renderSquare(const Image& image);
/// The same with each of three windows in one colour, and no inversion. The image must be grey.
Bitmap renderSquare(const Image& image, const std::array<Window, 3>& windows);

/// A copy whose longer side is at most `side`, in which each pixel averages those that it covers.
Image shrunk(const Image& image, int side);

/// The value of one channel of a pixel.
double valueAt(const Image& image, int x, int y, int channel = 0);

} // namespace cebag
