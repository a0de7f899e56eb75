#include "core/experiment/outside.h"

#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/report/csv_tables.h"

#include <algorithm>

namespace cebag {

namespace {

std::vector<std::string> namesOfDetectors(const Registry& registry) {
    std::vector<std::string> names;
    for (const DetectorInfo& info : registry.detectorInfos()) {
        names.push_back(info.name);
    }
    return names;
}

} // namespace

Run adopt(ImportedRun imported, const Registry& registry, const ImageIndex& index) {
    Run run = std::move(imported.run);
    RunHeader& header = run.header;
    header.imported = true;
    header.detectors = joinedDetectors(header.detectors, namesOfDetectors(registry), registry);
    assignBlocks(run.trials);
    std::vector<std::string> digests;
    digests.reserve(run.trials.size());
    for (Trial& trial : run.trials) {
        // The file's ids count, or another file with the same cases would replace them in the
        // index.
        const auto own = imported.ownIds.find(trial.id);
        digests.push_back(digestOf(trial) + (own == imported.ownIds.end() ? "" : own->second));
        scoreAnswer(trial, header, registry);
        scoreDraws(trial, header, registry);
        // A row with no label is unlabelled for good, rather than waiting for its labeller.
        if (header.labelling && lacksLabel(trial, header)) {
            trial.labels[header.labelling->title] = Label::none("The file gave it no label.");
        }
    }
    // Our own export names the cases as its run did, so that its own ids are found again.
    header.settings.try_emplace(setting::cases, digestOfSet(std::move(digests)));
    index.rememberOwnIds(settingIn(header, setting::cases), imported.ownIds);
    return run;
}

OwnIds ownIdsOf(const RunHeader& header, const ImageIndex& index) {
    return index.ownIds(settingIn(header, setting::cases));
}

std::vector<std::string> addScores(RunFile& file, const std::filesystem::path& table,
                                   const ImportOptions& options, const Registry& registry,
                                   const ImageIndex& index) {
    Run run = file.copy();
    const std::vector<std::string> plugins = namesOfDetectors(registry);
    std::vector<std::string> reserved = caseColumns();
    reserved.insert(reserved.end(), plugins.begin(), plugins.end());
    std::vector<std::string> notes =
        joinScores(run, ownIdsOf(run.header, index), table, options, reserved);
    file.commit({run.header, file.everyTrial(), [&](std::size_t at, Trial& trial) {
                     std::erase_if(trial.scores, [&](const auto& score) {
                         return std::ranges::count(plugins, score.first) == 0;
                     });
                     trial.scores.merge(run.trials[at].scores);
                 }});
    return notes;
}

} // namespace cebag
