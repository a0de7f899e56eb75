#include "core/experiment/toolkit.h"

#include "core/domain/bytes.h"
#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

std::string firstOf(std::initializer_list<std::string> choices) {
    const auto* const found = std::ranges::find(choices, false, &std::string::empty);
    return found == choices.end() ? "" : *found;
}

ModelSource findHelper(const std::string& model, const std::string& need,
                       const Workshop& workshop) {
    try {
        return workshop.findModel(model);
    } catch (const Error& error) {
        throw Error(need + ' ' + error.cause(), error.nextStep());
    }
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
                                     ? earlier.labelling->model
                                     : "";
        const ModelSource helper = findHelper(
            nli ? firstOf({methods.nli, settingIn(earlier, setting::nliModel), last, usualNliModel})
                : firstOf({methods.judge, last, info.judge}),
            std::format("The labeller '{}' needs {}.", info.name, nli ? "an NLI model" : "a judge"),
            workshop);
        (nli ? toolkit.helpers.nli : toolkit.helpers.judge) = helper;
        labelling.model = helper.name;
        labelling.title += " (" + helper.name.substr(helper.name.rfind('/') + 1) + ")";
        parts.push_back(weightsDigestOf(helper.folder, workshop.stop));
    }
    labelling.signature = digestOfSet(std::move(parts));
    toolkit.labelling = labelling;
}

void addClusterer(Toolkit& toolkit, const Run* earlier, RunHeader header,
                  const Workshop& workshop) {
    header.detectors = toolkit.detectors;
    const auto waits = [&](const Trial& trial) {
        return header.imported
                   ? trial.seen && !trial.seen->draws.empty() && trial.seen->clusters.empty()
                   : lacksDrawScores(trial, header, workshop.registry);
    };
    if (earlier != nullptr && std::ranges::none_of(earlier->trials, waits)) {
        return;
    }
    if (!toolkit.helpers.nli) {
        const Result<ModelSource> nli = attempt([&] {
            return findHelper(
                firstOf({toolkit.methods.nli, settingIn(header, setting::nliModel), usualNliModel}),
                "The sampling detectors need an NLI model.", workshop);
        });
        // Nobody asked for them in imported work, and there they say what they lack.
        if (!nli.ok() && header.imported && toolkit.methods.nli.empty()) {
            return;
        }
        toolkit.helpers.nli = nli.value();
    }
    toolkit.nliWeights = weightsDigestOf(toolkit.helpers.nli->folder, workshop.stop);
}

} // namespace

void requireKnown(const Methods& methods, const Registry& registry) {
    std::string names;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        names += (names.empty() ? "" : ", ") + info.name;
    }
    for (const std::string& name : methods.detectors) {
        if (!registry.findDetector(name)) {
            throw Error(std::format("There is no detector '{}'.", name),
                        std::format("Choose among {}.", names));
        }
    }
    if (!methods.labeller.empty() && methods.labeller != noLabeller) {
        registry.labeller(methods.labeller);
    }
}

Toolkit toolkitOf(const Methods& methods, const Run* earlier, const Workshop& workshop) {
    const Registry& registry = workshop.registry;
    requireKnown(methods, registry);
    const RunHeader header = earlier != nullptr ? earlier->header : RunHeader();
    const bool usual = earlier == nullptr && methods.detectors.empty();
    Toolkit toolkit{methods, joinedDetectors(header.detectors,
                                             usual ? usualDetectors(registry) : methods.detectors,
                                             registry)};
    if (const std::string name = labellerFor(methods, earlier); name != noLabeller) {
        addLabeller(toolkit, registry.labeller(name), header, workshop);
    }
    if (needsOf(toolkit.detectors, registry).draws) {
        addClusterer(toolkit, earlier, header, workshop);
    }
    checkHelpers(registry, toolkit.helpers);
    return toolkit;
}

bool equip(RunHeader& header, const Toolkit& toolkit, const Registry& registry) {
    header.detectors = joinedDetectors(header.detectors, toolkit.detectors, registry);
    Settings added;
    if (!header.imported && needsOf(header.detectors, registry).draws) {
        const auto choose = [&](const char* name, std::optional<int> given, int usual) {
            added[name] = firstOf({given ? std::to_string(*given) : "", settingIn(header, name),
                                   std::to_string(usual)});
        };
        choose(setting::draws, toolkit.methods.draws, usualDraws);
        choose(setting::seed, toolkit.methods.seed, 0);
    }
    if (toolkit.helpers.nli && !toolkit.nliWeights.empty()) {
        added[setting::nliModel] = toolkit.helpers.nli->name;
        added[setting::nliWeights] = toolkit.nliWeights;
    }
    if (const std::string other = differences(header.settings, added, "in the run", "now");
        !other.empty()) {
        throw Error("The run's draws were made with other settings." + other,
                    "Use the same, or give the new run another name.");
    }
    header.settings.merge(added);
    return toolkit.labelling && switchLabelling(header, *toolkit.labelling);
}

} // namespace cebag
