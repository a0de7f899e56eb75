#pragma once

#include "core/report/report.h"

/// Where a report's scores and costs come from.
namespace cebag {

inline constexpr std::uint32_t foldCount = 5;

/// What each trial holds under that name.
std::vector<std::optional<double>> storedScores(const Run& run, const std::string& detector);

/// All of a detector's report but its figures. `report` must have its run and its labels.
DetectorReport scoredBy(const std::string& detector, const Report& report, const Registry& registry,
                        const std::stop_token& stop);

} // namespace cebag
