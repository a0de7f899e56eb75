#pragma once

#include "core/domain/run.h"

#include <string>

namespace cebag {

/// The bytes of a parquet file with a row for each case, holding all that its scores come from.
std::string evidenceParquet(const Run& run);

/// The key, in that file's metadata, of the run's header as JSON.
inline constexpr const char* evidenceMetadataKey = "cebag";

} // namespace cebag
