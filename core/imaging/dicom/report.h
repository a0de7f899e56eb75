#pragma once

#include "core/imaging/dicom/dicom_file.h"

namespace cebag::dicom {

/// Whether readDicomReport() takes it.
bool isReport(const DicomFile& file);

} // namespace cebag::dicom
