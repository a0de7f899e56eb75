#include "core/imaging/raster.h"

#include "core/domain/bytes.h"
#include "core/imaging/decoders.h"
#include "core/imaging/dicom/display.h"
#include "core/imaging/formats.h"
#include "core/imaging/matrix.h"

#include <dcmtk/dcmdata/dcuid.h>
#include <openjpeg.h>

#include <bit>
#include <format>

namespace cebag {

namespace {

DecodedImage decodePicture(const std::string& name, Format format, Contents& contents) {
    if (format == Format::Unknown) {
        throw Error(
            std::format("{} is {}.", name,
                        contents.size() == 0 ? "empty" : "not a DICOM, PNG, JPEG or TIFF image"),
            "Choose a DICOM, PNG, JPEG or TIFF image.");
    }
    checkFileSize(name, contents.size(), imageFileLimit);
    const std::string bytes = contents.read(0, contents.size());
    const EncodedImage file{name, nameOf(format), bytes};
    if (format == Format::Png) {
        return decodePng(file);
    }
    return format == Format::Jpeg ? decodeJpeg(file) : decodeTiff(file);
}

/// Opens the source, and hands it to the one of the two that its content calls for.
template <typename OnDicom, typename OnPicture>
auto withOpened(const ImageSource& source, const OnDicom& onDicom, const OnPicture& onPicture) {
    std::unique_ptr<Contents> contents = contentsOf(source);
    std::string start = contents->read(0, dicom::startSize);
    if (const Format format = formatOf(start); format != Format::Dicom) {
        return onPicture(decodePicture(source.name, format, *contents));
    }
    return dicom::naming(source.name, [&] {
        const dicom::DicomFile file(std::move(contents), std::move(start));
        return onDicom(file, dicom::Frames(file));
    });
}

void checkFrame(const ImageSource& source, int frames) {
    if (source.frame < 0 || source.frame >= frames) {
        throw Error(std::format("{} has {} frame{}, so there is no frame {}.", source.name, frames,
                                frames == 1 ? "" : "s", std::int64_t{source.frame} + 1),
                    frames == 1 ? "Leave the frame out."
                                : std::format("Choose one from 1 to {}.", frames));
    }
}

/// One channel if all three are equal, as in most radiographs saved as JPEG.
cv::Mat inFewestChannels(const cv::Mat& pixels) {
    if (pixels.channels() == 1) {
        return pixels;
    }
    std::vector<cv::Mat> planes;
    cv::split(pixels, planes);
    const bool grey =
        !cv::hasNonZero(planes[0] != planes[1]) && !cv::hasNonZero(planes[0] != planes[2]);
    return grey ? planes[0] : pixels;
}

/// EXIF's orientations 1 to 4 are as stored, mirrored, half a turn and upside down; 5 to 8 are the
/// same after transposing.
cv::Mat upright(cv::Mat pixels, int orientation) {
    if (orientation < 1 || orientation > 8) {
        return pixels;
    }
    if (orientation > 4) {
        cv::Mat transposed;
        cv::transpose(pixels, transposed);
        pixels = transposed;
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3) {
        cv::flip(pixels, pixels, 1);
    }
    if (orientation == 3 || orientation == 4) {
        cv::flip(pixels, pixels, 0);
    }
    return pixels;
}

Window windowOf(const cv::Mat& pixels) {
    double low = 0;
    double high = 0;
    cv::minMaxLoc(pixels.reshape(1), &low, &high);
    if (pixels.channels() == 3 && pixels.depth() == CV_16U) {
        // Stretching would change the colours, so take the whole of the bits that are in use.
        return Window::between(0, std::bit_ceil(static_cast<unsigned>(high) + 1) - 1.0);
    }
    return Window::between(low, high);
}

Image imageOfPicture(const std::string& name, const DecodedImage& decoded) {
    Image image = imageOf(upright(inFewestChannels(decoded.pixels), decoded.orientation));
    image.morePages = decoded.morePages;
    const cv::Mat pixels = matrixOver(image);
    if (pixels.depth() == CV_32F && !cv::checkRange(pixels)) {
        throw Error(std::format("{} has pixels that are not finite numbers.", name),
                    "Replace them with a value, and save it again.");
    }
    if (pixels.depth() != CV_8U) {
        image.window = windowOf(pixels);
    }
    return image;
}

} // namespace

Image readImage(const ImageSource& source) {
    Image image = withOpened(
        source,
        [&](const dicom::DicomFile& file, const dicom::Frames& frames) {
            checkFrame(source, frames.format().frames);
            return dicom::imageOfFrame(file, frames, source.frame);
        },
        [&](const DecodedImage& decoded) {
            checkFrame(source, 1);
            return imageOfPicture(source.name, decoded);
        });
    if (source.window) {
        image.window = windowFor(image, *source.window);
        image.windowChosen = true;
    }
    return image;
}

void readStoredValues(const ImageSource& source,
                      const std::function<void(std::string_view)>& onFrame) {
    const auto pass = [&](const cv::Mat& values) {
        const cv::Mat packed = values.isContinuous() ? values : values.clone();
        onFrame({packed.ptr<char>(), packed.total() * packed.elemSize()});
    };
    withOpened(
        source,
        [&](const dicom::DicomFile& /*file*/, const dicom::Frames& frames) {
            for (int frame = 0; frame < frames.format().frames; ++frame) {
                pass(frames.read(frame).values);
            }
        },
        [&](const DecodedImage& decoded) { pass(decoded.pixels); });
}

std::string imagingLibraries() {
    return std::format("OpenCV {}, DCMTK {}, OpenJPEG {}", cv::getVersionString(),
                       OFFIS_DCMTK_VERSION_STRING, opj_version());
}

} // namespace cebag
