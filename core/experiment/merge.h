#pragma once

#include "core/extension/registry.h"

#include <filesystem>
#include <vector>

namespace cebag {

/// Joins all the shards of one run, each finished and given once. If `out` is that run already, it
/// keeps its reviews and whatever else has been added to it.
void mergeRuns(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& out,
               const Registry& registry);

} // namespace cebag
