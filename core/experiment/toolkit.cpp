#include "core/experiment/toolkit.h"

#include "core/database/store_error.h"
#include "core/domain/bytes.h"
#include "core/experiment/auditor.h"
#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/serving.h"
#include "core/experiment/settings.h"
#include "core/runs/answered.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

std::string firstOf(std::initializer_list<std::string> choices) {
    const auto* const found = std::ranges::find(choices, false, &std::string::empty);
    return found == choices.end() ? "" : *found;
}

/// The labeller to run: the one asked for, or the run's own while that has work left.
std::string labellerFor(const Methods& methods, const Run* earlier) {
    if (!methods.labeller.empty() || earlier == nullptr) {
        return firstOf({methods.labeller, usualLabeller});
    }
    const RunHeader& header = earlier->header;
    // Labels that came with imported work have no signature, and nothing here can add to them.
    const bool unfinished = header.labelling && !header.labelling->signature.empty() &&
                            std::ranges::any_of(earlier->trials, [&](const Trial& trial) {
                                return lacksLabel(trial, header);
                            });
    return unfinished ? header.labelling->labeller : noLabeller;
}

void addLabeller(Toolkit& toolkit, const Labeller& labeller, const RunHeader& earlier,
                 const Workshop& workshop) {
    const Methods& methods = toolkit.methods;
    const LabellerInfo info = labeller.info();
    if (!info.file.empty() && methods.labellerFile.empty()) {
        throw Error(std::format("The labeller '{}' needs {}.", info.name, info.file),
                    "Give that file with --labeller-file, or in the dialog.");
    }
    toolkit.grader = labeller.grader(methods.labellerFile);
    Labelling labelling{info.name, info.name};
    std::vector parts{std::to_string(info.version)};
    if (!info.file.empty()) {
        parts.push_back(readFile(methods.labellerFile, 1'000'000'000));
    }
    if (info.helper != LabellerInfo::Helper::None) {
        const bool nli = info.helper == LabellerInfo::Helper::Nli;
        const std::string last = earlier.labelling && earlier.labelling->labeller == info.name
                                     ? workshop.index.placeNamed(earlier.labelling->model)
                                     : "";
        const ModelSource helper = findHelper(
            nli ? firstOf({methods.nli, last, nliModelOf(earlier, workshop.index)})
                : firstOf({methods.judge, last, info.judge}),
            std::format("The labeller '{}' needs {}.", info.name, nli ? "an NLI model" : "a judge"),
            workshop);
        (nli ? toolkit.helpers.nli : toolkit.helpers.judge) = helper;
        toolkit.helpers.judgesTurn = info.turn;
        labelling.model = helper.name;
        labelling.title += " (" + helper.name.substr(helper.name.rfind('/') + 1) + ")";
        parts.push_back(weightsDigestOf(helper, workshop));
    }
    labelling.signature = digestOfSet(std::move(parts));
    toolkit.labelling = labelling;
}

/// Labels that the run has already, where they are asked for by their title and cannot be made
/// anew.
std::optional<Labelling> keptLabelling(const Methods& methods, RunHeader header,
                                       const Registry& registry) {
    const bool canRun = std::ranges::any_of(registry.labellers, [&](const auto& plugin) {
        const LabellerInfo info = plugin->info();
        return info.name == methods.labeller &&
               (info.file.empty() || !methods.labellerFile.empty());
    });
    if (header.labelling) {
        header.earlierLabellings.push_back(*header.labelling);
    }
    const auto kept = std::ranges::find(header.earlierLabellings, caseFolded(methods.labeller),
                                        [](const Labelling& one) { return caseFolded(one.title); });
    return canRun || kept == header.earlierLabellings.end() ? std::nullopt : std::optional(*kept);
}

/// A table that was made for another run must not replace the labels that this one has.
void requireSomeLabel(const Toolkit& toolkit, const Run& run, const Workshop& workshop) {
    std::vector<Answered> answers;
    for (const Trial& trial : run.trials) {
        if (trial.seen) {
            answers.push_back(answeredOf(trial, toolkit.ownIds, toolkit.passages));
        }
    }
    const std::vector<Label> labels = toolkit.grader(
        answers, *loadHelpers(workshop.registry, {}, {}, workshop.stop), workshop.stop);
    if (!labels.empty() && std::ranges::count(labels, std::optional<bool>(),
                                              &Label::hallucinated) == std::ssize(labels)) {
        throw Error(std::format("{} labels no case of the run. Of the first: {}",
                                toolkit.methods.labellerFile, labels.front().note),
                    "Give the table that was made for this run's answers.");
    }
}

void addClusterer(Toolkit& toolkit, const Run* earlier, const RunHeader& header,
                  const Workshop& workshop) {
    const std::vector<std::string> detectors =
        samplingDetectorsOf(toolkit.detectors, workshop.registry);
    const auto waits = [&](const Trial& trial) {
        return header.imported ? isUnclustered(trial) : lacksDrawScores(trial, header, detectors);
    };
    if (earlier != nullptr && std::ranges::none_of(earlier->trials, waits)) {
        return;
    }
    if (!toolkit.helpers.nli) {
        const Result<ModelSource> nli = attempt([&] {
            return findHelper(firstOf({toolkit.methods.nli, nliModelOf(header, workshop.index)}),
                              "The sampling detectors need an NLI model.", workshop);
        });
        // Nobody asked for them in imported work, and there they say what they lack.
        if (!nli.ok() && header.imported && toolkit.methods.nli.empty()) {
            return;
        }
        toolkit.helpers.nli = nli.value();
    }
    toolkit.nliWeights = weightsDigestOf(*toolkit.helpers.nli, workshop);
}

void addEmbedder(Toolkit& toolkit, const Run* earlier, const RunHeader& header,
                 const Workshop& workshop) {
    const std::vector<std::string> detectors =
        samplingDetectorsOf(toolkit.detectors, workshop.registry, &Needs::signals);
    const auto waits = [&](const Trial& trial) {
        return lacksDrawScores(trial, header, detectors);
    };
    if (header.imported || (earlier != nullptr && std::ranges::none_of(earlier->trials, waits))) {
        return;
    }
    const ModelSource embedder =
        findHelper(firstOf({toolkit.methods.embedder, embedderOf(header, workshop.index)}),
                   "The four signals need a sentence model.", workshop);
    toolkit.helpers.embedder = embedder;
    toolkit.embedderWeights = weightsDigestOf(embedder, workshop);
}

/// The one that was asked for, or else the run's; empty for none.
std::filesystem::path libraryFor(const Methods& methods, const RunHeader& header,
                                 const ImageIndex& index) {
    const std::string name = firstOf({settingIn(header, setting::library), noLibrary});
    const std::string place = firstOf({methods.library, index.placeNamed(name)});
    if (place == name && name != noLibrary) {
        throw Error("The library that the run was audited against is not known on this machine.",
                    "Choose it again, or choose none.");
    }
    return place == noLibrary ? "" : place;
}

void addAuditor(Toolkit& toolkit, const Run* earlier, const RunHeader& header,
                const Workshop& workshop) {
    const Methods& methods = toolkit.methods;
    const std::vector<std::string> detectors =
        samplingDetectorsOf(toolkit.detectors, workshop.registry, &Needs::audit);
    const auto waits = [&](const Trial& trial) {
        return lacksDrawScores(trial, header, detectors);
    };
    if (earlier != nullptr && !needsOf(methods.detectors, workshop.registry).audit &&
        std::ranges::none_of(earlier->trials, waits)) {
        return;
    }
    // A station has one model of each kind.
    const auto choose = [&](const std::optional<ModelSource>& inUse, const std::string& asked,
                            const char* setting) {
        return inUse ? locationOf(*inUse)
                     : firstOf({asked, workshop.index.placeNamed(settingIn(header, setting))});
    };
    const HelperSources helpers = auditHelpersOf(
        choose(toolkit.helpers.nli, methods.nli, setting::auditNliModel),
        choose(toolkit.helpers.embedder, methods.embedder, setting::auditEmbedder), workshop);
    const ModelSource nli = toolkit.helpers.nli.emplace(helpers.nli.value_or(ModelSource()));
    const ModelSource embedder =
        toolkit.helpers.embedder.emplace(helpers.embedder.value_or(ModelSource()));

    const std::filesystem::path place = libraryFor(methods, header, workshop.index);
    Auditor indexer(workshop.registry, {.embedder = embedder}, workshop.options);
    indexer.openLibrary(place, workshop);
    toolkit.library = indexer.library();
    std::string library = noLibrary;
    if (toolkit.library) {
        library = std::format("library-{:.16}", toolkit.library->digest);
        workshop.index.rememberPlace(library, std::filesystem::absolute(place).string());
    }
    toolkit.auditSettings = {{setting::auditNliModel, nli.name},
                             {setting::auditEmbedder, embedder.name},
                             {setting::library, library},
                             {setting::audit, digestOfSet({std::to_string(auditVersion), library,
                                                           weightsDigestOf(nli, workshop),
                                                           weightsDigestOf(embedder, workshop)})}};
    toolkit.keepPassages = std::bind_front(&ImageIndex::rememberPassages, workshop.index);
}

void addSpanKit(Toolkit& toolkit, const Run* earlier, const RunHeader& header,
                const Workshop& workshop) {
    const std::vector<std::string> detectors =
        samplingDetectorsOf(toolkit.detectors, workshop.registry, &Needs::words);
    std::string file = toolkit.methods.span;
    if (earlier != nullptr && file.empty() &&
        std::ranges::none_of(earlier->trials, [&](const Trial& trial) {
            return lacksDrawScores(trial, header, detectors);
        })) {
        return;
    }
    const std::string stored = settingIn(header, setting::spanDetector);
    if (file.empty() && !stored.empty() && stored != nameOf(builtInSpanDetector())) {
        file = trainedFileOf(header, setting::spanDetector, workshop.index);
    }
    const auto trained = std::make_shared<const Trained>(spanDetectorAt(file));
    if (!stored.empty() && stored != nameOf(*trained)) {
        throw StoreError("The run's words were marked by another span detector.",
                         "Use the same, or give the new run another name.");
    }
    if (!file.empty()) {
        workshop.index.rememberPlace(nameOf(*trained), std::filesystem::absolute(file).string());
    }
    toolkit.span = spanKitOf(trained, workshop);
}

Passages passagesOf(const Run& run, const ImageIndex& index) {
    std::set<std::string> ids;
    std::ranges::transform(run.trials, std::inserter(ids, ids.end()), &Trial::passageId);
    return index.passages(ids);
}

} // namespace

ModelSource findHelper(const std::string& model, const std::string& need,
                       const Workshop& workshop) {
    try {
        ModelSource found = workshop.findModel(model);
        workshop.index.rememberPlace(found.name, locationOf(found));
        return found;
    } catch (const Error& error) {
        throw Error(need + ' ' + error.cause(), error.nextStep());
    }
}

LabellerInfo::Helper helperOfLabels(const Toolkit& toolkit) {
    if (!toolkit.labelling || toolkit.labelling->model.empty()) {
        return LabellerInfo::Helper::None;
    }
    return toolkit.helpers.judge ? LabellerInfo::Helper::Judge : LabellerInfo::Helper::Nli;
}

std::vector<Demand> demandsOf(const Toolkit& toolkit, const Registry& registry,
                              const engine::Options& options) {
    std::vector<Demand> demands;
    for (const auto& helper :
         {toolkit.helpers.nli, toolkit.helpers.judge, toolkit.helpers.embedder,
          toolkit.span.helpers.judge,
          toolkit.span.helpers.nli == toolkit.helpers.nli ? std::nullopt
                                                          : toolkit.span.helpers.nli}) {
        if (helper) {
            demands.push_back(demandOf(*helper, registry, options));
        }
    }
    return demands;
}

std::string nliModelOf(const RunHeader& header, const ImageIndex& index) {
    return index.placeNamed(firstOf({settingIn(header, setting::nliModel), usualNliModel}));
}

std::string embedderOf(const RunHeader& header, const ImageIndex& index) {
    return index.placeNamed(firstOf({settingIn(header, setting::embedder), usualEmbedder}));
}

std::string trainedFileOf(const RunHeader& header, const char* name, const ImageIndex& index) {
    const std::string stored = settingIn(header, name);
    const std::string file = stored.empty() ? "" : index.placeNamed(stored);
    if (!stored.empty() && file == stored) {
        throw Error(std::format("The run's {}, {}, is not known on this machine.", name, stored),
                    "Run its command again, with that file.");
    }
    return file;
}

void requireKnown(const Methods& methods, const Registry& registry) {
    std::string names;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        names += (names.empty() ? "" : ", ") + info.name;
    }
    for (const std::string& name : methods.detectors) {
        if (!registry.findDetector(name) && name != everyTokenDetector) {
            throw Error(std::format("There is no detector '{}'.", name),
                        std::format("Choose among {}.", names));
        }
    }
}

Toolkit toolkitOf(const Methods& methods, const Run* earlier, const Workshop& workshop) {
    const Registry& registry = workshop.registry;
    requireKnown(methods, registry);
    const RunHeader header = earlier != nullptr ? earlier->header : RunHeader();
    Toolkit toolkit{methods};
    std::vector<std::string>& asked = toolkit.methods.detectors;
    if (earlier == nullptr && asked.empty()) {
        asked = usualDetectors(registry);
    }
    if (!methods.library.empty()) {
        asked.emplace_back(auditDetector);
    }
    toolkit.detectors = joinedDetectors(header.detectors, asked, registry);
    toolkit.ownIds = workshop.index.ownIds(header.ownIdsKey);
    toolkit.passages = earlier != nullptr ? passagesOf(*earlier, workshop.index) : Passages();
    toolkit.labelling = keptLabelling(methods, header, registry);
    if (const std::string name = labellerFor(methods, earlier);
        !toolkit.labelling && name != noLabeller) {
        const Labeller& labeller = registry.labeller(name);
        addLabeller(toolkit, labeller, header, workshop);
        if (const LabellerInfo info = labeller.info();
            earlier != nullptr && !info.file.empty() && info.helper == LabellerInfo::Helper::None) {
            requireSomeLabel(toolkit, *earlier, workshop);
        }
    }
    const Needs needs = needsOf(toolkit.detectors, registry);
    if (needs.samples()) {
        addClusterer(toolkit, earlier, header, workshop);
    }
    if (needs.signals) {
        addEmbedder(toolkit, earlier, header, workshop);
    }
    if (needs.audit) {
        addAuditor(toolkit, earlier, header, workshop);
    }
    if (needs.words) {
        addSpanKit(toolkit, earlier, header, workshop);
    }
    checkHelpers(registry, toolkit.helpers);
    return toolkit;
}

Stale equip(RunHeader& header, const Toolkit& toolkit, const Registry& registry) {
    header.detectors = joinedDetectors(header.detectors, toolkit.detectors, registry);
    Settings added;
    if (const Needs needs = needsOf(header.detectors, registry);
        !header.imported && needs.samples()) {
        const auto choose = [&](const char* name, std::optional<int> given, int usual) {
            added[name] = firstOf({given ? std::to_string(*given) : "", settingIn(header, name),
                                   std::to_string(usual)});
        };
        if (needs.draws) {
            choose(setting::draws, toolkit.methods.draws, usualDraws);
        }
        choose(setting::seed, toolkit.methods.seed, 0);
    }
    if (!header.imported && !needsOf(header.detectors, registry).taps.empty()) {
        added[setting::traces] = std::to_string(tracesVersion);
    }
    if (toolkit.helpers.nli && !toolkit.nliWeights.empty()) {
        added[setting::nliModel] = toolkit.helpers.nli->name;
        added[setting::nliWeights] = toolkit.nliWeights;
    }
    if (toolkit.helpers.embedder && !toolkit.embedderWeights.empty()) {
        added[setting::embedder] = toolkit.helpers.embedder->name;
        added[setting::embedderWeights] = toolkit.embedderWeights;
    }
    if (const std::string other = differences(header.settings, added, "in the run", "now");
        !other.empty()) {
        throw StoreError("The run's draws or traces were made with other settings." + other,
                         "Use the same, or give the new run another name.");
    }
    header.settings.merge(added);
    if (toolkit.span.trained) {
        header.settings[setting::spanDetector] = nameOf(*toolkit.span.trained);
    }
    const std::string audited = settingIn(header, setting::audit);
    for (const auto& [name, value] : toolkit.auditSettings) {
        header.settings[name] = value;
    }
    return {toolkit.labelling && switchLabelling(header, *toolkit.labelling),
            audited != settingIn(header, setting::audit)};
}

} // namespace cebag
