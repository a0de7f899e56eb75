#include "app/cli/import_options.h"
#include "app/cli/json.h"
#include "app/cli/method_options.h"
#include "app/cli/terminal.h"
#include "core/experiment/outside.h"
#include "core/experiment/start.h"

#include <format>

namespace cebag::cli {

namespace fs = std::filesystem;

namespace {

struct ImportCommand {
    std::vector<std::string> files;
    std::string out;
    ImportArguments import;
    MethodOptions methods;
    ModelOptions models;
    bool json = false;
};

std::vector<fs::path> makeRuns(const ImportCommand& arguments, const Registry& registry) {
    const Methods methods = arguments.methods.methods(registry);
    const Workshop workshop = workshopOf(registry, arguments.models);
    std::vector<ImportedRun> runs =
        arguments.import.read({arguments.files.begin(), arguments.files.end()}, registry);
    // Whatever can be refused is refused before any run is written.
    std::vector<std::shared_ptr<RunFile>> files;
    for (const auto& [run, ownIds, passages] : runs) {
        toolkitOf(methods, &run, workshop);
        fs::path path = arguments.out;
        if (runs.size() > 1) {
            std::error_code reportedOnOpening;
            fs::create_directories(path, reportedOnOpening);
            path /= prefixOf(run.header) + runExtension;
        }
        if (files.emplace_back(std::make_shared<RunFile>(path))->holdsRun()) {
            throw Error(std::format("{} holds a run already, so it is left alone.", path.string()),
                        "Choose another name. To add detectors to that run, import a table of "
                        "just ids and scores, or name its columns with --scores.");
        }
    }
    std::vector<fs::path> paths;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        store(std::move(runs[i]), *files[i], workshop.index);
        finish(*labelRun(files[i], methods, arguments.models.engine(), workshop));
        paths.push_back(files[i]->path());
    }
    return paths;
}

void import(const ImportCommand& arguments, const Registry& registry) {
    std::vector<fs::path> paths{arguments.out};
    if (isRunFile(arguments.out) &&
        arguments.import.holdOnlyScores({arguments.files.begin(), arguments.files.end()})) {
        RunFile file(arguments.out);
        for (const std::string& table : arguments.files) {
            printNotes(addScores(file, table, arguments.import.importOptions(), registry,
                                 ImageIndex::standard()));
        }
    } else {
        paths = makeRuns(arguments, registry);
    }
    Json runs = Json::array();
    for (const fs::path& path : paths) {
        printNote("The run is in " + path.string());
        runs.push_back(path.string());
    }
    if (arguments.json) {
        printJson({{"runs", runs}});
    }
}

} // namespace

Command importCommand() {
    const auto arguments = std::make_shared<ImportCommand>();
    std::vector<Option> labelOptions = arguments->methods.labelOptions();
    labelOptions.front().help = "Label the answers too: auto, match, nli, judge, green or import";
    return {"import", "Make a run of answers and scores from elsewhere, or add scores to a run",
            joined({{{"FILE", "FILE", "Tables, JSON Lines, or the paper's results",
                      &arguments->files, true},
                     {"--out", "RUN", "The run's file; a folder if there are several runs",
                      &arguments->out, true}},
                    arguments->import.options(),
                    labelOptions,
                    arguments->models.engineOptions(),
                    {jsonOption(arguments->json)}}),
            [arguments](const Registry& registry) { import(*arguments, registry); }};
}

} // namespace cebag::cli
