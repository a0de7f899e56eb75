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

std::map<std::string, std::string> parseColumns(const std::string& text) {
    std::map<std::string, std::string> columns;
    std::string* header = nullptr;
    for (const auto range : std::views::split(text, ',')) {
        const std::string part(range.begin(), range.end());
        if (const std::size_t equals = part.find('='); equals != std::string::npos) {
            header = &(columns[caseFolded(trimmed(part.substr(0, equals)))] =
                           trimmed(part.substr(equals + 1)));
        } else if (header != nullptr) {
            *header += ',' + part; // A header with a comma.
        } else {
            throw UsageError(std::format("--columns does not say what role '{}' has.", part),
                             "Write it as in --columns image=File,question=Q,reference=Truth.");
        }
    }
    return columns;
}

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
         "The columns for image, question, reference, id, patient, type, frame, window and split",
         &columns_},
        {"--sheet", "NAME", "The sheet, if several have questions", &sheet_},
        {"--images", "DIR", "A folder or zip to look in first for the images", &images_}};
}

DatasetChoice DatasetArguments::choice() const {
    return {path_,
            {split_, modeNamed(mode_).value_or(Mode::All), language_},
            parseColumns(columns_),
            sheet_,
            images_};
}

void printSkipped(const std::vector<SkippedRow>& skipped) {
    constexpr std::size_t mostShown = 20;
    for (std::size_t index = 0; index < std::min(skipped.size(), mostShown); ++index) {
        const SkippedRow& row = skipped[index];
        printNote(row.row == 0 ? row.reason
                               : std::format("Row {}{}{} is skipped. {}", row.row,
                                             row.file.empty() ? "" : " of ", row.file, row.reason));
    }
    if (skipped.size() > mostShown) {
        printNote(std::format("So are {} more, which 'cebag dataset --json' lists.",
                              skipped.size() - mostShown));
    }
}

Dataset loadCases(const DatasetChoice& choice, const Registry& registry, bool download) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    Dataset whole = registry.readDataset(download && !isDatasetOnThisMachine(choice.path, hub)
                                             ? pullDataset(choice.path)
                                             : locateDataset(choice.path, hub),
                                         readerOptionsOf(choice, ImageIndex::standard(), {}));
    const std::size_t total = whole.cases.size();
    Dataset chosen = casesOf(std::move(whole), choice);
    if (chosen.cases.size() < total) {
        printNote(std::format("Using {} of {} cases; --split, --mode and --language choose which.",
                              chosen.cases.size(), total));
    }
    return chosen;
}

std::filesystem::path pullDataset(const std::string& id) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    Meter meter;
    return fetchDataset(id, hub, [&](const hub::Progress& progress) { meter.show(progress); }, {});
}

} // namespace cebag::cli
