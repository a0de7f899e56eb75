#pragma once

#include "core/files/file.h"

namespace cebag::dicom {

/// If `file` is a DICOMDIR, visits the files that it lists, reports those that are missing, and
/// returns true. Only its list is used, since the files' own headers say more and are never stale.
bool forEachListedFile(const File& file, const std::function<void(const File&)>& onFile,
                       const OnUnreadable& onUnreadable, const std::stop_token& stop);

} // namespace cebag::dicom
