#pragma once

#include "core/imaging/dicom/item.h"

#include <map>

namespace cebag::dicom {

/// Finds what describes a frame, whether or not the object is an enhanced one. For one thread.
class FunctionalGroups {
public:
    explicit FunctionalGroups(const Item& dataSet);

    const Item& dataSet() const { return dataSet_; }

    /// The frame's own item of the sequence `group`, else the shared one, else the data set.
    Item find(int frame, const DcmTagKey& group) const;

private:
    Item dataSet_;
    Item sharedGroups_;
    std::vector<Item> perFrameGroups_;
    mutable std::map<DcmTagKey, Item> shared_; ///< Parsed once, not once for each frame.
};

} // namespace cebag::dicom
