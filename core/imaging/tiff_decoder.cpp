#include "core/domain/bytes.h"
#include "core/imaging/decoders.h"
#include "core/imaging/tiff_file.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace cebag {

namespace {

struct Layout {
    cv::Size size;
    int bits = 0;
    int channels = 0; ///< With alpha, if there is one.
    int photometric = 0;
    int sampleFormat = 0;

    /// 0 unless the samples are intensities that need no table or further decoding.
    int plainColours() const {
        switch (photometric) {
        case PHOTOMETRIC_MINISBLACK:
        case PHOTOMETRIC_MINISWHITE:
            return bits >= 8 ? 1 : 0;
        case PHOTOMETRIC_RGB:
            return 3;
        case PHOTOMETRIC_SEPARATED:
            return bits == 8 && sampleFormat == SAMPLEFORMAT_UINT ? 4 : 0;
        default:
            return 0;
        }
    }
};

cv::Size checkedSize(const EncodedImage& file, const TiffFile& tiff, std::uint32_t widthTag,
                     std::uint32_t heightTag) {
    const auto width = tiff.field<std::uint32_t>(widthTag);
    const auto height = tiff.field<std::uint32_t>(heightTag);
    file.checkSize(width, height);
    return {static_cast<int>(width), static_cast<int>(height)};
}

/// The size of a tile or of a strip.
cv::Size blockSizeOf(const EncodedImage& file, const TiffFile& tiff, cv::Size image) {
    if (TIFFIsTiled(tiff.handle()) != 0) {
        return checkedSize(file, tiff, TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH);
    }
    const auto rows = tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    return {image.width, static_cast<int>(std::clamp<std::uint32_t>(rows, 1, image.height))};
}

int depthOf(const EncodedImage& file, const Layout& layout) {
    struct Kind {
        int sampleFormat;
        int bits;
        int depth;
    };
    for (const Kind& kind : {Kind{SAMPLEFORMAT_UINT, 8, CV_8U},
                             {SAMPLEFORMAT_UINT, 10, CV_16U},
                             {SAMPLEFORMAT_UINT, 12, CV_16U},
                             {SAMPLEFORMAT_UINT, 14, CV_16U},
                             {SAMPLEFORMAT_UINT, 16, CV_16U},
                             {SAMPLEFORMAT_UINT, 32, CV_32U},
                             {SAMPLEFORMAT_INT, 8, CV_8S},
                             {SAMPLEFORMAT_INT, 16, CV_16S},
                             {SAMPLEFORMAT_INT, 32, CV_32S},
                             {SAMPLEFORMAT_IEEEFP, 32, CV_32F},
                             {SAMPLEFORMAT_IEEEFP, 64, CV_64F}}) {
        if (kind.sampleFormat == layout.sampleFormat && kind.bits == layout.bits) {
            return kind.depth;
        }
    }
    throw file.unsupported(
        std::format("{}-bit samples in format {}", layout.bits, layout.sampleFormat));
}

/// Widens, in place, samples that were read packed. Each packed row starts at a whole byte.
void unpack(cv::Mat& block, std::size_t bits) {
    const std::size_t count = static_cast<std::size_t>(block.cols) * block.channels();
    const std::size_t rowBytes = (count * bits + 7) / 8;
    const std::vector<std::uint8_t> packed(block.data, block.data + rowBytes * block.rows);
    for (int row = 0; row < block.rows; ++row) {
        const std::uint8_t* next = &packed[row * rowBytes];
        std::uint32_t buffer = 0;
        std::size_t held = 0;
        for (std::size_t i = 0; i < count; ++i) {
            for (; held < bits; held += 8) {
                buffer = buffer << 8U | *next++;
            }
            held -= bits;
            block.ptr<std::uint16_t>(row)[i] = (buffer >> held) & ((1U << bits) - 1);
        }
    }
}

/// Reads the strip or tile whose top left corner is given.
void readBlock(const TiffFile& tiff, cv::Point corner, int plane, cv::Mat& block) {
    TIFF* handle = tiff.handle();
    const auto size = static_cast<tmsize_t>(block.total() * block.elemSize());
    const auto sample = static_cast<std::uint16_t>(plane);
    tiff.check(
        (TIFFIsTiled(handle) != 0
             ? TIFFReadEncodedTile(handle, TIFFComputeTile(handle, corner.x, corner.y, 0, sample),
                                   block.data, size)
             : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, corner.y, sample), block.data,
                                    size)) > 0);
}

/// The colour channels as they are stored, at their full depth.
cv::Mat readSamples(const TiffFile& tiff, const Layout& layout, cv::Size blockSize, int depth) {
    const int colours = layout.plainColours();
    const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const int coloursInBlock = planar ? 1 : colours;
    cv::Mat pixels(layout.size, CV_MAKETYPE(depth, colours));
    cv::Mat block(blockSize, CV_MAKETYPE(depth, planar ? 1 : layout.channels));
    for (int plane = 0; plane < colours; plane += coloursInBlock) {
        const std::array fromTo{0, plane, 1, 1, 2, 2, 3, 3};
        for (int y = 0; y < pixels.rows; y += block.rows) {
            for (int x = 0; x < pixels.cols; x += block.cols) {
                readBlock(tiff, {x, y}, plane, block);
                if (layout.bits % 8 != 0) {
                    unpack(block, layout.bits);
                }
                cv::Mat to = pixels(cv::Rect({x, y}, blockSize) & cv::Rect({}, layout.size));
                const cv::Mat from = block(cv::Rect({}, to.size()));
                cv::mixChannels(&from, 1, &to, 1, fromTo.data(), coloursInBlock);
            }
        }
    }
    return pixels;
}

cv::Mat asIntensities(cv::Mat samples, const Layout& layout) {
    if (samples.depth() != CV_8U && samples.depth() != CV_16U) {
        samples.convertTo(samples, CV_32F);
    }
    if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
        const double top = samples.depth() == CV_32F ? 0 : std::ldexp(1, layout.bits) - 1;
        samples.convertTo(samples, -1, -1, top);
    }
    return layout.photometric == PHOTOMETRIC_SEPARATED ? rgbOfCmyk(samples) : samples;
}

/// libtiff's own conversion to eight bits, for palettes, YCbCr and images of fewer bits.
cv::Mat readConverted(const EncodedImage& file, const TiffFile& tiff, const Layout& layout,
                      int orientation) {
    std::array<char, 1024> reason{};
    if (TIFFRGBAImageOK(tiff.handle(), reason.data()) == 0) {
        throw file.unsupported(
            std::format("{}-bit samples in colour space {}", layout.bits, layout.photometric));
    }
    // Asking for the stored orientation leaves the pixels as they are: libtiff cannot transpose.
    cv::Mat pixels(layout.size, CV_8UC4);
    tiff.check(TIFFReadRGBAImageOriented(tiff.handle(), pixels.cols, pixels.rows,
                                         pixels.ptr<std::uint32_t>(), orientation, 1) != 0);
    cv::cvtColor(pixels, pixels, cv::COLOR_RGBA2RGB);
    return pixels;
}

} // namespace

DecodedImage decodeTiff(const EncodedImage& file) {
    const TiffFile tiff(file);
    const Layout layout{.size = checkedSize(file, tiff, TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH),
                        .bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        .channels = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                        .photometric =
                            tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
                        .sampleFormat = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)};
    const cv::Size blockSize = blockSizeOf(file, tiff, layout.size);
    const std::int64_t pixels = std::max(layout.size.area(), blockSize.area());
    if (pixels * layout.channels * layout.bits / 8 > TiffFile::bufferLimit) {
        throw Error(std::format("{} has over {} of pixels once decoded.", file.name,
                                formatBytes(TiffFile::bufferLimit)),
                    "Crop it or scale it down.");
    }
    const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression) == 0) {
        throw file.unsupported(std::format("compression {}", compression));
    }

    DecodedImage image{.orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION),
                       .morePages = TIFFLastDirectory(tiff.handle()) == 0};
    const int colours = layout.plainColours();
    if (colours == 0) {
        image.pixels = readConverted(file, tiff, layout, image.orientation);
    } else if (layout.channels == colours || layout.channels == colours + 1) {
        image.pixels =
            asIntensities(readSamples(tiff, layout, blockSize, depthOf(file, layout)), layout);
    } else {
        throw file.unsupported(std::format("{} channels", layout.channels));
    }
    return image;
}

} // namespace cebag
