#pragma once

#include "core/report/report.h"
#include "core/risk/folds.h"

#include <span>

/// Private to this folder.
namespace cebag {

/// Of trials that have a label and the detector's score, with their groups' numbers.
Ranking rankingOf(const Report& report, std::span<const std::optional<double>> scores,
                  std::span<const std::size_t> trials, std::span<const std::uint32_t> groups);

/// Of a trial that has a label.
bool isHallucinated(const Report& report, std::size_t trial);

} // namespace cebag
