#include "core/report/scores.h"

#include "core/risk/token_labels.h"

#include <algorithm>

namespace cebag {

namespace {

std::optional<double> secondsPerCase(const Run& run, const Needs& needs) {
    std::map<int, double> sizes;
    for (const Trial& trial : run.trials) {
        ++sizes[trial.block];
    }
    double total = 0;
    for (const auto& [stage, needed] : {std::pair(Stage::Answer, true),
                                        {Stage::TextPass, needs.textPass},
                                        {Stage::Draws, needs.draws},
                                        {Stage::PerturbedDraws, needs.perturbedDraws},
                                        {Stage::Clusters, needs.draws || needs.perturbedDraws},
                                        {Stage::CoolDraws, needs.signals},
                                        {Stage::Signals, needs.signals},
                                        {Stage::Audit, needs.audit},
                                        {Stage::Traces, !needs.taps.empty()},
                                        {Stage::Words, needs.words}}) {
        if (!needed) {
            continue;
        }
        double seconds = 0;
        double cases = 0;
        if (const auto timed = run.seconds.find(stage); timed != run.seconds.end()) {
            for (const auto& [block, taken] : timed->second) {
                seconds += taken;
                cases += sizes[block];
            }
        }
        if (cases == 0) {
            return std::nullopt;
        }
        total += seconds / cases;
    }
    return total;
}

void describeFitting(DetectorReport& scored, const Run& run, const DetectorInfo& info) {
    scored.learnt = true;
    scored.outdated = lacksFitting(run, info);
    if (const auto fitting = run.header.fittings.find(info.name);
        fitting != run.header.fittings.end()) {
        const std::string labels =
            ' ' + fitting->second.labels +
            (scored.outdated ? " Labels or cases have changed since it was trained." : "");
        scored.fitted = true;
        scored.summary += labels;
        scored.method += labels;
    } else if (!run.header.imported) {
        scored.missing = "It is trained once the whole run is finished.";
    }
}

} // namespace

DetectorReport scoredBy(const std::string& detector, const Report& report, const Registry& registry,
                        const FoldOptions& folds) {
    const Run& run = *report.run;
    DetectorReport scored{.name = detector,
                          .title = detector,
                          .summary = "A column of scores that were computed elsewhere.",
                          .scores = storedScores(run, detector)};
    if (const std::optional<DetectorInfo> info = registry.findDetector(detector)) {
        scored.title = info->title;
        scored.summary = info->summary;
        scored.method = info->method;
        scored.needs = info->needs;
        scored.secondsPerCase = secondsPerCase(run, info->needs);
    }
    if (const auto given = run.header.published.find(detector);
        given != run.header.published.end()) {
        scored.published = given->second;
    }
    const auto learnt = std::ranges::find(registry.learntDetectors, detector,
                                          [](const auto& plugin) { return plugin->info().name; });
    scored.learnt = learnt != registry.learntDetectors.end();
    if (scored.learnt && !anyIn(scored.scores)) {
        try {
            scored.scores = outOfFold(run, **learnt, folds);
            scored.fitted = true;
        } catch (const Error& error) {
            scored.missing = error.what();
        }
    }
    if (const auto onTraces = registry.findTokenDetector(detector)) {
        describeFitting(scored, run, onTraces->info());
    }
    if (scored.missing.empty() && !anyIn(scored.scores)) {
        scored.missing = whyNoScore(run, detector);
    }
    return scored;
}

} // namespace cebag
