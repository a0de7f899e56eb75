#include "core/imaging/formats.h"

#include "core/imaging/dicom/dicom_file.h"

namespace cebag {

Format formatOf(std::string_view start) {
    using namespace std::string_view_literals;
    // DICOM comes first, since its preamble may hold a TIFF header.
    if (dicom::isDicom(start)) {
        return Format::Dicom;
    }
    if (start.starts_with("\x89PNG")) {
        return Format::Png;
    }
    if (start.starts_with("\xFF\xD8\xFF")) {
        return Format::Jpeg;
    }
    for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (start.starts_with(magic)) {
            return Format::Tiff;
        }
    }
    return Format::Unknown;
}

std::string_view nameOf(Format format) {
    constexpr std::array names{"unknown", "DICOM", "PNG", "JPEG", "TIFF"};
    return names.at(static_cast<std::size_t>(format));
}

} // namespace cebag
