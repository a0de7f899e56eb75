#include "core/inference/model_source.h"

#include "core/inference/catalogue.h"
#include "core/inference/nli.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace {

bool isFolder(const fs::path& path) {
    std::error_code unreadable;
    return fs::is_directory(path, unreadable);
}

void requireHubId(const std::string& text) {
    std::error_code unreadable;
    if (fs::is_regular_file(text, unreadable)) {
        throw Error(std::format("{} is a file, and a model is a folder.", text),
                    "Give the folder that holds config.json, tokenizer.json and the weights.");
    }
    if (!couldBeOnHub(text)) {
        throw Error(std::format("There is no model folder '{}'.", text),
                    "Check the path, or give a hub id of the form owner/name.");
    }
}

/// A known id that differs from the text only in letter case or by its owner.
std::string likelyMeant(const std::string& text, const hub::Settings& settings) {
    std::vector<std::string> known = hub::cachedModels(settings);
    for (const CatalogueEntry& entry : catalogue()) {
        known.push_back(entry.id);
    }
    const auto nameOf = [](const std::string& id) {
        return caseFolded(id.substr(id.find('/') + 1));
    };
    const auto found = std::ranges::find(known, nameOf(text), nameOf);
    return found == known.end() || *found == text ? "" : *found;
}

} // namespace

bool couldBeOnHub(const std::string& text) {
    // An id with no owner is far more often a folder's name, and no model that we run has one.
    const fs::path owner = fs::path(text).parent_path();
    return hub::isModelId(text) && !owner.empty() && !isFolder(owner);
}

bool isOnThisMachine(const std::string& folderOrId, const hub::Settings& settings) {
    return isFolder(folderOrId) ||
           (hub::isModelId(folderOrId) && hub::findCached(settings, folderOrId));
}

ModelSource locateModel(const std::string& folderOrId, const hub::Settings& settings) {
    if (isFolder(folderOrId)) {
        const fs::path folder = fs::canonical(folderOrId);
        return {folder.filename().string(), folder};
    }
    if (const auto cached =
            hub::isModelId(folderOrId) ? hub::findCached(settings, folderOrId) : std::nullopt) {
        return {folderOrId, *cached};
    }
    const std::string meant = likelyMeant(folderOrId, settings);
    if (meant.empty()) {
        requireHubId(folderOrId);
    }
    throw Error(
        std::format("'{}' is neither a folder nor a fully downloaded model.", folderOrId),
        meant.empty()
            ? std::format("Check the name. If it is right, fetch the model with 'cebag pull "
                          "{}', with --download or in the model dialog.",
                          folderOrId)
            : std::format("Did you mean {}?", meant));
}

ModelSource fetchModel(const std::string& id, const hub::Settings& settings,
                       const Registry& registry,
                       const std::function<void(const hub::Progress&)>& onProgress,
                       std::stop_token stop) {
    if (isFolder(id)) {
        throw Error(
            std::format("'{}' is a folder on this machine, so there is nothing to fetch.", id),
            "Use it as the model.");
    }
    requireHubId(id);
    if (const CatalogueEntry* entry = findInCatalogue(id)) {
        // Known without asking, which spares the user getting a token first.
        registry.familyFor(entry->architecture, id);
    }
    const auto requireRunnable = [&](const fs::path& folder) {
        if (hasNliArchitecture(folder)) {
            describeNli(folder);
        } else {
            registry.familyOf(folder);
        }
    };
    return {id, hub::download(settings, id, {onProgress, requireRunnable}, std::move(stop))};
}

std::vector<UsableModel> usableCachedModels(const Registry& registry,
                                            const hub::Settings& settings) {
    std::vector<UsableModel> usable;
    for (const std::string& id : hub::cachedModels(settings)) {
        const auto family =
            attempt([&] { return &registry.familyOf(locateModel(id, settings).folder); });
        if (family.ok() && family.value()->sees()) {
            usable.push_back({id, family.value()});
        }
    }
    return usable;
}

std::string labelOf(const std::string& name, const ModelFamily& family) {
    if (family.caveat().empty()) {
        return name;
    }
    return name.find(family.name()) == std::string::npos
               ? std::format("{} (based on {}, {})", name, family.name(), family.caveat())
               : std::format("{} ({})", name, family.caveat());
}

} // namespace cebag
