#include "core/imaging/decoders.h"

#include <cstdio>
#include <format>
#include <memory>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

namespace cebag {

namespace {

using namespace std::string_view_literals;

constexpr int exifMarker = JPEG_APP0 + 1;

[[noreturn]] void failJpeg(j_common_ptr jpeg) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
    std::longjmp(*static_cast<std::jmp_buf*>(jpeg->client_data), 1);
}

/// libjpeg only warns of lost data, and goes on with grey. These warnings lose none.
bool isHarmless(const jpeg_decompress_struct& jpeg) {
    const int warning = jpeg.err->msg_code;
    if (warning == JWRN_EXTRANEOUS_DATA) {
        // Some cameras pad a scan. More left over than that means that decoding got out of step.
        constexpr int padding = 16;
        return jpeg.input_scan_number == 0 || jpeg.err->msg_parm.i[0] <= padding;
    }
    return warning == JWRN_JFIF_MAJOR || warning == JWRN_ADOBE_XFORM ||
           warning == JWRN_NOT_SEQUENTIAL;
}

void onMessage(j_common_ptr jpeg, int level) {
    if (level < 0 && !isHarmless(*reinterpret_cast<j_decompress_ptr>(jpeg))) {
        failJpeg(jpeg);
    }
}

int orientationOf(const jpeg_decompress_struct& jpeg) {
    constexpr std::string_view start = "Exif\0\0"sv;
    for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker; marker = marker->next) {
        const std::string_view bytes(reinterpret_cast<char*>(marker->data), marker->data_length);
        if (bytes.starts_with(start)) {
            return orientationIn(bytes.substr(start.size()));
        }
    }
    return 1;
}

} // namespace

DecodedImage decodeJpeg(const EncodedImage& file) {
    std::jmp_buf failure;
    jpeg_error_mgr errors{};
    jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &failure};
    errors.error_exit = failJpeg;
    errors.emit_message = onMessage;
    const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
        &jpeg, jpeg_destroy_decompress);

    guarded(file, failure, [&] {
        jpeg_create_decompress(&jpeg);
        jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.bytes.data()),
                     file.bytes.size());
        jpeg_save_markers(&jpeg, exifMarker, 0xFFFF);
        jpeg_read_header(&jpeg, TRUE);
    });
    file.checkSize(jpeg.image_width, jpeg.image_height);
    if (jpeg.data_precision != 8) {
        throw file.unsupported(std::format("{}-bit samples", jpeg.data_precision));
    }
    if (jpeg.out_color_space == JCS_UNKNOWN) {
        throw file.unsupported(std::format("{} channels", jpeg.num_components));
    }

    DecodedImage image{cv::Mat(static_cast<int>(jpeg.image_height),
                               static_cast<int>(jpeg.image_width), CV_8UC(jpeg.num_components)),
                       orientationOf(jpeg)};
    guarded(file, failure, [&] {
        jpeg_start_decompress(&jpeg);
        while (jpeg.output_scanline < jpeg.output_height) {
            JSAMPROW row = image.pixels.ptr(static_cast<int>(jpeg.output_scanline));
            jpeg_read_scanlines(&jpeg, &row, 1);
        }
        jpeg_finish_decompress(&jpeg);
    });
    if (jpeg.out_color_space == JCS_CMYK) {
        image.pixels = rgbOfCmyk(~image.pixels); // Adobe stores inks inverted, and all follow it.
    }
    return image;
}

} // namespace cebag
