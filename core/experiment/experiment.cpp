#include "core/experiment/experiment.h"

#include <algorithm>
#include <format>

namespace cebag {

DatasetOptions readerOptionsOf(const DatasetChoice& choice, const ImageIndex& index,
                               const std::stop_token& stop) {
    return {choice.columns, choice.images, index.finder(choice.images, stop),
            stop,           choice.sheet,  std::bind_front(&ImageIndex::passage, index)};
}

Dataset casesOf(Dataset whole, const DatasetChoice& choice) {
    Dataset chosen = selectCases(std::move(whole), choice.selection);
    if (choice.limit && std::cmp_less(*choice.limit, chosen.cases.size())) {
        chosen.cases.resize(static_cast<std::size_t>(*choice.limit));
    }
    return chosen;
}

bool isPublic(const Dataset& dataset) {
    return std::ranges::count(dataset.cases, "", &Case::id) == 0;
}

std::string datasetNameOf(const DatasetChoice& choice, const Dataset& cases) {
    const Case& first = cases.cases.front();
    if (!choice.name.empty() || !isPublic(cases)) {
        return choice.name.empty() ? ownTableName : choice.name;
    }
    const auto shared = [&](std::string Case::* field, const char* usual, const char* mixed) {
        const bool alike = std::ranges::all_of(
            cases.cases, [&](const Case& item) { return item.*field == first.*field; });
        const std::string value = alike ? first.*field : mixed;
        return value.empty() || value == usual ? "" : ' ' + value;
    };
    return cases.name + shared(&Case::split, "test", "all splits") +
           shared(&Case::language, "en", "all languages") +
           (choice.limit == std::ssize(cases.cases) ? std::format(" (first {})", cases.cases.size())
                                                    : "");
}

std::vector<std::string> usualDetectors(const Registry& registry) {
    std::vector<std::string> names;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        if (!info.needs.isExtra()) {
            names.push_back(info.name);
        }
    }
    return names;
}

std::string nameOf(Mode mode) {
    if (mode == Mode::All) {
        return "all";
    }
    return mode == Mode::Open ? "open" : "closed";
}

std::optional<Mode> modeNamed(const std::string& name) {
    for (const Mode mode : {Mode::Open, Mode::Closed, Mode::All}) {
        if (nameOf(mode) == name) {
            return mode;
        }
    }
    return std::nullopt;
}

} // namespace cebag
