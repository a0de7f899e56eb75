#include "core/inference/model_source.h"

#include "core/inference/catalogue.h"
#include "core/inference/demands.h"
#include "core/inference/nli.h"
#include "core/json/config.h"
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

constexpr std::string_view plus = " + ";

bool isAdapter(const fs::path& folder) {
    std::error_code unreadable;
    return !folder.empty() && fs::exists(folder / "adapter_config.json", unreadable);
}

ModelSource joined(ModelSource base, const std::string& adapter) {
    if (adapter.empty()) {
        return base;
    }
    if (!isAdapter(adapter)) {
        throw Error(std::format("'{}' is not the folder of a PEFT adapter.", adapter),
                    "Give the folder that holds adapter_config.json and the adapter's weights.");
    }
    base.adapter = fs::canonical(adapter);
    base.name = withAdapter(base.name, base.adapter.filename().string());
    return base;
}

void requireHubId(const std::string& text) {
    std::error_code unreadable;
    if (fs::is_regular_file(text, unreadable)) {
        throw Error(std::format("{} is a file, and a model is a folder.", text),
                    "Give the folder that holds config.json, the tokenizer and the weights.");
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

ModelSource locateBase(const std::string& folderOrId, const hub::Settings& settings) {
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

} // namespace

std::string withAdapter(const std::string& model, const std::string& adapter) {
    return adapter.empty() ? model : model + std::string(plus) + adapter;
}

ModelParts partsOf(const std::string& model) {
    if (isAdapter(model)) {
        const Result<std::string> base = attempt([&] {
            return Config::read(fs::path(model) / "adapter_config.json")
                .text("base_model_name_or_path", "");
        });
        return {base.ok() ? base.value() : "", model};
    }
    // Either part may hold the sign too.
    std::size_t at = isFolder(model) ? std::string::npos : model.find(plus);
    while (at != std::string::npos && !isFolder(model.substr(at + plus.size())) &&
           model.find(plus, at + 1) != std::string::npos) {
        at = model.find(plus, at + 1);
    }
    return at == std::string::npos
               ? ModelParts{model}
               : ModelParts{model.substr(0, at), model.substr(at + plus.size())};
}

bool couldBeOnHub(const std::string& text) {
    // An id with no owner is far more often a folder's name, and no model that we run has one.
    const fs::path owner = fs::path(text).parent_path();
    return hub::isModelId(text) && !owner.empty() && !isFolder(owner);
}

bool isOnThisMachine(const std::string& model, const hub::Settings& settings) {
    const std::string base = baseOf(model);
    return isFolder(base) || (hub::isModelId(base) && hub::findCached(settings, base));
}

ModelSource locateModel(const std::string& model, const hub::Settings& settings) {
    const ModelParts parts = partsOf(model);
    if (isAdapter(model) && attempt([&] { return engine::weightFilesOf(model); }).ok()) {
        throw Error(std::format("{} holds both a model and an adapter, which may or may not be "
                                "merged into it already.",
                                model),
                    "If it is not, give the folder as the adapter too. If it is, move the "
                    "adapter's files out.");
    }
    if (isAdapter(model) && !isOnThisMachine(model, settings)) {
        throw Error(
            std::format("{} is an adapter for the model '{}', which is not on this machine.", model,
                        parts.base),
            "Fetch that model, or give both: with --model and --adapter, or in the model "
            "dialog.");
    }
    return joined(locateBase(parts.base, settings), parts.adapter);
}

std::string locationOf(const ModelSource& source) {
    // A hub id has an owner, and a folder's name never.
    const std::size_t owner = source.name.find('/');
    return withAdapter(owner == std::string::npos ? source.folder.string()
                                                  : source.name.substr(0, source.name.find(plus)),
                       source.adapter.string());
}

ModelSource fetchModel(const std::string& model, const hub::Settings& settings,
                       const Registry& registry,
                       const std::function<void(const hub::Progress&)>& onProgress,
                       std::stop_token stop, const std::optional<engine::Options>& toRunWith) {
    const ModelParts parts = partsOf(model);
    const std::string& id = parts.base;
    joined({}, parts.adapter);
    if (isFolder(id)) {
        throw Error(
            std::format("'{}' is a folder on this machine, so there is nothing to fetch.", id),
            "Use it as the model.");
    }
    requireHubId(id);
    const CatalogueEntry* entry = findInCatalogue(id);
    if (entry && toRunWith) {
        // Known without asking, which spares the user getting a token first.
        const engine::Options options = resolvedFor(*entry, *toRunWith);
        requireRoom(demandOf(*entry, options), options);
    }
    const auto requireRunnable = [&](const fs::path& folder) {
        const engine::Options options =
            resolvedFor({id, folder}, registry, toRunWith.value_or(engine::Options()));
        const Demand demand = demandOf({id, folder}, registry, options);
        if (toRunWith) {
            requireRoom(demand, options);
        }
    };
    return joined({id, hub::download(settings, id, {onProgress, requireRunnable}, std::move(stop))},
                  parts.adapter);
}

std::vector<UsableModel> usableCachedModels(const Registry& registry,
                                            const hub::Settings& settings) {
    std::vector<UsableModel> usable;
    for (const std::string& id : hub::cachedModels(settings)) {
        const auto family =
            attempt([&] { return &registry.familyOf(locateModel(id, settings).folder); });
        if (family.ok()) {
            usable.push_back({id, family.value()});
        }
    }
    std::ranges::stable_partition(usable, &ModelFamily::sees, &UsableModel::family);
    return usable;
}

std::string labelOf(const std::string& name, const ModelFamily& family) {
    if (family.caveat().empty()) {
        return family.sees() ? name : name + " (text only)";
    }
    return name.find(family.name()) == std::string::npos
               ? std::format("{} (based on {}, {})", name, family.name(), family.caveat())
               : std::format("{} ({})", name, family.caveat());
}

} // namespace cebag
