#pragma once

#include "core/extension/detector.h"

#include <memory>
#include <vector>

namespace cebag::detectors {

using Detectors = std::vector<std::shared_ptr<const Detector>>;

/// cebag, sigma_only and e_only.
Detectors cebagAndItsTerms();
std::shared_ptr<const LearntDetector> tuned();
/// avg_prob, max_prob, avg_ent, max_ent and length.
Detectors tokenBaselines();
/// se, radflag and vase.
Detectors samplingBaselines();

} // namespace cebag::detectors
