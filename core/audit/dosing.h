#pragma once

#include "core/audit/conflicts.h"

/// Doses, whose meaning hangs on a few small words.
namespace cebag::audit {

bool givesDose(std::string_view text);

/// With each frequency as an interval: "BID", "twice a day" and "q12h" are "every 12 hours".
std::string withIntervals(std::string text);

/// Adds what the terms alone do not show: a dose that is per kilogram in only one of them, or is a
/// change and not an amount, or a total that is to be divided.
void compareDoses(Comparison& found, std::string_view claim, std::string_view passage);

} // namespace cebag::audit
