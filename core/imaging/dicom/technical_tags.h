#pragma once

#include "core/imaging/dicom/item.h"

namespace cebag::dicom {

/// Whether an element is known to say nothing of who, when or where. `standardVr` is the
/// dictionary's. What is not on a list here, or holds something other than it should, is not.
bool isTechnical(const Element& element, std::string_view standardVr);

} // namespace cebag::dicom
