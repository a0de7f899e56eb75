#pragma once

#include "core/domain/image_source.h"

#include <string>
#include <vector>

namespace cebag {

/// An element of a DICOM file, or an item of a sequence, as people read it.
struct Tag {
    std::string number; ///< "(0010,0010)"; empty for an item.
    std::string name;   ///< "Patient Name", "Item 1".
    std::string vr;
    std::string value; ///< UTF-8. A long or binary one is summarised.
    /// False only if it is known to say nothing of who, when or where.
    bool identifying = true;
    std::vector<Tag> children;
};

/// Empty if the file is not DICOM. Throws an Error if it cannot be read.
std::vector<Tag> readTags(const ImageSource& source);

} // namespace cebag
