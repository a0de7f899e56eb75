#include "app/cli/import_options.h"

#include "app/cli/dataset_options.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/outside.h"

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

std::vector<Run> ImportArguments::read(const std::vector<std::filesystem::path>& files,
                                       const Registry& registry) const {
    Imported imported = importRuns(files, importOptions());
    printNotes(imported.notes);
    std::vector<Run> runs;
    runs.reserve(imported.runs.size());
    for (ImportedRun& run : imported.runs) {
        runs.push_back(adopt(std::move(run), registry, ImageIndex::standard()));
    }
    return runs;
}

void printNotes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        printNote(note);
    }
}

} // namespace cebag::cli
