#include "core/imaging/dicom/codecs.h"
#include "core/imaging/dicom/toolkit.h"

#include <dcmtk/dcmdata/dccodec.h>
#include <dcmtk/dcmdata/dcitem.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>

namespace cebag::dicom {

namespace {

/// What a codestream says of itself before its first scan.
struct Start {
    E_TransferSyntax process = EXS_Unknown;
    int bits = 0;
    int rows = 0;
    int columns = 0;
    std::string components; ///< Their ids.
    bool jfif = false;
};

/// The syntax of the DCMTK codec for a frame marker. Headers often name another.
E_TransferSyntax processOf(unsigned char marker) {
    switch (marker) {
    case 0xC0:
    case 0xC1:
        return EXS_JPEGProcess2_4;
    case 0xC2:
        return EXS_JPEGProcess10_12;
    case 0xC3:
        return EXS_JPEGProcess14;
    case 0xF7:
        return EXS_JPEGLSLossy;
    default:
        return EXS_Unknown;
    }
}

Start startOf(std::string_view rest) {
    constexpr unsigned char imageStart = 0xD8;
    constexpr unsigned char scanStart = 0xDA;
    Start start;
    while (rest.size() >= 4) {
        const auto marker = static_cast<unsigned char>(rest[1]);
        if (rest[0] != '\xFF' || marker == 0xFF || marker == 0 || marker == imageStart) {
            rest.remove_prefix(1);
            continue;
        }
        if (marker == scanStart) {
            return start;
        }
        const std::string_view segment =
            rest.substr(2, numberIn<std::uint16_t>(rest.substr(2), true));
        rest.remove_prefix(2 + segment.size());
        start.jfif |= marker == 0xE0 && segment.find("JFIF") == 2;
        if (processOf(marker) == EXS_Unknown) {
            continue;
        }
        if (start.process != EXS_Unknown || segment.size() < 8 ||
            segment.size() != 8 + std::size_t{3} * numberIn<std::uint8_t>(segment.substr(7))) {
            break;
        }
        start.process = processOf(marker);
        start.bits = numberIn<std::uint8_t>(segment.substr(2));
        start.rows = numberIn<std::uint16_t>(segment.substr(3), true);
        start.columns = numberIn<std::uint16_t>(segment.substr(5), true);
        for (std::size_t i = 8; i < segment.size(); i += 3) {
            start.components += segment[i];
        }
    }
    throw undecodable();
}

Colours coloursInStream(const Start& start, Colours declared) {
    if (start.components == "RGB" || start.components == "rgb") {
        return Colours::Rgb;
    }
    const bool lossy = start.process == EXS_JPEGProcess2_4 || start.process == EXS_JPEGProcess10_12;
    return lossy && start.jfif && declared == Colours::Rgb ? Colours::YbrFull : declared;
}

/// The decoders warn of lost data and go on with grey. Their other warnings lose none.
bool tellsOfLoss(const std::string& warning) {
    const auto says = [&](const char* words) { return warning.find(words) != std::string::npos; };
    return (says("Corrupt") && !says("extraneous")) || says("Premature") || says("incomplete") ||
           says("Inconsistent");
}

/// A header that agrees with the codestream.
DcmItem headerFor(const Start& start, const cv::Mat& samples) {
    DcmItem header;
    const auto put = [&](const DcmTagKey& key, auto value) {
        header.putAndInsertUint16(key, static_cast<Uint16>(value));
    };
    put(DCM_Rows, samples.rows);
    put(DCM_Columns, samples.cols);
    put(DCM_SamplesPerPixel, samples.channels());
    put(DCM_BitsAllocated, samples.elemSize1() * 8);
    put(DCM_BitsStored, start.bits);
    put(DCM_HighBit, start.bits - 1);
    put(DCM_PixelRepresentation, 0);
    put(DCM_PlanarConfiguration, 0);
    header.putAndInsertString(DCM_PhotometricInterpretation,
                              samples.channels() == 1 ? "MONOCHROME2" : "RGB");
    return header;
}

} // namespace

Frame decodeJpeg(std::string_view bytes, const PixelFormat& format) {
    prepareToolkit();
    const Start start = startOf(bytes);
    if (start.process == EXS_Unknown) {
        throw unsupported("arithmetic or hierarchical JPEG compression");
    }
    checkCodestream(format, start.columns, start.rows, static_cast<int>(start.components.size()),
                    start.bits);

    // DCMTK wants a buffer of even size, which the spare row makes room for.
    const cv::Mat buffer(format.rows + 1, format.columns,
                         CV_MAKETYPE(start.bits > 8 ? CV_16U : CV_8U, format.samples));
    const cv::Mat samples = buffer.rowRange(0, format.rows);
    const auto size = static_cast<Uint32>(samples.total() * samples.elemSize());
    DcmItem header = headerFor(start, samples);
    DcmPixelSequence fragments(DCM_PixelSequenceTag);
    fragments.insert(new DcmPixelItem(DCM_PixelItemTag)); // An empty table of offsets.
    auto* fragment = new DcmPixelItem(DCM_PixelItemTag);
    fragments.insert(fragment);
    fragment->putUint8Array(reinterpret_cast<const Uint8*>(std::to_address(bytes.begin())),
                            bytes.size());

    takeToolkitWarnings();
    Uint32 firstFragment = 1;
    OFString colourModel;
    if (DcmCodecList::decodeFrame(start.process, nullptr, &fragments, &header, 0, firstFragment,
                                  samples.data, size + size % 2, colourModel)
            .bad() ||
        std::ranges::any_of(takeToolkitWarnings(), tellsOfLoss)) {
        throw undecodable();
    }
    return {samples, coloursInStream(start, format.colours),
            std::min(start.bits, format.bitsStored)};
}

} // namespace cebag::dicom
