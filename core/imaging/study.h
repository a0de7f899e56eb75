#pragma once

#include "core/domain/image_source.h"

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <tuple>
#include <vector>

/// DICOM studies, for the screen and the terminal. Nearly all the text here can identify a patient.
namespace cebag {

struct Slice {
    Source image; ///< With its frame set. It is the same pointer in every update of an index.
    std::optional<double> position; ///< In millimetres along the series' slice normal.
};

struct Series {
    std::string patientName; ///< UTF-8, as DICOM spells it: "Doe^Jane".
    std::string patientId;
    std::string studyUid;
    std::string studyDate; ///< "2024-02-29", or empty.
    std::string studyDescription;
    std::string uid;
    std::optional<int> number;
    std::string description;
    std::string modality;
    std::vector<Slice> slices; ///< In anatomical order; never empty.
};

/// What tells patients apart, and studies.
inline auto patientOf(const Series& series) {
    return std::tie(series.patientName, series.patientId);
}
inline auto studyOf(const Series& series) {
    return std::tie(series.patientName, series.patientId, series.studyDate, series.studyUid);
}

struct SkippedFile {
    std::string path;
    std::string reason; ///< A sentence that does not repeat the path.
    Source picture;     ///< Set if it is a PNG, JPEG or TIFF, which can be opened on its own.
    /// If it is a structured report or an encapsulated PDF: its patient and study, with no slices.
    std::optional<Series> reportOn;
};

struct StudyIndex {
    std::vector<Series> series; ///< By patient, then study date, then series number.
    std::vector<SkippedFile> skipped;
    std::size_t filesRead = 0;
};

/// Lists the images in files, folder trees, DICOMDIRs and zips, from their headers. `onProgress`
/// gets all that is known so far, a few times a second, on the calling thread. A bad file is
/// skipped; only a sole root that is missing, or is a zip that is refused, throws an Error.
StudyIndex indexStudies(std::span<const std::filesystem::path> roots,
                        const std::function<void(const StudyIndex&)>& onProgress,
                        const std::stop_token& stop);

} // namespace cebag
