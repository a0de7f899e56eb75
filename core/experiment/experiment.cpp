#include "core/experiment/experiment.h"

namespace cebag {

DatasetOptions readerOptionsOf(const DatasetChoice& choice, const ImageIndex& index,
                               const std::stop_token& stop) {
    return {choice.columns, choice.images, index.finder(choice.images, stop), stop, choice.sheet};
}

Dataset casesOf(Dataset whole, const DatasetChoice& choice) {
    Dataset chosen = selectCases(std::move(whole), choice.selection);
    if (choice.limit && std::cmp_less(*choice.limit, chosen.cases.size())) {
        chosen.cases.resize(static_cast<std::size_t>(*choice.limit));
    }
    return chosen;
}

std::vector<std::string> usualDetectors(const Registry& registry) {
    std::vector<std::string> names;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        if (!info.needs.draws) {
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
