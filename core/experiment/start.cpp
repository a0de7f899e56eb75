#include "core/experiment/start.h"

#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/serving.h"
#include "core/experiment/settings.h"
#include "core/experiment/teaching.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace {

/// A sentence that names the first difference.
std::string differenceInCases(const std::vector<Trial>& stored, const std::vector<Trial>& wanted) {
    if (stored.size() != wanted.size()) {
        return std::format("It has {} cases, and {} are asked for now.", stored.size(),
                           wanted.size());
    }
    std::map<std::string, const Trial*> byId;
    for (const Trial& trial : stored) {
        byId[trial.id] = &trial;
    }
    for (const Trial& trial : wanted) {
        const auto old = byId.find(trial.id);
        if (old == byId.end()) {
            return std::format("Case {} of those asked for now, by its image and question, is not "
                               "in it.",
                               trial.position + 1);
        }
        const Trial& before = *old->second;
        for (const auto& [part, same] :
             {std::pair("image", before.imageIds == trial.imageIds),
              {"evidence", before.passageId == trial.passageId},
              {"question", before.question == trial.question},
              {"reference", before.reference == trial.reference},
              {"given answer", before.givenAnswer == trial.givenAnswer}}) {
            if (!same) {
                return std::format("Case {} has another {} now.", trial.id, part);
            }
        }
    }
    return "An image's window, the patients, or the cases of another shard have changed.";
}

StoreError refusal(const RunFile& file, const std::string& why) {
    return {std::format("The run {} {}", file.path().string(), why),
            "To go on with it, ask for the same. For a new run, choose another name."};
}

void requireSettings(const RunFile& file, const RunHeader& stored, const Settings& wanted) {
    if (stored.imported) {
        throw refusal(file, "holds imported work, which no model here made.");
    }
    if (const std::string other =
            differences(guidedOrNot(stored.settings), guidedOrNot(wanted), "in the run", "now");
        !other.empty()) {
        throw refusal(file, "was made with another model or other settings." + other);
    }
}

void requireCases(const RunFile& file, const Run& stored, const Run& wanted) {
    const Shard& shard = stored.header.shard;
    if (shard != wanted.header.shard) {
        throw refusal(file, shard.count == 1
                                ? "is whole, and not a shard."
                                : std::format("is shard {}/{}.", shard.index, shard.count));
    }
    if (settingIn(stored.header, setting::cases) != settingIn(wanted.header, setting::cases)) {
        throw refusal(file, "has other cases. " + differenceInCases(stored.trials, wanted.trials));
    }
}

void equipFile(RunFile& file, const Toolkit& toolkit, const Registry& registry) {
    RunHeader header = file.header();
    const Stale stale = equip(header, toolkit, registry);
    const std::vector<std::string> audits =
        samplingDetectorsOf(header.detectors, registry, &Needs::audit);
    file.commit({header, file.everyTrial(), [&](std::size_t, Trial& trial) {
                     if (stale.labels && header.labelling) {
                         trial.labels.erase(header.labelling->title);
                     }
                     if (stale.audits && trial.seen && trial.seen->audit) {
                         changeable(trial).audit.reset();
                         for (const std::string& name : audits) {
                             trial.scores.erase(name);
                         }
                     }
                     scoreAnswer(trial, header, registry);
                 }});
}

Toolkit toolkitFor(const RunFile& file, const Methods& methods, const Workshop& workshop) {
    const Run earlier = file.copy();
    return toolkitOf(methods, &earlier, workshop);
}

fs::path pathIn(const fs::path& folder, const RunHeader& header, const Methods& methods) {
    std::vector parts{std::format("{} {} {}/{}", methods.draws.value_or(usualDraws),
                                  methods.seed.value_or(0), header.shard.index,
                                  header.shard.count)};
    for (const auto& [name, value] : header.settings) {
        parts.push_back(std::format("{}={}", name, value));
    }
    std::error_code reportedOnOpening;
    fs::create_directories(folder, reportedOnOpening);
    return folder / std::format("{}-{:.8}{}", prefixOf(header), digestOfSet(parts), runExtension);
}

const ModelFamily& familyFor(const Dataset& cases, const ModelSource& model,
                             const Registry& registry) {
    if (cases.cases.empty()) {
        throw Error("The dataset has no case to run.",
                    "Check the split, the mode and the rows that were skipped.");
    }
    const ModelFamily& family = registry.familyOf(model.folder);
    if (std::ranges::any_of(cases.cases, [](const Case& item) { return !item.images.empty(); })) {
        requireSight(model, family);
    }
    family.describe(model.folder);
    return family;
}

/// Null for no file. It adds its name to the settings.
TrainedPointer guideIn(const std::string& file, const ModelSource& model, const Protocol& protocol,
                       Settings& settings, const Workshop& workshop) {
    if (file.empty()) {
        return nullptr;
    }
    auto trained = std::make_shared<const Trained>(readTrained(file));
    checkTrained(*trained, model, protocol, workshop);
    guideOf(trained, workshop.registry);
    workshop.index.rememberPlace(settings[setting::guide] = nameOf(*trained),
                                 fs::absolute(file).string());
    return trained;
}

Methods served(Methods methods, const Offer& offer, const RunHeader& earlier,
               const Registry& registry) {
    if (!methods.span.empty()) {
        methods.detectors =
            methods.detectors.empty() ? usualDetectors(registry) : methods.detectors;
        methods.detectors.emplace_back(spanDetector);
    }
    methods.detectors = servedDetectors(methods.detectors, offer, earlier.detectors, registry);
    return methods;
}

/// With no references there is nothing for the usual labeller to do, so its model is not needed.
Methods methodsFor(const Experiment& experiment, const Dataset& cases, const ModelSource& model,
                   const Registry& registry) {
    const TextSpec text = registry.familyOf(model.folder).networkOf(model.folder).text;
    Methods methods = served(experiment.methods, offerOf(text, cases), {}, registry);
    if (methods.labeller.empty() && std::ranges::none_of(cases.cases, [](const Case& item) {
            return item.reference.has_value();
        })) {
        methods.labeller = noLabeller;
    }
    return methods;
}

} // namespace

void checkStart(const Experiment& experiment, const Dataset& cases, const ModelSource& model,
                const RunFile& file, const Workshop& workshop) {
    requireFit(experiment.protocol,
               familyFor(cases, model, workshop.registry).recipeOf(model.folder));
    toolkitOf(methodsFor(experiment, cases, model, workshop.registry), nullptr, workshop);
    Settings settings;
    guideIn(experiment.methods.guide, model, experiment.protocol, settings, workshop);
    if (file.holdsRun()) {
        settings.merge(settingsFor(model, experiment.options, experiment.protocol, workshop));
        requireSettings(file, file.header(), settings);
        if (file.header().shard.count > 1 || file.everyTrial().size() != cases.cases.size()) {
            throw refusal(file, "has other cases, or is a shard.");
        }
    }
}

std::unique_ptr<Runner> startRun(const Experiment& experiment, const Dataset& cases,
                                 const ModelSource& model, const Destination& destination,
                                 const Workshop& workshop) {
    const ModelFamily& family = familyFor(cases, model, workshop.registry);
    const engine::Options options = resolvedFor(model, workshop.registry, experiment.options);
    std::shared_ptr<RunFile> file =
        destination.isFolder ? nullptr : destination.open(destination.path);

    Run run{{.dataset = datasetNameOf(experiment.dataset, cases),
             .mode = nameOf(experiment.dataset.selection.mode),
             .model = model.name,
             .caveat = family.caveat(),
             .revision = revisionOf(model),
             .protocol = describe(experiment.protocol),
             .settings = settingsFor(model, options, experiment.protocol, workshop),
             .shard = experiment.shard}};
    const TrainedPointer guide = guideIn(experiment.methods.guide, model, experiment.protocol,
                                         run.header.settings, workshop);
    const bool resuming = file && file->holdsRun();
    if (resuming) {
        requireSettings(*file, file->header(), run.header.settings);
    }
    const Methods methods = methodsFor(experiment, cases, model, workshop.registry);
    Toolkit toolkit =
        resuming ? toolkitFor(*file, methods, workshop) : toolkitOf(methods, nullptr, workshop);
    const Demand demand = demandOf(model, workshop.registry, options);
    if (!resuming) {
        // Before there is a file, which would hold the run to this precision.
        requireRoom(demand, options);
        for (const Demand& helper : demandsOf(toolkit, workshop.registry, options)) {
            requireRoom(helper, options);
        }
    }

    Plan plan = planOf(cases, workshop, largestBlockFor(family.networkOf(model.folder), options));
    run.header.groupedBy = plan.groupedBy;
    run.header.settings[setting::cases] = plan.digest;
    if (guide) {
        requireFairTrial(*guide, plan.trials, experiment.protocol);
    }
    run.trials = std::move(plan.trials);
    std::erase_if(run.trials, [&](const Trial& trial) {
        return trial.block % experiment.shard.count != experiment.shard.index;
    });
    workshop.index.rememberPlace(model.name, locationOf(model));

    if (!file) {
        file = destination.open(pathIn(destination.path, run.header, methods));
        if (file->holdsRun()) {
            requireSettings(*file, file->header(), run.header.settings);
            toolkit = toolkitFor(*file, methods, workshop);
        }
    }
    if (file->holdsRun()) {
        requireCases(*file, file->copy(), run);
        equipFile(*file, toolkit, workshop.registry);
        if (const std::string key = file->header().ownIdsKey; !key.empty()) {
            workshop.index.rememberOwnIds(plan.ownIds, key);
        }
    } else {
        run.header.ownIdsKey = workshop.index.rememberOwnIds(plan.ownIds);
        equip(run.header, toolkit, workshop.registry);
        file->create(std::move(run));
    }
    toolkit.ownIds = std::move(plan.ownIds);
    toolkit.passages = std::move(plan.passages);
    toolkit.guide = guide;
    return std::make_unique<Runner>(file, std::move(toolkit), std::move(plan.images), demand,
                                    options, workshop.registry);
}

std::unique_ptr<Runner> resumeRun(const std::shared_ptr<RunFile>& file, const Methods& methods,
                                  const ModelInfo& model, const Workshop& workshop) {
    const Run run = file->copy();
    const Protocol protocol = protocolOf(run.header);
    Settings settings = settingsFor(model.source, model.options, protocol, workshop);
    const TrainedPointer guide = guideIn(trainedFileOf(run.header, setting::guide, workshop.index),
                                         model.source, protocol, settings, workshop);
    requireSettings(*file, run.header, settings);
    const fs::path& folder = model.source.folder;
    const TextSpec text = workshop.registry.familyOf(folder).networkOf(folder).text;
    Toolkit toolkit = toolkitOf(served(methods, offerOf(run, &text), run.header, workshop.registry),
                                &run, workshop);
    toolkit.guide = guide;
    const auto findById = workshop.index.finder({}, workshop.stop);
    ImagesById images;
    for (const Trial& trial : run.trials) {
        throwIfStopped(workshop.stop);
        images[trial.id] = trial.failure.empty() ? requireImages(trial, findById) : Sources();
    }
    equipFile(*file, toolkit, workshop.registry);
    return std::make_unique<Runner>(file, std::move(toolkit), std::move(images),
                                    demandOf(model.source, workshop.registry, model.options),
                                    model.options, workshop.registry);
}

std::unique_ptr<Runner> labelRun(const std::shared_ptr<RunFile>& file, const Methods& methods,
                                 engine::Options options, const Workshop& workshop) {
    // Labels that are finished later should be those that an undisturbed run would have got.
    if (options.precision == engine::Precision::Auto) {
        options.precision = engineOptionsOf(file->header()).precision;
    }
    const Run run = file->copy();
    Toolkit toolkit =
        toolkitOf(served(methods, offerOf(run), run.header, workshop.registry), &run, workshop);
    equipFile(*file, toolkit, workshop.registry);
    return std::make_unique<Runner>(file, std::move(toolkit), ImagesById(), Demand(),
                                    engine::resolve(options), workshop.registry);
}

bool lacksEvidence(const Run& run, const std::vector<std::string>& detectors,
                   const Registry& registry) {
    const std::vector<std::string> all = joinedDetectors(run.header.detectors, detectors, registry);
    const std::vector<std::string> drawing = samplingDetectorsOf(all, registry);
    const Taps taps = needsOf(all, registry).taps;
    return !run.header.imported && std::ranges::any_of(run.trials, [&](const Trial& trial) {
        return isUnanswered(trial) || lacksDrawScores(trial, run.header, drawing) ||
               !tapsLackedBy(trial, taps).empty();
    });
}

} // namespace cebag
