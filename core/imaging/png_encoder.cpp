#include "core/imaging/png_encoder.h"

#include <png.h>

#include <new>

namespace cebag {

std::string encodePng(const Bitmap& bitmap) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(bitmap.width),
                    .height = static_cast<png_uint_32>(bitmap.height),
                    .format = bitmap.channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, bitmap.pixels.data(), 0,
                                  nullptr) == 0) {
        throw std::bad_alloc();
    }
    bytes.resize(size);

    // libpng claims sRGB in a chunk after the header, and windowed greys have no colour space.
    constexpr std::size_t afterHeader = 33;
    constexpr std::size_t claimSize = 13;
    if (bytes.compare(afterHeader + 4, 4, "sRGB") == 0) {
        bytes.erase(afterHeader, claimSize);
    }
    return bytes;
}

} // namespace cebag
