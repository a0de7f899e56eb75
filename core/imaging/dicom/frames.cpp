#include "core/imaging/dicom/frames.h"

#include "core/imaging/dicom/inflate.h"

namespace cebag::dicom {

namespace {

static_assert(std::endian::native == std::endian::little, "Pixels are copied as they are stored.");

/// Drops the unused bits, where old files keep overlays, and extends the sign into them.
cv::Mat valuesOf(const Frame& frame, const PixelFormat& format) {
    const int depth = depthOf(format);
    if (format.isFloat || (frame.samples.depth() == depth && frame.bits == format.bitsAllocated)) {
        return frame.samples;
    }
    cv::Mat words;
    if (frame.samples.elemSize1() == 4) {
        words = cv::Mat(frame.samples.size(), CV_32SC(format.samples), frame.samples.data);
    } else {
        frame.samples.convertTo(words, CV_32S);
    }
    const int unused = 32 - frame.bits;
    const bool isSigned = format.isSigned && format.bitsAllocated > 1;
    for (std::int32_t& word :
         std::span(words.ptr<std::int32_t>(), words.total() * format.samples)) {
        const std::uint32_t top = static_cast<std::uint32_t>(word) << (unused - frame.lowBit);
        word = isSigned ? static_cast<std::int32_t>(top) >> unused
                        : static_cast<std::int32_t>(top >> unused);
    }
    if (format.bitsAllocated == 32) {
        return cv::Mat(words.size(), CV_MAKETYPE(depth, format.samples), words.data).clone();
    }
    cv::Mat values;
    words.convertTo(values, depth);
    return values;
}

} // namespace

Frames::Frames(const DicomFile& file)
    : file_(&file),
      format_(pixelFormatOf(file)),
      pixels_(file.pixels().value_or(DicomFile::Pixels())) {
    if (format_.codec != Codec::Native) {
        fragments_.emplace(file.contents(), pixels_.offset, format_.frames);
    }
}

StoredFrame Frames::read(int frame) const {
    const Frame decoded = decode(frame);
    return {valuesOf(decoded, format_), decoded.colours};
}

Frame Frames::decode(int frame) const {
    if (!fragments_) {
        return readNative(frame);
    }
    const std::string bytes = fragments_->read(frame);
    switch (format_.codec) {
    case Codec::Deflate:
        return decodeNative(inflated(bytes, format_.frameBits() / 8 + 2), format_);
    case Codec::Rle:
        return decodeRle(bytes, format_);
    case Codec::Jpeg:
        return decodeJpeg(bytes, format_);
    case Codec::Jpeg2000:
        return decodeJpeg2000(bytes, format_);
    default:
        return decodeNative(bytes, format_);
    }
}

Frame Frames::readNative(int frame) const {
    // Big-endian files swap even 8-bit samples if they hold them as words, and a frame may then
    // start in the middle of one.
    const bool swapped = file_->syntax().getPixelDataByteOrder() == EBO_BigEndian;
    const std::uint64_t word =
        swapped ? std::max(format_.bitsAllocated / 8, pixels_.vr == "OW" ? 2 : 1) : 1;
    const std::uint64_t firstBit = format_.frameBits() * frame;
    const std::uint64_t start = firstBit / 8 / word * word;
    const std::uint64_t end = (firstBit + format_.frameBits() + 8 * word - 1) / (8 * word) * word;
    std::string bytes = file_->contents().read(pixels_.offset + start, end - start);
    for (std::size_t i = 0; word > 1 && i + word <= bytes.size(); i += word) {
        std::ranges::reverse(std::span(bytes).subspan(i, word));
    }
    return decodeNative(std::string_view(bytes).substr(firstBit / 8 - start), format_,
                        firstBit % 8);
}

} // namespace cebag::dicom
