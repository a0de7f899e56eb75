#include "core/report/scores.h"

#include "core/report/groups.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cebag {

namespace {

using Scores = std::vector<std::optional<double>>;

bool anyIn(const Scores& scores) {
    return std::ranges::any_of(scores, [](const auto& score) { return score.has_value(); });
}

std::string whyNoScore(const Run& run, const std::string& detector) {
    std::map<std::string, std::size_t> reasons;
    for (const Trial& trial : run.trials) {
        const auto score = trial.scores.find(detector);
        if (score != trial.scores.end() && !score->second.reason.empty()) {
            ++reasons[score->second.reason];
        }
    }
    const auto commonest =
        std::ranges::max_element(reasons, {}, [](const auto& reason) { return reason.second; });
    return commonest == reasons.end() ? "It has not scored any case." : commonest->first;
}

/// For each trial; empty for one that lacks any of them.
std::vector<std::vector<double>> inputsOf(const Run& run, const LearntDetector& learnt) {
    const std::vector<std::string> names = learnt.inputs();
    std::vector<std::vector<double>> inputs(run.trials.size());
    for (const std::string& name : names) {
        const Scores scores = storedScores(run, name);
        if (!anyIn(scores)) {
            throw Error("It is learnt from " + name + ", which has no scores.",
                        whyNoScore(run, name));
        }
        for (std::size_t i = 0; i < scores.size(); ++i) {
            if (const std::optional<double>& score = scores[i]) {
                inputs[i].push_back(*score);
            }
        }
    }
    for (std::vector<double>& own : inputs) {
        own.resize(own.size() == names.size() ? own.size() : 0);
    }
    return inputs;
}

/// Throws if any fold cannot be fitted: scoring only the others would take a fifth of the cases
/// away from every detector.
Scores outOfFold(const Report& report, const LearntDetector& learnt, const std::stop_token& stop) {
    const std::vector<std::vector<double>> inputs = inputsOf(*report.run, learnt);
    // Over all the trials, so that a case keeps its fold while a run goes on.
    std::vector<std::size_t> trials(inputs.size());
    std::iota(trials.begin(), trials.end(), 0);
    const std::vector<std::uint32_t> groups = groupNumbers(*report.run, trials);
    std::erase_if(trials, [&](std::size_t i) { return inputs[i].empty(); });
    // A fit may depend on the order of its examples.
    std::ranges::sort(trials, {}, [&](std::size_t i) {
        return std::pair<const std::vector<double>&, bool>(inputs[i], isHallucinated(report, i));
    });

    Scores scores(inputs.size());
    for (std::uint32_t fold = 0; fold < foldCount; ++fold) {
        throwIfStopped(stop);
        std::vector<std::size_t> held;
        std::vector<LearntDetector::Example> examples;
        for (const std::size_t i : trials) {
            if (groups[i] % foldCount == fold) {
                held.push_back(i);
            } else if (report.labels[i]) {
                examples.push_back({inputs[i], isHallucinated(report, i)});
            }
        }
        const LearntDetector::Scorer scorer = held.empty() ? nullptr : learnt.fit(examples);
        for (const std::size_t i : held) {
            if (const double score = scorer(inputs[i]); std::isfinite(score)) {
                scores[i] = score;
            }
        }
    }
    return scores;
}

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
                                        {Stage::Clusters, needs.draws || needs.perturbedDraws}}) {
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

Scores storedScores(const Run& run, const std::string& detector) {
    Scores scores(run.trials.size());
    std::ranges::transform(run.trials, scores.begin(), [&](const Trial& trial) {
        const auto score = trial.scores.find(detector);
        return score == trial.scores.end() ? std::nullopt : score->second.value;
    });
    return scores;
}

DetectorReport scoredBy(const std::string& detector, const Report& report, const Registry& registry,
                        const std::stop_token& stop) {
    const Run& run = *report.run;
    DetectorReport scored{.name = detector,
                          .title = detector,
                          .summary = "A column of scores that were computed elsewhere.",
                          .scores = storedScores(run, detector)};
    if (const std::optional<DetectorInfo> info = registry.findDetector(detector)) {
        scored.title = info->title;
        scored.summary = info->summary;
        scored.needs = info->needs;
        scored.secondsPerCase = secondsPerCase(run, info->needs);
    }
    if (const auto given = run.header.published.find(detector);
        given != run.header.published.end()) {
        scored.published = given->second;
    }
    const auto learnt = std::ranges::find(registry.learntDetectors, detector,
                                          [](const auto& plugin) { return plugin->info().name; });
    if (learnt != registry.learntDetectors.end() && !anyIn(scored.scores)) {
        try {
            scored.scores = outOfFold(report, **learnt, stop);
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
