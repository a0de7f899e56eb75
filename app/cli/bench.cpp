#include "app/cli/bench.h"

#include "app/cli/dataset_options.h"
#include "app/cli/method_options.h"
#include "app/cli/results.h"
#include "app/cli/terminal.h"
#include "core/experiment/scoring.h"
#include "core/experiment/serving.h"
#include "core/experiment/settings.h"
#include "core/experiment/start.h"

#include <format>

namespace cebag::cli {

namespace {

/// Runs experiments one after another, keeping the last model loaded.
class Bench {
public:
    Bench(const Output& output, const ModelOptions& models, const Registry& registry)
        : output_(output), download_(models.download()), workshop_(workshopOf(registry, models)) {
        if (output.noNames) {
            workshop_.onUnreadable = [](const Error&) { printNote("An image cannot be read."); };
            workshop_.onSkipped = [](const Error&) {
                printNote("A file of the library is skipped.");
            };
        }
    }

    std::shared_ptr<RunFile> run(const Experiment& experiment) {
        const Dataset cases = withoutNames(
            [&] { return loadCases(experiment.dataset, workshop_.registry, download_); });
        if (!output_.noNames) {
            printSkipped(cases.skipped);
        }
        const ModelSource source = workshop_.findModel(experiment.model);
        const std::unique_ptr<Runner> runner = withoutNames([&] {
            return startRun(experiment, cases, source, {output_.path, output_.isFolder}, workshop_);
        });
        if (runner->needsModel()) {
            sayCostOfTraces(*runner->file(), source);
        }
        const auto model = [&] {
            engine::Options options = experiment.options;
            options.precision = engineOptionsOf(runner->file()->header()).precision;
            if (!model_ || model_->info().source != source ||
                model_->info().options.precision != options.precision) {
                model_.reset();
                model_ = std::make_unique<Model>(workshop_.registry, source, options, nullptr,
                                                 std::stop_token());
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
    void sayCostOfTraces(const RunFile& file, const ModelSource& model) const {
        const RunHeader header = file.header();
        const std::string cost =
            describeTraces(workshop_.registry.familyOf(model.folder).networkOf(model.folder).text,
                           needsOf(header.detectors, workshop_.registry).taps,
                           file.everyTrial().size(), protocolOf(header).maxNewTokens);
        if (!cost.empty()) {
            printNote(cost);
        }
    }

    /// Under --no-names, keeps any error but one about the run itself out of the log.
    template <typename Work>
    auto withoutNames(const Work& work) const -> decltype(work()) {
        try {
            return work();
        } catch (const StoreError&) {
            throw;
        } catch (...) {
            if (!output_.noNames) {
                throw;
            }
            throw Error("The run has stopped, for a cause that may name a file.",
                        "Run the same command without --no-names to see it.");
        }
    }

    Output output_;
    bool download_;
    Workshop workshop_;
    std::unique_ptr<Model> model_;
};

} // namespace

void runAll(const std::vector<Experiment>& experiments, const Output& output,
            const ModelOptions& models, const Registry& registry) {
    Bench bench(output, models, registry);
    std::vector<std::shared_ptr<const Report>> reports;
    std::vector<std::string> paths;
    for (const Experiment& experiment : experiments) {
        try {
            const std::shared_ptr<RunFile> file = bench.run(experiment);
            paths.push_back(file->path().string());
            reports.push_back(std::make_shared<const Report>(
                reportOf(std::make_shared<const Run>(file->copy()), registry)));
            printNote("The run is in " + paths.back());
        } catch (const Error& error) {
            if (!output.isFolder) {
                throw;
            }
            // A night's queue should not be lost to its first entry.
            printError(error);
        }
    }
    if (!reports.empty()) {
        printResults(reports, paths, output.json);
    }
    if (reports.size() < experiments.size()) {
        throw Error(std::format("{} of the grid's {} runs failed.",
                                experiments.size() - reports.size(), experiments.size()),
                    "Mend the causes above and run it again, which keeps what is finished.");
    }
}

} // namespace cebag::cli
