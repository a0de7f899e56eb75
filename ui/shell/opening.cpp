#include "ui/shell/opening.h"

#include <format>

namespace cebag::ui {

namespace {

void openPath(const std::filesystem::path& path, const Registry& registry, Opened& opened) {
    if (const DatasetReader* reader = registry.findReader(path)) {
        const Dataset& dataset = opened.datasets.emplace_back(reader->read(path));
        if (!dataset.skipped.empty()) {
            const SkippedRow& first = dataset.skipped.front();
            throw Error(
                std::format("{} of the {} rows of {} were left out. The first is row {}: {}",
                            dataset.skipped.size(), dataset.skipped.size() + dataset.cases.size(),
                            dataset.name, first.row, first.reason),
                "The other cases are open. To have them all, complete the folder and open it "
                "again.");
        }
        if (dataset.cases.empty()) {
            throw Error(std::format("{} lists no questions.", path.string()),
                        "Download the dataset again.");
        }
    } else if (std::filesystem::is_directory(path)) {
        throw Error(std::format("{} is not a dataset that this version knows ({}).", path.string(),
                                registry.datasetNames()),
                    "Choose the dataset's own folder, or open the images themselves.");
    } else {
        opened.images.push_back(imageFile(path));
    }
}

} // namespace

Opened openPaths(const std::vector<std::filesystem::path>& paths, const Registry& registry) {
    Opened opened;
    for (const std::filesystem::path& path : paths) {
        try {
            openPath(path, registry, opened);
        } catch (...) {
            opened.problems.push_back(currentError());
        }
    }
    return opened;
}

} // namespace cebag::ui
