#pragma once

#include "core/files/file.h"

namespace cebag {

struct DicomReport {
    bool isPdf = false;
    /// The PDF's bytes, or a structured report's findings as UTF-8 text, without the names, dates
    /// and UIDs that it has as items of their own.
    std::string content;
};

/// Empty if the file is not DICOM. Throws an Error that names it if it is, but holds neither a
/// structured report nor an encapsulated PDF.
std::optional<DicomReport> readDicomReport(const File& file);

} // namespace cebag
