#include "app/cli/import_options.h"

#include "app/cli/dataset_options.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/outside.h"

#include <format>

namespace cebag::cli {

std::vector<Option> ImportArguments::options() {
    return {
        {"--columns", "ROLE=HEADER,...", "Which column is which, where headers leave it open",
         &columns_},
        {"--scores", "A,B", "The columns that are detectors; default: those of numbers", &scores_},
        {"--name", "TEXT", "What figures call the dataset", &options_.dataset},
        {"--model-name", "TEXT", "What figures call the model", &options_.model},
        {"--keep-ids", "", "The file's ids identify nobody, so the run may hold them",
         &options_.keepIds}};
}

ImportOptions ImportArguments::importOptions() const {
    ImportOptions chosen = options_;
    chosen.columns = parseColumns(columns_);
    chosen.scores = commaSeparated(scores_);
    return chosen;
}

bool ImportArguments::holdOnlyScores(const std::vector<std::filesystem::path>& files) const {
    return std::ranges::all_of(files, [options = importOptions()](const auto& file) {
        return holdsOnlyScores(file, options);
    });
}

std::vector<ImportedRun> ImportArguments::read(const std::vector<std::filesystem::path>& files,
                                               const Registry& registry) const {
    Imported imported = importRuns(files, importOptions());
    printNotes(imported.notes);
    for (ImportedRun& each : imported.runs) {
        adopt(each.run, registry);
    }
    return std::move(imported.runs);
}

void printNotes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        printNote(note);
    }
}

OpenedRun openRunOrTable(const std::string& path, const std::string& columns,
                         const Workshop& workshop) {
    if (isMeantAsRun(path)) {
        const auto file = std::make_shared<RunFile>(path);
        file->requireRun();
        return {file};
    }
    Imported imported = importRuns({path}, {parseColumns(columns)});
    printNotes(imported.notes);
    if (imported.runs.size() > 1) {
        throw Error(std::format("{} holds {} runs.", path, imported.runs.size()),
                    "Import it, and then take each run by itself.");
    }
    auto& [run, ownIds, passages] = imported.runs.front();
    workshop.index.rememberPassages(passages);
    adopt(run, workshop.registry);
    run.header.labelling.reset();
    run.header.detectors.clear();
    return {std::make_shared<RunFile>(std::move(run)), std::move(ownIds)};
}

} // namespace cebag::cli
