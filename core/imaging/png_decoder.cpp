#include "core/imaging/decoders.h"

#include <png.h>

#include <bit>

namespace cebag {

namespace {

[[noreturn]] void failPng(png_structp png, png_const_charp /*message*/) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
    std::longjmp(*static_cast<std::jmp_buf*>(png_get_error_ptr(png)), 1);
}

/// Warnings concern metadata: checksums make any damage to the pixels an error.
void ignore(png_structp /*png*/, png_const_charp /*message*/) {}

void readPngBytes(png_structp png, png_bytep into, std::size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) {
        png_error(png, "cut short");
    }
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(into), count));
}

struct Reader {
    std::jmp_buf failure{};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure, failPng, ignore);
    png_infop info = png_create_info_struct(png);

    Reader() {
        if (!info) {
            png_destroy_read_struct(&png, nullptr, nullptr);
            throw std::bad_alloc();
        }
    }
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
};

} // namespace

DecodedImage decodePng(const EncodedImage& file) {
    Reader reader;
    png_structp png = reader.png;
    png_infop info = reader.info;
    std::string_view rest = file.bytes;
    guarded(file, reader.failure, [&] {
        png_set_read_fn(png, &rest, readPngBytes);
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // Ours has a clearer message.
        png_read_info(png, info);
    });
    const png_uint_32 width = png_get_image_width(png, info);
    const png_uint_32 height = png_get_image_height(png, info);
    file.checkSize(width, height);

    int passes = 0;
    guarded(file, reader.failure, [&] {
        png_set_expand(png);
        png_set_strip_alpha(png);
        if constexpr (std::endian::native == std::endian::little) {
            png_set_swap(png);
        }
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
    DecodedImage image{cv::Mat(static_cast<int>(height), static_cast<int>(width),
                               CV_MAKETYPE(depth, png_get_channels(png, info)))};
    guarded(file, reader.failure, [&] {
        for (int pass = 0; pass < passes; ++pass) {
            for (int row = 0; row < image.pixels.rows; ++row) {
                png_read_row(png, image.pixels.ptr(row), nullptr);
            }
        }
        png_read_end(png, info);
    });

    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    if (png_get_eXIf_1(png, info, &size, &exif) != 0) {
        image.orientation = orientationIn({reinterpret_cast<char*>(exif), size});
    }
    return image;
}

} // namespace cebag
