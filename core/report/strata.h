#pragma once

#include "core/report/report.h"

namespace cebag {

/// The parts of the report's compared trials, without their figures. A way of parting them that
/// gives only one part is left out.
std::vector<Stratum> strataOf(const Report& report);

} // namespace cebag
