#include "core/experiment/outside.h"

#include "core/experiment/plan.h"
#include "core/experiment/scoring.h"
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

void adopt(Run& run, const Registry& registry) {
    RunHeader& header = run.header;
    header.imported = true;
    std::vector<std::string> possible = namesOfDetectors(registry);
    // No file gives what these take, and an audit must be asked for.
    std::erase_if(possible, [&](const std::string& name) {
        const Needs needs = needsOf({name}, registry);
        return needs.signals || needs.audit || needs.marks();
    });
    header.detectors = joinedDetectors(header.detectors, possible, registry);
    assignBlocks(run.trials);
    const std::vector<std::string> sampling = samplingDetectorsOf(header.detectors, registry);
    for (Trial& trial : run.trials) {
        scoreAnswer(trial, header, registry);
        scoreDraws(trial, header, sampling, registry);
        // A row with no label is unlabelled for good, rather than waiting for its labeller.
        if (header.labelling && lacksLabel(trial, header)) {
            trial.labels[header.labelling->title] = Label::none("The file gave it no label.");
        }
    }
}

void store(ImportedRun imported, RunFile& file, const ImageIndex& index) {
    imported.run.header.ownIdsKey = index.rememberOwnIds(imported.ownIds);
    index.rememberPassages(imported.passages);
    file.create(std::move(imported.run));
}

std::vector<std::string> addScores(RunFile& file, const std::filesystem::path& table,
                                   const ImportOptions& options, const Registry& registry,
                                   const ImageIndex& index) {
    Run run = file.copy();
    const std::vector<std::string> plugins = namesOfDetectors(registry);
    std::vector<std::string> reserved = caseColumns();
    reserved.insert(reserved.end(), plugins.begin(), plugins.end());
    std::vector<std::string> notes =
        joinScores(run, index.ownIds(run.header.ownIdsKey), table, options, reserved);
    file.commit({run.header, file.everyTrial(), [&](std::size_t at, Trial& trial) {
                     std::erase_if(trial.scores, [&](const auto& score) {
                         return std::ranges::count(plugins, score.first) == 0;
                     });
                     trial.scores.merge(run.trials[at].scores);
                 }});
    return notes;
}

} // namespace cebag
