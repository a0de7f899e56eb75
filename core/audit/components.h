#pragma once

#include "core/audit/evidence.h"
#include "core/domain/audit.h"

namespace cebag::audit {

/// The medical components of a claim, for ACHMI. Those of a supported claim stand. Of any other,
/// one that it asserts is hallucinated unless an exhibit asserts it too, on the same side, and one
/// that it denies is hallucinated if an exhibit asserts it.
std::vector<Component> componentsOf(const clinical::Reading& claim, ClaimVerdict verdict,
                                    std::span<const ExhibitPointer> exhibits);

} // namespace cebag::audit
