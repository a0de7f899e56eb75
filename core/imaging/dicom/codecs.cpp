#include "core/imaging/dicom/codecs.h"

#include <dcmtk/dcmdata/dcrledec.h>

namespace cebag::dicom {

namespace {

cv::Mat unpackedBits(std::string_view bytes, const PixelFormat& format, unsigned firstBit) {
    cv::Mat samples(format.rows, format.columns, CV_8U);
    for (std::size_t i = 0; i < samples.total(); ++i) {
        const std::size_t bit = firstBit + i;
        samples.data[i] = (static_cast<unsigned char>(bytes[bit / 8]) >> (bit % 8)) & 1U;
    }
    return samples;
}

cv::Mat copied(std::string_view bytes, int rows, int columns, int type) {
    cv::Mat samples(rows, columns, type);
    bytes.copy(samples.ptr<char>(), samples.total() * samples.elemSize());
    return samples;
}

cv::Mat interleaved(std::string_view bytes, const PixelFormat& format) {
    const int depth = depthOf(format);
    cv::Mat samples;
    if (format.halfChroma) {
        const cv::Mat pairs = copied(bytes, format.rows, format.columns / 2, CV_MAKETYPE(depth, 4));
        samples.create(pairs.size(), CV_MAKETYPE(depth, 6));
        cv::mixChannels(pairs, samples, {0, 0, 2, 1, 3, 2, 1, 3, 2, 4, 3, 5});
        return samples.reshape(3);
    }
    if (!format.planar) {
        return copied(bytes, format.rows, format.columns, CV_MAKETYPE(depth, format.samples));
    }
    std::vector<cv::Mat> planes(format.samples);
    for (cv::Mat& plane : planes) {
        plane = copied(bytes, format.rows, format.columns, depth);
        bytes.remove_prefix(plane.total() * plane.elemSize());
    }
    cv::merge(planes, samples);
    return samples;
}

} // namespace

int depthOf(const PixelFormat& format) {
    if (format.isFloat) {
        return format.bitsAllocated == 32 ? CV_32F : CV_64F;
    }
    switch (format.bitsAllocated) {
    case 8:
        return format.isSigned ? CV_8S : CV_8U;
    case 16:
        return format.isSigned ? CV_16S : CV_16U;
    case 32:
        return format.isSigned ? CV_32S : CV_32U;
    default:
        return CV_8U;
    }
}

void checkCodestream(const PixelFormat& format, std::int64_t columns, std::int64_t rows,
                     int samples, int bits) {
    if (columns != format.columns || rows != format.rows || samples != format.samples || bits < 1 ||
        bits > std::max(format.bitsAllocated, 8) || format.isFloat) {
        throw damaged("its compressed pixels disagree with its header about their size or depth");
    }
}

Frame decodeNative(std::string_view bytes, const PixelFormat& format, unsigned firstBit) {
    if (bytes.size() * 8 < firstBit + format.frameBits()) {
        throw damaged("a frame has fewer pixels than its header says");
    }
    return {format.bitsAllocated == 1 ? unpackedBits(bytes, format, firstBit)
                                      : interleaved(bytes, format),
            format.colours, format.bitsStored, format.lowBit};
}

/// DCMTK's RLE codec fills in a short segment, so only its decoder of runs is used.
Frame decodeRle(std::string_view bytes, const PixelFormat& format) {
    if (format.bitsAllocated == 1) {
        throw unsupported("1-bit RLE compression");
    }
    // There is a segment for each byte of each sample, the highest byte first.
    const std::size_t width = format.bitsAllocated / 8;
    const std::size_t segments = width * format.samples;
    const auto field = [&](std::size_t index) {
        return numberIn<std::uint32_t>(bytes.substr(4 * index));
    };
    if (bytes.size() < 64 || field(0) != segments) {
        throw undecodable();
    }
    cv::Mat samples(format.rows, format.columns, CV_MAKETYPE(depthOf(format), format.samples));
    const std::size_t pixels = samples.total();
    for (std::size_t segment = 0; segment < segments; ++segment) {
        const std::size_t start = field(segment + 1);
        const std::size_t end = segment + 1 < segments ? field(segment + 2) : bytes.size();
        if (start > end || end > bytes.size()) {
            throw undecodable();
        }
        std::string runs(bytes.substr(start, end - start));
        DcmRLEDecoder decoder(pixels);
        decoder.decompress(runs.data(),
                           runs.size()); // It complains of padding too, so the size decides.
        if (decoder.size() != pixels) {
            throw undecodable();
        }
        const auto* from = static_cast<const std::uint8_t*>(decoder.getOutputBuffer());
        std::uint8_t* to = samples.ptr() + segment / width * width + (width - 1 - segment % width);
        for (std::size_t i = 0; i < pixels; ++i) {
            to[i * segments] = from[i];
        }
    }
    return {samples, format.colours, format.bitsStored, format.lowBit};
}

} // namespace cebag::dicom
