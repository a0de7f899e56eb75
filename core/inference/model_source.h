#pragma once

#include "core/engine/engine.h"
#include "core/extension/registry.h"
#include "core/hub/hub.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace cebag {

/// A model that is on this machine.
struct ModelSource {
    /// The hub id, or the folder's own name without its path: it appears in exports.
    std::string name;
    std::filesystem::path folder;
    std::filesystem::path adapter; ///< The folder of a PEFT adapter on top of it; empty for none.

    bool operator==(const ModelSource&) const = default;
};

/// "MODEL + ADAPTER", the one text that names both wherever a model is asked for.
std::string withAdapter(const std::string& model, const std::string& adapter);

struct ModelParts {
    std::string base;    ///< A folder or a hub id.
    std::string adapter; ///< A folder; empty for none.
};

/// Of "MODEL + ADAPTER", of a model alone, or of an adapter's folder, which names its own base.
ModelParts partsOf(const std::string& model);
inline std::string baseOf(const std::string& model) {
    return partsOf(model).base;
}

/// A folder or a hub id that is in the cache, with any adapter. It never uses the network, because
/// a mistyped folder looks like a hub id and may hold a patient's name.
ModelSource locateModel(const std::string& model, const hub::Settings& settings);

/// The text from which locateModel() finds it again.
std::string locationOf(const ModelSource& source);

/// Downloads or updates a hub model. One that no family takes, and that is no NLI or sentence
/// model, is refused before its weights, and so is one that would not fit with `toRunWith`.
ModelSource fetchModel(const std::string& model, const hub::Settings& settings,
                       const Registry& registry,
                       const std::function<void(const hub::Progress&)>& onProgress,
                       std::stop_token stop, const std::optional<engine::Options>& toRunWith = {});

/// Whether the text is a hub id that cannot be meant as a path. Only then does fetchModel() ask.
bool couldBeOnHub(const std::string& text);

/// Whether locateModel() would find it.
bool isOnThisMachine(const std::string& model, const hub::Settings& settings);

struct UsableModel {
    std::string id;
    const ModelFamily* family = nullptr;
};

/// The cached models that can answer, with those that read only text last. The cache may hold
/// others too.
std::vector<UsableModel> usableCachedModels(const Registry& registry,
                                            const hub::Settings& settings);

/// The name with its family's caveat, which is how a model is named everywhere.
std::string labelOf(const std::string& name, const ModelFamily& family);

} // namespace cebag
