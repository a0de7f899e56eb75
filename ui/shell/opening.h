#pragma once

#include "core/extension/registry.h"

#include <filesystem>
#include <vector>

namespace cebag::ui {

/// What came of the paths that the user opened or dropped together.
struct Opened {
    std::vector<Dataset> datasets;
    std::vector<std::shared_ptr<const ImageSource>> images;
    std::vector<Error> problems; ///< None of them stops the other paths.
};

/// Reads files, so not for the UI thread. Images are only listed; they are decoded when shown.
Opened openPaths(const std::vector<std::filesystem::path>& paths, const Registry& registry);

} // namespace cebag::ui
