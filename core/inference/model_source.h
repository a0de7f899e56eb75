#pragma once

#include "core/extension/registry.h"
#include "core/hub/hub.h"

#include <filesystem>
#include <functional>
#include <string>

namespace cebag {

/// A model that is on this machine.
struct ModelSource {
    /// The hub id, or the folder's own name without its path: it appears in exports.
    std::string name;
    std::filesystem::path folder;
};

/// A folder, or a hub id that is in the cache. It never uses the network, because a mistyped
/// folder looks like a hub id and may hold a patient's name.
ModelSource locateModel(const std::string& folderOrId, const hub::Settings& settings);

/// Downloads or updates a hub model. One that no family takes, and that is no NLI model, is
/// refused before its weights.
ModelSource fetchModel(const std::string& id, const hub::Settings& settings,
                       const Registry& registry,
                       const std::function<void(const hub::Progress&)>& onProgress,
                       std::stop_token stop);

/// Whether the text is a hub id that cannot be meant as a path. Only then does fetchModel() ask.
bool couldBeOnHub(const std::string& text);

/// Whether locateModel() would find it.
bool isOnThisMachine(const std::string& folderOrId, const hub::Settings& settings);

struct UsableModel {
    std::string id;
    const ModelFamily* family = nullptr;
};

/// The cached models that can answer about an image. The cache may hold others too.
std::vector<UsableModel> usableCachedModels(const Registry& registry,
                                            const hub::Settings& settings);

/// The name with its family's caveat, which is how a model is named everywhere.
std::string labelOf(const std::string& name, const ModelFamily& family);

} // namespace cebag
