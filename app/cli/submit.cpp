#include "app/cli/experiment_options.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "core/experiment/start.h"

#include <QCoreApplication>
#include <QProcess>

#include <format>
#include <iostream>

namespace cebag::cli {

namespace fs = std::filesystem;

namespace {

constexpr int mostUsualThreads = 4;

struct SubmitCommand {
    ExperimentOptions experiment;
    Option::Count shards;
    std::string out;
    std::vector<std::string> sbatch;
    bool dryRun = false;
    bool json = false;
};

/// One word to a shell, whatever it holds.
std::string word(const std::string& text) {
    return '\'' + QString::fromStdString(text).replace("'", R"('\'')").toStdString() + '\'';
}

/// The option as it was given, with a space before it; empty if it was not.
std::string spelled(const Option& option) {
    return std::visit(
        [&]<typename T>(T* target) -> std::string {
            const std::string name = ' ' + option.name;
            if constexpr (std::is_same_v<T, bool>) {
                return *target ? name : "";
            } else if constexpr (std::is_same_v<T, Option::Count>) {
                return *target ? std::format("{} {}", name, **target) : "";
            } else if constexpr (std::is_same_v<T, std::optional<std::string>>) {
                // With '=' a text may start with a dash, but may not be empty.
                return *target ? name + ((*target)->empty() ? ' ' : '=') + word(**target) : "";
            } else if constexpr (std::is_same_v<T, std::string>) {
                return target->empty() ? "" : name + '=' + word(*target);
            } else {
                throw std::logic_error("No option of an experiment is a list.");
            }
        },
        option.target);
}

/// What nodes would each choose for themselves is chosen here, or their shards might not merge.
engine::Options pinned(engine::Options options) {
    const bool automatic = options.threads == 0;
    // A job has a GPU only if it asks for one, whatever this node has.
    options.device = options.device == "auto" ? "cpu" : options.device;
    if (kindOfDevice(options) == "cpu") {
        options = engine::resolve(options);
    } else if (options.precision == engine::Precision::Auto) {
        options.precision = engine::Precision::Bfloat16;
    }
    options.threads =
        automatic ? std::clamp(options.threads, 1, mostUsualThreads) : options.threads;
    return options;
}

/// Returns the job's id.
std::string sbatch(const std::vector<std::string>& options, const std::string& script) {
    QStringList arguments{"--parsable"};
    std::ranges::transform(options, std::back_inserter(arguments), QString::fromStdString);
    QProcess process;
    process.start("sbatch", arguments);
    if (!process.waitForStarted()) {
        throw Error("Slurm's sbatch is not on this machine's PATH.",
                    "Submit from a login node, or run 'cebag evaluate --shard' yourself.");
    }
    process.write(QByteArray::fromStdString(script));
    process.closeWriteChannel();
    process.waitForFinished(-1);
    const QByteArray id = process.readAllStandardOutput().trimmed().split(';').front();
    if (process.exitCode() != 0 || id.isEmpty()) {
        throw Error("Slurm refused the job: " +
                        process.readAllStandardError().simplified().toStdString(),
                    "Give what your cluster needs, as in --sbatch=--partition=normal.");
    }
    return id.toStdString();
}

/// Meets here, in seconds, the errors that would otherwise wait in the queue.
void check(const Experiment& experiment, const SubmitCommand& arguments, const Registry& registry) {
    const Workshop workshop = workshopOf(registry, arguments.experiment.models(), false);
    const Dataset cases =
        loadCases(experiment.dataset, registry, arguments.experiment.models().download());
    printSkipped(cases.skipped);
    checkStart(experiment, cases, workshop.findModel(experiment.model), RunFile(arguments.out),
               workshop);
}

void submit(SubmitCommand& arguments, const Registry& registry) {
    Experiment experiment = arguments.experiment.experiment(registry);
    const engine::Options options = experiment.options = pinned(experiment.options);
    check(experiment, arguments, registry);
    const int shards = arguments.shards.value_or(1);
    const fs::path out = fs::absolute(arguments.out);
    const fs::path folder = out.string() + ".shards";
    const std::string start =
        "#!/bin/sh\nexec " + word(QCoreApplication::applicationFilePath().toStdString());
    const auto shardFile = [&](const std::string& index) {
        return std::format("{}{}-of-{}{}", word((folder / "").string()), index, shards,
                           runExtension);
    };

    std::string evaluate = start + " evaluate";
    for (const Option& option : arguments.experiment.options()) {
        const bool settled = option.name == "--download" || option.name == "--precision" ||
                             option.name == "--threads" || option.name == "--device";
        evaluate += settled ? "" : spelled(option);
    }
    const std::string task = "\"$SLURM_ARRAY_TASK_ID\"";
    evaluate +=
        std::format(" --device={} --precision {} --threads {} --no-names --shard {}/{} --out {}\n",
                    word(options.device), nameOf(options.precision), options.threads, task, shards,
                    shardFile(task));
    std::string merge = start + " merge --out " + word(out.string());
    for (int index = 0; index < shards; ++index) {
        merge += " \\\n  " + shardFile(std::to_string(index));
    }
    merge += '\n';
    if (arguments.dryRun) {
        std::cout << evaluate << '\n' << merge;
        return;
    }

    std::error_code reportedBySlurm;
    fs::create_directories(folder, reportedBySlurm);
    const std::string logs =
        "--output=" + QString::fromStdString(folder.string()).replace("%", "%%").toStdString();
    const auto with = [&](std::vector<std::string> ours) {
        ours.insert(ours.end(), arguments.sbatch.begin(), arguments.sbatch.end());
        return ours;
    };
    const std::string array =
        sbatch(with({"--job-name=cebag", std::format("--array=0-{}", shards - 1),
                     std::format("--cpus-per-task={}",
                                 options.threads * std::ssize(forEachDevice(options))),
                     logs + "/%a.log"}),
               evaluate);
    printNote(std::format("Job {} runs the shards, with their logs in {}", array, folder.string()));
    std::vector<std::string> after = with({"--job-name=cebag-merge", logs + "/merge.log"});
    std::erase_if(after, [](const std::string& option) { return option.starts_with("--array"); });
    after.insert(after.end(), {"--dependency=afterok:" + array, "--kill-on-invalid-dep=yes"});
    const std::string merging = sbatch(after, merge);
    printNote(std::format("Job {} then writes {}. If a shard fails, submit again to resume it.",
                          merging, out.string()));
    if (arguments.json) {
        printJson({{"array_job", array}, {"merge_job", merging}, {"run", out.string()}});
    }
}

} // namespace

Command submitCommand() {
    const auto arguments = std::make_shared<SubmitCommand>();
    return {
        "submit", "Run a benchmark as a Slurm job array, and merge it",
        joined({arguments->experiment.options(),
                {{"--shards", "N", "How many jobs share the cases", &arguments->shards, true},
                 {"--out", "RUN", "The merged run's file", &arguments->out, true},
                 {"--sbatch", "OPTION", "Passed on, as in --sbatch=--mem=16G; may be repeated",
                  &arguments->sbatch},
                 {"--dry-run", "", "Print the two scripts and submit nothing", &arguments->dryRun},
                 jsonOption(arguments->json)}}),
        [arguments](const Registry& registry) { submit(*arguments, registry); }};
}

} // namespace cebag::cli
