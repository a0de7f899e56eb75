#pragma once

#include "core/imaging/dicom/item.h"

namespace cebag::dicom {

/// Finds what describes a frame, whether or not the object is an enhanced one.
class FunctionalGroups {
public:
    explicit FunctionalGroups(const Item& dataSet)
        : dataSet_(dataSet),
          shared_(dataSet[DCM_SharedFunctionalGroupsSequence].firstItem()),
          perFrame_(dataSet[DCM_PerFrameFunctionalGroupsSequence].items()) {}

    const Item& dataSet() const { return dataSet_; }

    /// The frame's own item of the sequence `group`, else the shared one, else the data set.
    Item find(int frame, const DcmTagKey& group) const {
        for (const Item& groups :
             {frame < std::ssize(perFrame_) ? perFrame_[frame] : Item(), shared_}) {
            if (Item item = groups[group].firstItem(); !item.elements().empty()) {
                return item;
            }
        }
        return dataSet_;
    }

private:
    Item dataSet_;
    Item shared_;
    std::vector<Item> perFrame_;
};

} // namespace cebag::dicom
