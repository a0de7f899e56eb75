#pragma once

#include "core/hub/hub.h"

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

/// Where a dataset is. What these return goes to Registry::findReader().
namespace cebag {

/// A file or folder, or the folder of a hub id that is in the cache. It never uses the network,
/// because a mistyped path looks like a hub id and may hold a patient's name.
std::filesystem::path locateDataset(const std::string& pathOrId, const hub::Settings& settings);

/// Whether locateDataset() would find it.
bool isDatasetOnThisMachine(const std::string& pathOrId, const hub::Settings& settings);

/// Downloads or updates what the readers need of a hub dataset. Text that could be meant as a path
/// is refused without a request.
std::filesystem::path fetchDataset(const std::string& id, const hub::Settings& settings,
                                   const std::function<void(const hub::Progress&)>& onProgress,
                                   std::stop_token stop);

} // namespace cebag
