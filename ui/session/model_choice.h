#pragma once

#include "core/engine/engine.h"

#include <string>

namespace cebag::ui {

/// Which model the user wants, and how.
struct ModelChoice {
    std::string folderOrId; ///< With any adapter, as locateModel() takes it.
    engine::Options options;
    bool download = false; ///< The user has agreed to use the network.
    std::string token;     ///< Replaces the environment's for this download. Never stored.
};

} // namespace cebag::ui
