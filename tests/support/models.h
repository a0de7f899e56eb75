#pragma once

#include "core/inference/model_source.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>

namespace cebag::test {

/// The small model, at a quarter of its resolution: see oracle/coarse_references.py.
ModelSource smallModelSource();

/// Fills `folder` with links to the small model's files, so that a test can spoil one of them.
void linkSmallModel(const std::filesystem::path& folder);

/// The same, with an edited config.json.
void linkSmallModel(const std::filesystem::path& folder,
                    const std::function<void(nlohmann::json&)>& editConfig);

/// The same, with only the first megabyte of the weights.
void linkTruncatedModel(const std::filesystem::path& folder);

} // namespace cebag::test
