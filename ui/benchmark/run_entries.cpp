#include "ui/benchmark/run_entries.h"

#include "core/experiment/plan.h"
#include "core/experiment/settings.h"
#include "core/identity/ids.h"
#include "ui/figures/convert.h"

namespace cebag::ui {

namespace {

Source absentImage(const Trial& trial) {
    const auto read = [known = !trial.imageIds.empty()]() -> std::string {
        if (known) {
            throw Error("This case's image is not on this machine.",
                        "Point at its folder with Run > Look for the images.");
        }
        throw Error("The run has no image for this case.",
                    "Its question, its answer and its label are all that is known.");
    };
    return std::make_shared<const ImageSource>(ImageSource{.read = read});
}

Findings findingsOf(const Trial& trial, const RunHeader& header) {
    Findings findings{
        modelLabelOf(header),
        header.imported ? "imported"
                        : settingsLine(nameOf(engineOptionsOf(header).precision), header.protocol)};
    if (trial.seen) {
        std::vector<AnswerToken>& tokens = findings.own.emplace(trial.seen->evidence).tokens;
        // Imported numbers may come without their tokens, which would all pass for one character.
        if (std::ranges::count(tokens, "", &AnswerToken::text) == std::ssize(tokens)) {
            for (std::size_t i = 0; i < tokens.size(); ++i) {
                tokens[i].text = '#' + std::to_string(i + 1);
            }
        }
    } else if (!trial.failure.empty()) {
        findings.failure = Error(trial.failure, "The run counts this case as failed.");
    }
    if (const auto score = trial.scores.find("cebag"); score != trial.scores.end()) {
        findings.score = score->second.value;
    }
    return findings;
}

} // namespace

std::vector<EntryPointer> entriesOf(const Selection& selection, const ImageIndex& index) {
    const Run& run = *selection.report->run;
    const OwnIds ownIds = index.ownIds(run.header.ownIdsKey);
    const auto findById = index.finder({}, {});
    auto scores = std::make_shared<std::vector<double>>();
    for (const Trial& trial : run.trials) {
        if (const auto score = trial.scores.find("cebag"); score != trial.scores.end()) {
            if (const std::optional<double> value = score->second.value) {
                scores->push_back(*value);
            }
        }
    }
    std::ranges::sort(*scores);

    const QString collection = selection.title + ": " + qString(titleOf(run.header));
    const QString labeller = qString(run.header.labelling.value_or(Labelling()).labeller);
    std::vector<EntryPointer> entries;
    for (const std::size_t at : selection.trials) {
        const Trial& trial = run.trials.at(at);
        Case source{.images = findImages(trial, findById),
                    .question = trial.question,
                    .reference = trial.reference,
                    .closed = trial.closed};
        source.passage = index.passage(trial.passageId);
        if (source.images.empty() && (source.passage.empty() || !trial.imageIds.empty())) {
            source.images = {absentImage(trial)};
        }
        if (ownIds.contains(trial.id) || isCaseId(trial.id)) {
            source.ownId = ownIds.contains(trial.id) ? ownIds.at(trial.id) : trial.id;
        } else {
            source.id = trial.id;
        }
        const Label* label = labellersLabel(run.header, trial);
        entries.push_back(std::make_shared<CaseEntry>(collection, std::move(source),
                                                      findingsOf(trial, run.header)));
        entries.back()->inRun = {at,           labeller, label != nullptr ? *label : Label(),
                                 trial.review, scores,   selection.report->run};
    }
    return entries;
}

} // namespace cebag::ui
