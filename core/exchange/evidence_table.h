#pragma once

#include "core/domain/run.h"

#include <string>

namespace cebag {

/// The bytes of a parquet file with a row for each case, holding all that its scores come from.
std::string evidenceParquet(const Run& run);

} // namespace cebag
