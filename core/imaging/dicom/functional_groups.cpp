#include "core/imaging/dicom/functional_groups.h"

namespace cebag::dicom {

FunctionalGroups::FunctionalGroups(const Item& dataSet)
    : dataSet_(dataSet),
      sharedGroups_(dataSet[DCM_SharedFunctionalGroupsSequence].firstItem()),
      perFrameGroups_(dataSet[DCM_PerFrameFunctionalGroupsSequence].items()) {}

Item FunctionalGroups::find(int frame, const DcmTagKey& group) const {
    if (frame < std::ssize(perFrameGroups_)) {
        if (Item own = perFrameGroups_[frame][group].firstItem(); !own.elements().empty()) {
            return own;
        }
    }
    const auto [shared, isNew] = shared_.try_emplace(group);
    if (isNew) {
        shared->second = sharedGroups_[group].firstItem();
    }
    return shared->second.elements().empty() ? dataSet_ : shared->second;
}

} // namespace cebag::dicom
