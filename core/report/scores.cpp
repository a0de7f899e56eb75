#include "core/report/scores.h"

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
                                        {Stage::Audit, needs.audit}}) {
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
    if (scored.missing.empty() && !anyIn(scored.scores)) {
        scored.missing = whyNoScore(run, detector);
    }
    return scored;
}

} // namespace cebag
