#include "app/cli/bench.h"
#include "app/cli/experiment_options.h"
#include "core/experiment/grid.h"

#include <format>

namespace cebag::cli {

namespace {

struct EvaluateCommand {
    ExperimentOptions experiment;
    std::string shard;
    std::string grid;
    std::string out;
    bool noNames = false;
    bool json = false;
};

Shard shardOf(const std::string& text) {
    if (text.empty()) {
        return {};
    }
    const std::size_t slash = std::min(text.find('/'), text.size() - 1);
    const std::optional<int> index = wholeNumber(text.substr(0, slash));
    const std::optional<int> count = wholeNumber(text.substr(slash + 1));
    if (text[slash] != '/' || !index || !count || *index >= *count) {
        throw UsageError(std::format("There is no shard '{}'.", text),
                         "Shards count from 0: of three, they are 0/3, 1/3 and 2/3.");
    }
    return {*index, *count};
}

void evaluate(const EvaluateCommand& arguments, const Registry& registry) {
    Experiment common = arguments.experiment.experiment(registry);
    common.shard = shardOf(arguments.shard);
    const bool grid = !arguments.grid.empty();
    if (common.model.empty() != grid || common.dataset.path.empty() != grid) {
        throw UsageError("It is not clear what to run.",
                         "Give both --model and --dataset, or else --grid.");
    }
    const std::vector<Experiment> experiments =
        grid ? readGrid(arguments.grid, common).experiments() : std::vector{common};
    runAll(experiments, {arguments.out, grid, arguments.noNames, arguments.json},
           arguments.experiment.models(), registry);
}

} // namespace

Command evaluateCommand() {
    const auto arguments = std::make_shared<EvaluateCommand>();
    std::vector<Option> options = arguments->experiment.options();
    for (Option& option : options) {
        option.required = false; // A grid gives the model and the dataset.
    }
    return {
        "evaluate", "Run a benchmark, or resume it",
        joined(
            {options,
             {{"--shard", "I/N", "Only this part of the cases, counted from 0", &arguments->shard},
              {"--grid", "F", "Run several models by several datasets", &arguments->grid},
              {"--out", "RUN", "The run's file; for a grid, a folder", &arguments->out, true},
              {"--no-names", "", "Keep the dataset's file names out of messages, for a log",
               &arguments->noNames},
              jsonOption(arguments->json)}}),
        [arguments](const Registry& registry) { evaluate(*arguments, registry); }};
}

} // namespace cebag::cli
