#include "app/cli/dataset_options.h"

#include "app/cli/terminal.h"
#include "core/identity/image_index.h"
#include "core/inference/case_selection.h"
#include "core/inference/dataset_source.h"
#include "core/text/unicode.h"

#include <format>
#include <ranges>
#include <utility>

namespace cebag::cli {

namespace {

/// Reads "question=Q,reference=". What has no '=' belongs to a header with a comma.
std::map<std::string, std::string> parseColumns(const std::string& text) {
    std::map<std::string, std::string> columns;
    std::string* header = nullptr;
    for (const auto range : std::views::split(text, ',')) {
        const std::string part(range.begin(), range.end());
        if (const std::size_t equals = part.find('='); equals != std::string::npos) {
            header = &(columns[caseFolded(trimmed(part.substr(0, equals)))] =
                           trimmed(part.substr(equals + 1)));
        } else if (header != nullptr) {
            *header += ',' + part;
        } else {
            throw UsageError(std::format("--columns does not say what role '{}' has.", part),
                             "Write it as in --columns image=File,question=Q,reference=Truth.");
        }
    }
    return columns;
}

} // namespace

std::vector<Option> DatasetArguments::options(const std::string& name) {
    return {
        {name, "PATH", "A table, a folder, a zip, or the hub id of a dataset", &path_, true},
        {"--split", "S", "A split, or all; default: test, if there is one", &split_},
        {"--mode", "M", "Which questions; default all", &mode_, false, {"open", "closed", "all"}},
        {"--language",
         "L",
         "Where there are several; default en",
         &language_,
         false,
         {"en", "zh", "all"}},
        {"--columns", "ROLE=HEADER,...",
         "The columns for image, question, reference, id, frame, window and split", &columns_},
        {"--sheet", "NAME", "The sheet, if several have questions", &sheet_},
        {"--images", "DIR", "A folder or zip to look in first for the images", &images_}};
}

DatasetOptions DatasetArguments::readerOptions() const {
    return {.columns = parseColumns(columns_),
            .images = images_,
            .findById = ImageIndex::standard().finder(images_, {}),
            .sheet = sheet_};
}

Dataset DatasetArguments::load(const Registry& registry, bool download) const {
    const DatasetOptions options = readerOptions();
    const hub::Settings hub = hub::Settings::fromEnvironment();
    Dataset whole = registry.readDataset(download && !isDatasetOnThisMachine(path_, hub)
                                             ? pullDataset(path_)
                                             : locateDataset(path_, hub),
                                         options);
    const std::size_t total = whole.cases.size();
    const std::map<std::string, Mode> modes{
        {"open", Mode::Open}, {"closed", Mode::Closed}, {"all", Mode::All}};
    Dataset chosen = selectCases(std::move(whole), {split_, modes.at(mode_), language_});
    if (chosen.cases.size() < total) {
        printNote(std::format("Using {} of {} cases; --split, --mode and --language choose which.",
                              chosen.cases.size(), total));
    }
    return chosen;
}

std::filesystem::path pullDataset(const std::string& id) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    DownloadMeter meter;
    return fetchDataset(id, hub, [&](const hub::Progress& progress) { meter.show(progress); }, {});
}

} // namespace cebag::cli
