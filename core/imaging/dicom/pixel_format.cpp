#include "core/imaging/dicom/pixel_format.h"

#include "core/imaging/dicom/flaw.h"
#include "core/imaging/dicom/toolkit.h"
#include "core/imaging/raster.h"

#include <dcmtk/dcmdata/dcuid.h>

namespace cebag::dicom {

namespace {

Flaw withoutPixels(const DicomFile& file) {
    const std::string sopClass = file.sopClass();
    if (sopClass == UID_MediaStorageDirectoryStorage) {
        return {"is a DICOMDIR, which lists other files and holds no image.",
                "Open it as a study."};
    }
    if (file.syntax().usesReferencedPixelData()) {
        return unsupported("its pixels on a server");
    }
    if (dcmIsImageStorageSOPClassUID(sopClass.c_str())) {
        return damaged("it ends before its pixels");
    }
    const std::string kind = nameOfUid(sopClass);
    return {std::format("is a DICOM file that holds no image{}.",
                        kind.empty() ? ""
                                     : std::format(" ({})", kind.substr(0, kind.find(" Storage")))),
            "Choose a file that holds one."};
}

Codec codecOf(const DcmXfer& syntax, bool encapsulated) {
    if (!syntax.isValid()) {
        throw unsupported("an unknown transfer syntax");
    }
    const std::string_view name = syntax.getXferName();
    if (name.find("MPEG") != std::string_view::npos ||
        name.find("HEVC") != std::string_view::npos) {
        throw unsupported(std::format("video ({})", name));
    }
    if (!encapsulated) {
        return Codec::Native; // Some programs decompress and leave the syntax as it was.
    }
    switch (syntax.getXfer()) {
    case EXS_EncapsulatedUncompressedLittleEndianExplicit:
        return Codec::Fragments;
    case EXS_DeflatedImageFrameCompression:
        return Codec::Deflate;
    case EXS_RLELossless:
        return Codec::Rle;
    case EXS_JPEGProcess1:
    case EXS_JPEGProcess2_4:
    case EXS_JPEGProcess6_8:
    case EXS_JPEGProcess10_12:
    case EXS_JPEGProcess14:
    case EXS_JPEGProcess14SV1:
    case EXS_JPEGLSLossless:
    case EXS_JPEGLSLossy:
        return Codec::Jpeg;
    case EXS_JPEG2000LosslessOnly:
    case EXS_JPEG2000:
    case EXS_JPEG2000MulticomponentLosslessOnly:
    case EXS_JPEG2000Multicomponent:
    case EXS_HighThroughputJPEG2000LosslessOnly:
    case EXS_HighThroughputJPEG2000withRPCLOptionsLosslessOnly:
    case EXS_HighThroughputJPEG2000:
        return Codec::Jpeg2000;
    default:
        throw syntax.usesNativeFormat()
            ? damaged("its pixels are not stored as its transfer syntax says")
            : unsupported(std::format("{} compression", name));
    }
}

Colours coloursOf(std::string_view interpretation, int samples) {
    if (samples == 1) {
        return interpretation == "PALETTE COLOR" ? Colours::Palette : Colours::Grey;
    }
    if (samples != 3) {
        throw unsupported(std::format("{} samples for each pixel", samples));
    }
    if (interpretation.starts_with("YBR_FULL")) {
        return Colours::YbrFull;
    }
    if (interpretation.starts_with("YBR_PARTIAL")) {
        return Colours::YbrPartial;
    }
    // The last two name transforms within JPEG 2000, which its decoder undoes.
    if (interpretation == "RGB" || interpretation == "YBR_RCT" || interpretation == "YBR_ICT") {
        return Colours::Rgb;
    }
    throw unsupported("a colour space other than RGB and YBR");
}

int frameCountOf(const Item& dataSet) {
    const double frames = dataSet[DCM_NumberOfFrames].number().value_or(1);
    if (frames > frameLimit) {
        throw overLimit(std::format("more frames than the limit of {}", frameLimit));
    }
    return static_cast<int>(std::max(frames, 1.0)); // Some single images say 0.
}

void checkSizes(const PixelFormat& format) {
    if (format.rows == 0 || format.columns == 0) {
        throw damaged("it gives no size for its image");
    }
    if (std::int64_t{format.rows} * format.columns > pixelLimit) {
        throw overLimit(std::format("{} x {} pixels, over the limit of {} million", format.columns,
                                    format.rows, pixelLimit / 1'000'000));
    }
    const int bits = format.bitsAllocated;
    const bool usual = format.isFloat ? format.colours == Colours::Grey
                                      : bits == 8 || bits == 16 || bits == 32 ||
                                            (bits == 1 && format.samples == 1);
    if (!usual) {
        throw unsupported(std::format("{}-bit samples", bits));
    }
}

} // namespace

std::uint64_t PixelFormat::frameBits() const {
    return static_cast<std::uint64_t>(rows) * columns * (halfChroma ? 2 : samples) * bitsAllocated;
}

PixelFormat pixelFormatOf(const DicomFile& file) {
    const std::optional<DicomFile::Pixels>& pixels = file.pixels();
    if (!pixels) {
        throw withoutPixels(file);
    }
    const Item& dataSet = file.dataSet();
    const auto field = [&](const DcmTagKey& key, std::uint16_t absent = 0) -> int {
        return dataSet[key].value<std::uint16_t>().value_or(absent);
    };
    const std::string_view interpretation = dataSet[DCM_PhotometricInterpretation].text();
    PixelFormat format{.rows = field(DCM_Rows),
                       .columns = field(DCM_Columns),
                       .frames = frameCountOf(dataSet),
                       .samples = field(DCM_SamplesPerPixel, 1),
                       .bitsAllocated = field(DCM_BitsAllocated),
                       .isSigned = field(DCM_PixelRepresentation) == 1,
                       .isFloat = pixels->key != DCM_PixelData.hash(),
                       .codec = codecOf(file.syntax(), !pixels->length)};
    format.colours = coloursOf(interpretation, format.samples);
    format.planar = format.samples > 1 && field(DCM_PlanarConfiguration) == 1;
    if (format.isFloat) {
        format.bitsAllocated = pixels->key == DCM_FloatPixelData.hash() ? 32 : 64;
    }
    checkSizes(format);
    const int stored = field(DCM_BitsStored);
    format.bitsStored = stored > 0 && stored < format.bitsAllocated ? stored : format.bitsAllocated;
    format.lowBit = std::clamp(field(DCM_HighBit) + 1, format.bitsStored, format.bitsAllocated) -
                    format.bitsStored;

    if (pixels->length) {
        const std::uint64_t bits =
            8 * std::min<std::uint64_t>(*pixels->length, file.contents().size() - pixels->offset);
        // Decompressed JPEG often keeps this name, although its chroma is whole again.
        format.halfChroma = format.samples == 3 && interpretation.ends_with("_422") &&
                            format.columns % 2 == 0 &&
                            std::uint64_t{*pixels->length} * 8 < format.frameBits() * format.frames;
        if (bits < format.frameBits() * format.frames) {
            throw damaged("it has fewer pixels than its header says");
        }
    }
    return format;
}

} // namespace cebag::dicom
