#pragma once

#include "core/report/report.h"
#include "core/risk/folds.h"

/// Where a report's scores and costs come from.
namespace cebag {

/// All of a detector's report but its figures. `report` must have its run and its labels.
DetectorReport scoredBy(const std::string& detector, const Report& report, const Registry& registry,
                        const FoldOptions& folds);

} // namespace cebag
