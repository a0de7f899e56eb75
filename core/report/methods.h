#pragma once

#include "core/report/report.h"

#include <string>

namespace cebag {

/// A paragraph for a paper, which says only what is true of this run. `version` is the program's.
std::string methodsOf(const Report& report, const std::string& version);

} // namespace cebag
