#pragma once

#include "core/report/report.h"

#include <span>

/// Private to this folder.
namespace cebag {

/// For each of the run's trials, the number of its group among those of the chosen trials, in order
/// of name. A trial with no group stands alone, and one that is not chosen gets 0.
std::vector<std::uint32_t> groupNumbers(const Run& run, std::span<const std::size_t> chosen);

/// Of trials that have a label and the detector's score, with their groups' numbers.
Ranking rankingOf(const Report& report, std::span<const std::optional<double>> scores,
                  std::span<const std::size_t> trials, std::span<const std::uint32_t> groups);

/// Of a trial that has a label.
bool isHallucinated(const Report& report, std::size_t trial);

} // namespace cebag
