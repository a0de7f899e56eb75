#include "core/experiment/scoring.h"

#include "core/extension/learnt_detector.h"
#include "core/stats/cebag.h"

#include <algorithm>
#include <cmath>

namespace cebag {

namespace {

bool lists(const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::count(names, name) > 0;
}

void score(Trial& trial, const Detector& detector, const std::string& name, bool imported) {
    Score& stored = trial.scores[name];
    if (imported && stored.value) {
        return;
    }
    const std::optional<Error> lack = lackOfAnswer(trial.seen->evidence);
    const Result<double> found =
        lack ? Result<double>(*lack) : attempt([&] { return detector.score(*trial.seen); });
    if (!found.ok()) {
        stored = {std::nullopt, found.error().what()};
    } else if (!std::isfinite(found.value())) {
        stored = {std::nullopt, "The score is not a finite number."};
    } else {
        // A negative zero would come back from the file as a plain one.
        stored = {found.value() + 0.0};
    }
}

} // namespace

Needs needsOf(const std::vector<std::string>& detectors, const Registry& registry) {
    Needs all;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        if (lists(detectors, info.name)) {
            for (const auto need : {&Needs::textPass, &Needs::draws, &Needs::perturbedDraws,
                                    &Needs::signals, &Needs::audit, &Needs::words}) {
                all.*need = all.*need || info.needs.*need;
            }
            all.taps.insert(info.needs.taps.begin(), info.needs.taps.end());
        }
    }
    return all;
}

std::vector<std::string> joinedDetectors(const std::vector<std::string>& first,
                                         const std::vector<std::string>& second,
                                         const Registry& registry) {
    // The cheap scores are always there, but one that samples must be asked for.
    std::vector<std::string> inputs;
    for (const auto& learnt : registry.learntDetectors) {
        if (const std::string name = learnt->info().name;
            lists(first, name) || lists(second, name)) {
            std::ranges::copy(samplingDetectorsOf(learnt->inputs(), registry),
                              std::back_inserter(inputs));
        }
    }
    std::vector<std::string> joined;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        if (lists(first, info.name) || lists(second, info.name) || lists(inputs, info.name) ||
            info.alwaysShown) {
            joined.push_back(info.name);
        }
    }
    for (const auto* names : {&first, &second}) {
        for (const std::string& name : *names) {
            if (!lists(joined, name)) {
                joined.push_back(name);
            }
        }
    }
    return joined;
}

void scoreAnswer(Trial& trial, const RunHeader& header, const Registry& registry) {
    for (const auto& detector : registry.detectors) {
        if (const DetectorInfo info = detector->info(); trial.seen && !info.needs.isExtra()) {
            score(trial, *detector, info.name, header.imported);
        }
    }
}

void scoreDraws(Trial& trial, const RunHeader& header, const std::vector<std::string>& detectors,
                const Registry& registry) {
    for (const auto& detector : registry.detectors) {
        const DetectorInfo info = detector->info();
        if (trial.seen && lists(detectors, info.name)) {
            score(trial, *detector, info.name, header.imported);
        }
    }
}

std::vector<std::string> samplingDetectorsOf(const std::vector<std::string>& detectors,
                                             const Registry& registry, bool Needs::* need) {
    std::vector<std::string> names;
    for (const auto& detector : registry.detectors) {
        if (const DetectorInfo info = detector->info();
            (need ? info.needs.*need : info.needs.samples()) && lists(detectors, info.name)) {
            names.push_back(info.name);
        }
    }
    return names;
}

bool isUnanswered(const Trial& trial) {
    return !trial.seen && trial.failure.empty();
}

bool isUnclustered(const Trial& trial) {
    return trial.seen && !trial.seen->draws.empty() && trial.seen->clusters.empty();
}

bool lacksDrawScores(const Trial& trial, const RunHeader& header,
                     const std::vector<std::string>& drawDetectors) {
    return trial.failure.empty() && (trial.seen || !header.imported) &&
           std::ranges::any_of(drawDetectors, [&](const std::string& name) {
               return !trial.scores.contains(name);
           });
}

bool lacksAudit(const Trial& trial, const RunHeader& header) {
    return trial.seen ? !trial.seen->audit : trial.failure.empty() && !header.imported;
}

bool lacksLabel(const Trial& trial, const RunHeader& header) {
    return header.labelling && trial.failure.empty() && (trial.seen || !header.imported) &&
           labellersLabel(header, trial) == nullptr;
}

bool switchLabelling(RunHeader& header, const Labelling& labelling) {
    std::vector<Labelling>& earlier = header.earlierLabellings;
    if (header.labelling) {
        earlier.push_back(*header.labelling);
    }
    const bool known = std::ranges::count(earlier, labelling) > 0;
    std::erase_if(earlier, [&](const Labelling& old) { return old.title == labelling.title; });
    header.labelling = labelling;
    return !known;
}

} // namespace cebag
