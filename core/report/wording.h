#pragma once

#include "core/report/report.h"

#include <span>
#include <string>

/// The words and numbers that tables, plots and the methods share.
namespace cebag {

/// "1 case", "1,061 cases".
std::string counted(std::size_t count, const std::string& noun);

/// "a", "a and b", "a, b and c"; with semicolons if an item has a comma.
std::string listed(std::span<const std::string> items);

/// With a true minus sign, and with `plus` a sign either way, unless it rounds to 0.
std::string decimal(double value, int decimals = 3, bool plus = false);

/// "0.679 [0.612, 0.741]", or a dash for none.
std::string describe(const std::optional<Estimate>& estimate, bool difference = false);

/// The run's title with its model's caveat, and which part of the run it is if it is a shard.
std::string fullTitleOf(const RunHeader& header);

/// The setting, the number of cases and the labeller, in sentences.
std::string captionOf(const Report& report);

/// What is resampled: "patient", "image" or "case".
std::string unitOf(const std::string& groupedBy);

} // namespace cebag
