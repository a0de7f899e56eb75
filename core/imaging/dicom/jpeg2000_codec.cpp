#include "core/imaging/dicom/codecs.h"

#include <openjpeg.h>

namespace cebag::dicom {

namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Input {
    std::string_view bytes;
    std::size_t position = 0;
};

OPJ_SIZE_T readBytes(void* into, OPJ_SIZE_T wanted, void* user) {
    auto& input = *static_cast<Input*>(user);
    const std::size_t count = input.bytes.copy(static_cast<char*>(into), wanted, input.position);
    input.position += count;
    return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
}

OPJ_BOOL seekTo(OPJ_OFF_T position, void* user) {
    auto& input = *static_cast<Input*>(user);
    if (position < 0 || position > std::ssize(input.bytes)) {
        return OPJ_FALSE;
    }
    input.position = static_cast<std::size_t>(position);
    return OPJ_TRUE;
}

OPJ_OFF_T skipBytes(OPJ_OFF_T count, void* user) {
    return seekTo(static_cast<OPJ_OFF_T>(static_cast<Input*>(user)->position) + count, user) ? count
                                                                                             : -1;
}

Owned<opj_stream_t> streamOver(Input& input) {
    Owned<opj_stream_t> stream(opj_stream_create(65536, OPJ_TRUE), opj_stream_destroy);
    if (!stream) {
        throw std::bad_alloc();
    }
    opj_stream_set_user_data(stream.get(), &input, nullptr);
    opj_stream_set_user_data_length(stream.get(), input.bytes.size());
    opj_stream_set_read_function(stream.get(), readBytes);
    opj_stream_set_seek_function(stream.get(), seekTo);
    opj_stream_set_skip_function(stream.get(), skipBytes);
    return stream;
}

/// OpenJPEG allocates for every tile and component as it reads the header, and leaves tiles that
/// never come blank. So the size marker and the tiles are checked first.
void checkStructure(std::string_view bytes, const PixelFormat& format) {
    bytes.remove_prefix(std::min(bytes.size(), bytes.find("\xFF\x4F\xFF\x51")));
    if (bytes.size() < 45) {
        throw undecodable();
    }
    const auto field = [&](std::size_t offset) -> std::int64_t {
        return numberIn<std::uint32_t>(bytes.substr(offset), true);
    };
    checkCodestream(format, field(8) - field(16), field(12) - field(20),
                    numberIn<std::uint16_t>(bytes.substr(40), true),
                    static_cast<int>(numberIn<std::uint8_t>(bytes.substr(42)) & 0x7FU) + 1);
    const auto tilesAlong = [&](std::size_t axis) {
        const std::int64_t size = std::max<std::int64_t>(field(24 + axis), 1);
        return std::clamp<std::int64_t>((field(8 + axis) - field(32 + axis) + size - 1) / size, 1,
                                        65536);
    };
    // Compressed data never holds the marker that starts a tile.
    constexpr std::string_view tileStart("\xFF\x90\0\x0A", 4);
    std::size_t last = 0;
    for (std::int64_t tile = tilesAlong(0) * tilesAlong(4);
         tile > 0 && last != std::string_view::npos; --tile) {
        last = bytes.find(tileStart, last + 1);
    }
    if (bytes.find("\xFF\xD9", last) == std::string_view::npos) {
        throw undecodable();
    }
}

bool hasColourTransform(opj_codec_t* codec) {
    opj_codestream_info_v2_t* info = opj_get_cstr_info(codec);
    const bool transformed = info && info->m_default_tile_info.mct != 0;
    opj_destroy_cstr_info(&info);
    return transformed;
}

/// At the image's size, although chroma may be stored smaller.
cv::Mat planeOf(const opj_image_comp_t& component, const PixelFormat& format) {
    if (!component.data || component.w == 0 || component.h == 0) {
        throw undecodable();
    }
    cv::Mat stored(static_cast<int>(component.h), static_cast<int>(component.w), CV_32S,
                   component.data);
    if (stored.rows == format.rows && stored.cols == format.columns) {
        return stored;
    }
    cv::Mat plane(format.rows, format.columns, CV_32S);
    for (int y = 0; y < plane.rows; ++y) {
        const int* row =
            stored.ptr<int>(std::min(y / static_cast<int>(component.dy), stored.rows - 1));
        for (int x = 0; x < plane.cols; ++x) {
            plane.at<int>(y, x) =
                row[std::min(x / static_cast<int>(component.dx), stored.cols - 1)];
        }
    }
    return plane;
}

} // namespace

Frame decodeJpeg2000(std::string_view bytes, const PixelFormat& format) {
    checkStructure(bytes, format);
    Input input{bytes};
    const Owned<opj_stream_t> stream = streamOver(input);
    // DICOM forbids the JP2 wrapper, and some writers use it anyway.
    const Owned<opj_codec_t> codec(
        opj_create_decompress(bytes.starts_with('\xFF') ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
        opj_destroy_codec);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    // It refuses a short tile by default. Asking for strict mode would also stop it from mending a
    // common miscount of tile parts, and blur those images without a word.
    if (!codec || !opj_setup_decoder(codec.get(), &parameters)) {
        throw std::bad_alloc();
    }
    if (format.rows * format.columns > 100'000) {
        opj_codec_set_threads(codec.get(), std::min(opj_get_num_cpus(), 8));
    }
    opj_image_t* header = nullptr;
    const bool opened = opj_read_header(stream.get(), codec.get(), &header);
    const Owned<opj_image_t> image(header, opj_image_destroy);
    if (!opened) {
        throw undecodable();
    }
    // A wrapper may lead to another codestream than the one that was checked.
    checkCodestream(format, header->x1 - header->x0, header->y1 - header->y0,
                    static_cast<int>(header->numcomps), static_cast<int>(header->comps->prec));
    const bool transformed = format.samples == 3 && hasColourTransform(codec.get());
    if (!opj_decode(codec.get(), stream.get(), header) ||
        !opj_end_decompress(codec.get(), stream.get()) ||
        std::cmp_not_equal(header->numcomps, format.samples)) {
        throw undecodable();
    }

    std::vector<cv::Mat> planes;
    for (const opj_image_comp_t& component : std::span(header->comps, header->numcomps)) {
        planes.push_back(planeOf(component, format));
    }
    Frame frame{.colours = transformed ? Colours::Rgb : format.colours};
    cv::merge(planes, frame.samples);
    // Where the two disagree about the sign, the header is right and the codestream has the bits.
    const bool agree = (header->comps->sgnd != 0) == format.isSigned;
    frame.bits = agree ? format.bitsAllocated : static_cast<int>(header->comps->prec);
    return frame;
}

} // namespace cebag::dicom
