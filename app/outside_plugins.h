#pragma once

#include "core/extension/registry.h"

namespace cebag {

/// Those in CEBAG_PLUGINS, or else the user's own.
std::vector<std::filesystem::path> pluginFolders();

/// Adds what the libraries in those folders offer. One that cannot be loaded, or that would take a
/// name that is in use, adds nothing, and Registry::outside says why.
Registry withOutsidePlugins(Registry registry);

} // namespace cebag
