#include "core/imaging/dicom/dicom_file.h"

#include "core/domain/bytes.h"
#include "core/imaging/dicom/flaw.h"
#include "core/imaging/dicom/inflate.h"

namespace cebag::dicom {

namespace {

using namespace std::string_view_literals;

constexpr std::uintmax_t headerLimit = 250'000'000;

/// Of the preamble and the magic word after it, either of which may be missing.
std::size_t prefixSize(std::string_view start) {
    constexpr std::size_t preamble = 128;
    if (start.size() > preamble && start.substr(preamble).starts_with("DICM")) {
        return preamble + 4;
    }
    return start.starts_with("DICM\2\0"sv) ? 4 : 0;
}

bool isPixelData(std::uint32_t key) {
    return key == DCM_PixelData.hash() || key == DCM_FloatPixelData.hash() ||
           key == DCM_DoubleFloatPixelData.hash();
}

std::string inflatedFrom(Contents& contents, std::uintmax_t offset) {
    if (contents.size() > imageFileLimit) {
        throw overLimit("deflated data over the limit of " + formatBytes(imageFileLimit));
    }
    return inflated(contents.read(offset, contents.size()),
                    std::clamp(100 * contents.size(), headerLimit, imageFileLimit));
}

} // namespace

bool isDicom(std::string_view start) {
    if (prefixSize(start) > 0) {
        return true;
    }
    if (start.size() < 8) {
        return false;
    }
    // A bare data set opens with a short element of one of the first groups.
    const bool littleEndian = start.starts_with("\2\0"sv) || start.starts_with("\x08\0"sv);
    const bool bigEndian = start.starts_with("\0\x08"sv);
    return (littleEndian || bigEndian) &&
           numberIn<std::uint16_t>(start.substr(2), bigEndian) <= 0xFF &&
           (isVr(start.substr(4, 2)) ||
            (littleEndian && numberIn<std::uint32_t>(start.substr(4)) <= 0xFF));
}

DicomFile::DicomFile(std::unique_ptr<Contents> contents, std::string start)
    : contents_(std::move(contents)) {
    Parser parser = parserFrom(std::move(start));
    parser.take(prefixSize(starts_.front()));
    meta_ = parser.readElements({}, [](std::uint32_t key) { return key >> 16U != 2; });
    const Encoding encoding = readSyntax(parser);
    dataSet_ = parser.readElements(encoding, isPixelData);
    if (!parser.peek(1).empty()) {
        pixels_ = Pixels{parser.readHead(encoding), parser.position()};
    }
}

std::string DicomFile::sopClass() const {
    const std::string_view own = dataSet_[DCM_SOPClassUID].text();
    return std::string(own.empty() ? meta_[DCM_MediaStorageSOPClassUID].text() : own);
}

Parser DicomFile::parserFrom(std::string start) {
    return Parser(
        starts_.emplace_front(std::move(start)), [this](std::size_t end) -> std::string_view {
            if (end <= contents_->size()) {
                if (end > headerLimit) {
                    throw overLimit("a header over the limit of " + formatBytes(headerLimit));
                }
                starts_.push_front(
                    contents_->read(0, std::min<std::uintmax_t>(4 * end, headerLimit)));
            }
            return starts_.front();
        });
}

/// Leaves the parser at the start of the data set.
Encoding DicomFile::readSyntax(Parser& parser) {
    const std::string declared(meta_[DCM_TransferSyntaxUID].text());
    if (declared.empty()) {
        syntax_ = parser.peek(2) == "\0\x08"sv ? EXS_BigEndianExplicit : EXS_LittleEndianExplicit;
    } else {
        syntax_ = DcmXfer(declared.c_str());
    }
    if (syntax_.getStreamCompression() != ESC_none) {
        contents_ = contentsInMemory(inflatedFrom(*contents_, parser.position()));
        parser = parserFrom(contents_->read(0, startSize));
    }
    // Meta headers are often wrong about implicit VR, and the first element is not.
    const std::string_view first = parser.peek(6);
    return {first.size() == 6 && !isVr(first.substr(4)), syntax_.isBigEndian()};
}

} // namespace cebag::dicom
