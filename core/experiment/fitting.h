#pragma once

#include "core/extension/registry.h"
#include "core/risk/folds.h"
#include "core/runs/run_file.h"

namespace cebag {

/// The run's detectors that read traces, in its order.
std::vector<DetectorInfo> tokenDetectorsIn(const RunHeader& header, const Registry& registry);

/// Stores the detector's out-of-fold scores and marks, or why it has none, unless they are up to
/// date.
void refit(RunFile& file, const DetectorInfo& detector, const Registry& registry,
           const FoldOptions& options);

} // namespace cebag
