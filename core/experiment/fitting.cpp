#include "core/experiment/fitting.h"

#include "core/stats/cebag.h"
#include "core/training/token_folds.h"

#include <cmath>

namespace cebag {

std::vector<DetectorInfo> tokenDetectorsIn(const RunHeader& header, const Registry& registry) {
    std::vector<DetectorInfo> infos;
    for (const std::string& name : header.detectors) {
        if (const auto detector = registry.findTokenDetector(name)) {
            infos.push_back(detector->info());
        }
    }
    return infos;
}

void refit(RunFile& file, const DetectorInfo& detector, const Registry& registry,
           const FoldOptions& options) {
    const Run run = file.copy();
    if (!lacksFitting(run, detector)) {
        return;
    }
    const Syllabus syllabus = syllabusOf(run, detector.needs.taps);
    const Result<std::vector<Marks>> marks = attempt([&] {
        return marksOutOfFold(syllabus, *registry.findTokenDetector(detector.name), options);
    });
    throwIfStopped(options.stop);
    std::map<std::size_t, std::size_t> places;
    for (const TokenSpecimen& specimen : syllabus.specimens) {
        places.emplace(specimen.trial, places.size());
    }
    const auto store = [&](std::size_t at, Trial& trial) {
        trial.marks.erase(detector.name);
        if (!places.contains(at)) {
            // A trace that failed has left its own reason.
            if (trial.seen) {
                const Error untraced("No trace of its answer was recorded.", "Finish the run.");
                trial.scores.try_emplace(
                    detector.name, std::nullopt,
                    lackOfAnswer(trial.seen->evidence).value_or(untraced).what());
            }
            return;
        }
        const Marks own = marks.ok() ? marks.value()[places.at(at)] : Marks{NAN};
        if (!std::isfinite(own.score)) {
            trial.scores[detector.name] = {std::nullopt, marks.ok()
                                                             ? "The score is not a finite number."
                                                             : marks.error().what()};
            return;
        }
        // A negative zero would come back from the file as a plain one.
        trial.scores[detector.name] = {own.score + 0.0};
        if (!own.tokens.empty()) {
            trial.marks[detector.name] = own.tokens;
        }
    };
    RunHeader header = file.header();
    header.fittings[detector.name] = syllabus.fitting;
    file.commit({header, file.everyTrial(), store});
}

} // namespace cebag
