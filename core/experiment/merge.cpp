#include "core/experiment/merge.h"

#include "core/experiment/fitting.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/experiment/start.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;

namespace {

/// What must be alike in all shards. A run that is merged into need only share the settings.
Settings termsOf(const RunHeader& header) {
    Settings terms = guidedOrNot(header.settings);
    std::string& detectors = terms["detectors"];
    for (const std::string& name : header.detectors) {
        detectors += (detectors.empty() ? "" : ",") + name;
    }
    terms["labeller"] =
        header.labelling ? header.labelling->title + ' ' + header.labelling->signature : noLabeller;
    terms["number of shards"] = std::to_string(header.shard.count);
    return terms;
}

void requireAlike(const Settings& first, const Settings& second, const fs::path& ofFirst,
                  const fs::path& ofSecond) {
    const std::string other = differences(first, second, "in the first", "in the second");
    if (!other.empty()) {
        throw Error(std::format("{} and {} are not of the same run.{}", ofFirst.string(),
                                ofSecond.string(), other),
                    "Merge only shards that were made with the same command.");
    }
}

void requireFinished(const Run& shard, const fs::path& path, const Registry& registry) {
    if (shard.header.imported) {
        throw Error(std::format("{} holds imported work, which has no shards.", path.string()),
                    "To put runs side by side, give them all to 'cebag report'.");
    }
    std::vector<std::string> helped =
        samplingDetectorsOf(shard.header.detectors, registry, &Needs::audit);
    std::ranges::copy(samplingDetectorsOf(shard.header.detectors, registry, &Needs::words),
                      std::back_inserter(helped));
    if (lacksEvidence(shard, {}, registry) ||
        std::ranges::any_of(shard.trials, [&](const Trial& trial) {
            return lacksLabel(trial, shard.header) || lacksDrawScores(trial, shard.header, helped);
        })) {
        throw Error(std::format("The shard {} is not finished.", path.string()),
                    "Run its command again, which resumes it.");
    }
}

Run joined(const std::vector<fs::path>& paths, const Registry& registry) {
    Run whole;
    std::map<int, fs::path> given;
    for (const fs::path& path : paths) {
        Run shard = readRun(path);
        requireFinished(shard, path, registry);
        if (given.empty()) {
            whole.header = shard.header;
        }
        requireAlike(termsOf(whole.header), termsOf(shard.header), paths.front(), path);
        const Shard& which = shard.header.shard;
        if (const auto [first, added] = given.emplace(which.index, path); !added) {
            throw Error(std::format("Shard {}/{} is repeated: it is both {} and {}.", which.index,
                                    which.count, first->second.string(), path.string()),
                        "Give each shard once.");
        }
        // Labels of an earlier labeller are kept only where every shard had that very one.
        std::erase_if(whole.header.earlierLabellings, [&](const Labelling& earlier) {
            return std::ranges::count(shard.header.earlierLabellings, earlier) == 0;
        });
        std::ranges::move(shard.trials, std::back_inserter(whole.trials));
        for (auto& [stage, blocks] : shard.seconds) {
            whole.seconds[stage].merge(blocks);
        }
    }
    for (int index = 0; index < whole.header.shard.count; ++index) {
        if (!given.contains(index)) {
            throw Error(std::format("Shard {}/{} is missing; {} of the {} were given.", index,
                                    whole.header.shard.count, given.size(),
                                    whole.header.shard.count),
                        "Give them all. They count from 0.");
        }
    }
    whole.header.shard = {};
    std::ranges::sort(whole.trials, {},
                      [](const Trial& trial) { return std::tie(trial.position, trial.id); });
    return whole;
}

std::size_t evidenceIn(const Trial& trial) {
    return trial.seen ? 1 + trial.seen->draws.size() + trial.seen->perturbedDraws.size() : 0;
}

/// From the observation that lost to its own, whatever that lacks.
void keepFindings(Trial& trial, const std::shared_ptr<const Observation>& other) {
    if (!other || !trial.seen) {
        return;
    }
    Observation& seen = changeable(trial);
    seen.audit = seen.audit ? seen.audit : other->audit;
    seen.words = seen.words ? seen.words : other->words;
    if (other->trace) {
        Trace both = seen.trace ? *seen.trace : Trace();
        both.insert(other->trace->begin(), other->trace->end());
        seen.trace = std::make_shared<const Trace>(std::move(both));
    }
}

void mergeInto(RunFile& file, const Run& whole, const fs::path& firstShard,
               const Registry& registry) {
    RunHeader header = file.header();
    if (header.imported || header.shard.count > 1) {
        throw Error(std::format("{} is {}, so it is left alone.", file.path().string(),
                                header.imported ? "imported work" : "itself a shard"),
                    "Choose another name for the merged run.");
    }
    requireAlike(guidedOrNot(header.settings), guidedOrNot(whole.header.settings), file.path(),
                 firstShard);
    header.settings.insert(whole.header.settings.begin(), whole.header.settings.end());
    header.detectors = joinedDetectors(header.detectors, whole.header.detectors, registry);
    // If the run has been labelled otherwise since, it stays so.
    const std::optional<Labelling> labelling =
        !header.labelling || header.labelling == whole.header.labelling ? whole.header.labelling
                                                                        : std::nullopt;
    if (labelling) {
        switchLabelling(header, *labelling);
    }
    std::map<std::string, const Trial*> byId;
    for (const Trial& trial : whole.trials) {
        byId[trial.id] = &trial;
    }
    const auto edit = [&](std::size_t, Trial& trial) {
        const Trial& theirs = *byId.at(trial.id);
        const bool richer = evidenceIn(theirs) >= evidenceIn(trial);
        const std::shared_ptr<const Observation> own = trial.seen;
        if (richer) {
            trial.seen = theirs.seen;
            trial.failure = theirs.failure;
        }
        keepFindings(trial, richer ? own : theirs.seen);
        for (const auto& [name, score] : theirs.scores) {
            if (richer || !trial.scores.contains(name)) {
                trial.scores[name] = score;
            }
        }
        if (const Label* label = labellersLabel(whole.header, theirs); labelling && label) {
            trial.labels[labelling->title] = *label;
        }
        trial.review = trial.review ? trial.review : theirs.review;
        trial.claimReviews.insert(theirs.claimReviews.begin(), theirs.claimReviews.end());
    };
    file.commit({header, file.everyTrial(), edit, whole.seconds});
}

} // namespace

void mergeRuns(const std::vector<fs::path>& shards, const fs::path& out, const Registry& registry) {
    RunFile file(out);
    Run whole = joined(shards, registry);
    if (file.holdsRun()) {
        mergeInto(file, whole, shards.front(), registry);
    } else {
        file.create(std::move(whole));
    }
    for (const DetectorInfo& detector : tokenDetectorsIn(file.header(), registry)) {
        refit(file, detector, registry, {});
    }
}

} // namespace cebag
