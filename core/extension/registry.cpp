#include "core/extension/registry.h"

#include "core/extension/learnt_detector.h"
#include "core/extension/token_detector.h"
#include "core/json/config.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>

namespace cebag {

namespace {

template <typename Plugin>
std::string namesOf(const std::vector<std::shared_ptr<const Plugin>>& plugins) {
    std::string names;
    for (const auto& plugin : plugins) {
        names += (names.empty() ? "" : ", ") + plugin->name();
    }
    return names;
}

} // namespace

const ModelFamily* Registry::findFamily(const std::string& architecture) const {
    const auto found = std::ranges::find_if(families, [&](const auto& family) {
        return std::ranges::count(family->architectures(), architecture) > 0;
    });
    return found == families.end() ? nullptr : found->get();
}

const ModelFamily& Registry::familyFor(const std::string& architecture,
                                       const std::string& model) const {
    if (const ModelFamily* family = findFamily(architecture)) {
        return *family;
    }
    throw Error(std::format("The architecture of {} is {}, which this version cannot run.", model,
                            architecture),
                std::format("Choose a model of one of these families: {}.", familyNames()));
}

const ModelFamily& Registry::familyOf(const std::filesystem::path& folder) const {
    const std::filesystem::path file = folder / "config.json";
    if (!std::filesystem::exists(file)) {
        throw Error(std::format("{} has no config.json, so it is not a model.", folder.string()),
                    "Choose the folder that holds config.json, the tokenizer and the weights.");
    }
    const std::vector<std::string> architectures = Config::read(file).texts("architectures");
    return familyFor(architectures.empty() ? "unstated" : architectures.front(), folder.string());
}

const DatasetReader* Registry::findReader(const std::filesystem::path& path) const {
    const auto found = std::ranges::find_if(
        datasets, [&](const auto& reader) { return reader->recognises(path); });
    return found == datasets.end() ? nullptr : found->get();
}

Dataset Registry::readDataset(const std::filesystem::path& path,
                              const DatasetOptions& options) const {
    const DatasetReader* reader = options.columns.empty() ? findReader(path) : nullptr;
    return (reader ? *reader : *datasets.at(datasets.size() - 1)).read(path, options);
}

bool Registry::knowsDataset(const std::string& hubId) const {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return !hubId.empty() && std::ranges::any_of(datasets, [&](const auto& reader) {
        return std::ranges::equal(reader->hubId(), hubId, {}, lower, lower);
    });
}

std::vector<DetectorInfo> Registry::detectorInfos() const {
    std::vector<DetectorInfo> infos;
    infos.reserve(detectors.size() + learntDetectors.size() + tokenDetectors.size());
    for (const auto& detector : detectors) {
        infos.push_back(detector->info());
    }
    // Each comes after the last of its inputs, or with none after the one before, in their order.
    std::vector<std::string> placed;
    for (const auto& learnt : learntDetectors) {
        const std::vector<std::string> inputs =
            learnt->inputs().empty() ? placed : learnt->inputs();
        const auto last =
            std::ranges::find_if(infos | std::views::reverse, [&](const DetectorInfo& info) {
                return std::ranges::count(inputs, info.name) > 0;
            });
        const auto place = std::find_if(last.base(), infos.end(), [&](const DetectorInfo& info) {
            return std::ranges::count(placed, info.name) == 0;
        });
        placed.push_back(infos.insert(place, learnt->info())->name);
    }
    for (const auto& detector : tokenDetectors) {
        infos.push_back(detector->info());
    }
    return infos;
}

std::shared_ptr<const TokenDetector> Registry::findTokenDetector(const std::string& name) const {
    const auto found = std::ranges::find(
        tokenDetectors, name, [](const auto& detector) { return detector->info().name; });
    return found == tokenDetectors.end() ? nullptr : *found;
}

std::optional<DetectorInfo> Registry::findDetector(const std::string& name) const {
    const std::vector<DetectorInfo> infos = detectorInfos();
    const auto found = std::ranges::find(infos, name, &DetectorInfo::name);
    return found == infos.end() ? std::nullopt : std::optional(*found);
}

const Labeller& Registry::labeller(const std::string& name) const {
    std::string names;
    for (const auto& known : labellers) {
        if (known->info().name == name) {
            return *known;
        }
        names += known->info().name + ", ";
    }
    throw Error(std::format("There is no labeller '{}'.", name),
                std::format("Choose {}or none.", names));
}

std::string Registry::familyNames() const {
    return namesOf(families);
}

std::string Registry::datasetNames() const {
    return namesOf(datasets);
}

} // namespace cebag
