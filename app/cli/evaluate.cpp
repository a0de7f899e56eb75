#include "app/cli/experiment_options.h"
#include "app/cli/results.h"
#include "app/cli/terminal.h"
#include "core/experiment/grid.h"
#include "core/experiment/start.h"

#include <format>

namespace cebag::cli {

namespace {

struct Arguments {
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

/// Runs experiments one after another, keeping the last model loaded.
class Bench {
public:
    Bench(const Arguments& arguments, const Registry& registry)
        : arguments_(&arguments), workshop_(workshopOf(registry, arguments.experiment.models())) {
        if (arguments.noNames) {
            workshop_.onUnreadable = [](const Error&) { printNote("An image cannot be read."); };
        }
    }

    std::shared_ptr<RunFile> run(const Experiment& experiment, bool intoFolder) {
        const Dataset cases = withoutNames([&] {
            return loadCases(experiment.dataset, workshop_.registry,
                             arguments_->experiment.models().download());
        });
        if (!arguments_->noNames) {
            printSkipped(cases.skipped);
        }
        const ModelSource source = workshop_.findModel(experiment.model);
        const std::unique_ptr<Runner> runner = withoutNames([&] {
            return startRun(experiment, cases, source, {arguments_->out, intoFolder}, workshop_);
        });
        const auto model = [&] {
            if (!model_ || model_->info().folder != source.folder) {
                model_.reset();
                model_ = std::make_unique<Model>(workshop_.registry, source, experiment.options,
                                                 nullptr, std::stop_token());
            }
            return model_.get();
        };
        if (runner->needsModel()) {
            model();
        }
        withoutNames([&] { finish(*runner, model); });
        return runner->file();
    }

private:
    /// Under --no-names, keeps any error but one about the run itself out of the log.
    template <typename Work>
    auto withoutNames(const Work& work) const -> decltype(work()) {
        try {
            return work();
        } catch (const RunError&) {
            throw;
        } catch (...) {
            if (!arguments_->noNames) {
                throw;
            }
            throw Error("The run has stopped, for a cause that may name a file.",
                        "Run the same command without --no-names to see it.");
        }
    }

    const Arguments* arguments_;
    Workshop workshop_;
    std::unique_ptr<Model> model_;
};

void evaluate(const Arguments& arguments, const Registry& registry) {
    Experiment common = arguments.experiment.experiment(registry);
    common.shard = shardOf(arguments.shard);
    const bool grid = !arguments.grid.empty();
    if (common.model.empty() != grid || common.dataset.path.empty() != grid) {
        throw UsageError("It is not clear what to run.",
                         "Give both --model and --dataset, or else --grid.");
    }
    const std::vector<Experiment> experiments =
        grid ? readGrid(arguments.grid, common).experiments() : std::vector{common};

    Bench bench(arguments, registry);
    std::vector<Report> reports;
    std::vector<std::string> paths;
    for (const Experiment& experiment : experiments) {
        try {
            const std::shared_ptr<RunFile> file = bench.run(experiment, grid);
            paths.push_back(file->path().string());
            reports.push_back(reportOf(std::make_shared<const Run>(file->copy()), registry));
            printNote("The run is in " + paths.back());
        } catch (const Error& error) {
            if (!grid) {
                throw;
            }
            // A night's queue should not be lost to its first entry.
            printError(error);
        }
    }
    if (!reports.empty()) {
        printResults(reports, paths, arguments.json);
    }
    if (reports.size() < experiments.size()) {
        throw Error(std::format("{} of the grid's {} runs failed.",
                                experiments.size() - reports.size(), experiments.size()),
                    "Mend the causes above and run it again, which keeps what is finished.");
    }
}

} // namespace

Command evaluateCommand() {
    const auto arguments = std::make_shared<Arguments>();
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
