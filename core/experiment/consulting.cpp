#include "core/experiment/consulting.h"

#include "core/experiment/settings.h"
#include "core/experiment/toolkit.h"
#include "core/risk/token_labels.h"
#include "core/stats/cebag.h"

#include <format>

namespace cebag {

HelperSources spanHelpersOf(const std::string& nli, const std::string& reader, Settings& settings,
                            const Workshop& workshop) {
    const ModelSource entailer = findHelper(nli.empty() ? usualNliModel : nli,
                                            "The span detector needs an NLI model.", workshop);
    const ModelSource language = findHelper(reader.empty() ? usualReader : reader,
                                            "The span detector needs a language model.", workshop);
    HelperSources helpers{entailer, language};
    checkHelpers(workshop.registry, helpers);
    settings[setting::nliModel] = entailer.name;
    settings[setting::nliWeights] = weightsDigestOf(entailer, workshop);
    settings[setting::readerWeights] = weightsDigestOf(language, workshop);
    return helpers;
}

Trained spanDetectorAt(const std::string& file) {
    Trained trained = file.empty() ? builtInSpanDetector() : readTrained(file);
    featureSetOf(trained);
    return trained;
}

std::vector<std::string> modelsOf(const Trained& trained, const ImageIndex& index) {
    return {nliModelOf({.settings = trained.settings}, index), index.placeNamed(trained.model)};
}

SpanKit spanKitOf(const TrainedPointer& trained, const Workshop& workshop) {
    const std::vector<std::string> models = modelsOf(*trained, workshop.index);
    Settings here;
    SpanKit kit{trained, spanHelpersOf(models[0], models[1], here, workshop)};
    if (const std::string other =
            differences(trained->settings, here, "when it was trained", "here");
        !other.empty()) {
        throw Error("The span detector was trained with other models of these names." + other,
                    "Use the same, or train one with these.");
    }
    return kit;
}

void checkTrained(const Trained& trained, const ModelSource& model, const Protocol& protocol,
                  const Workshop& workshop) {
    if (trained.detector == spanDetector) {
        throw Error("A span detector reads only text, and belongs to no answering model.",
                    "Give it to 'audit' or 'evaluate' with --span.");
    }
    Settings here = settingsFor(model, workshop.options, protocol, workshop);
    here[setting::traces] = std::to_string(tracesVersion);
    requireSameModel(trained, model.name, here);
}

namespace {

std::vector<Opinion> opinionsOn(const Query& query, const Evidence& answer,
                                std::span<const TrainedPointer> detectors, Model& model,
                                const Protocol& protocol, const Registry& registry,
                                const std::stop_token& stop) {
    std::vector<Opinion> opinions;
    Taps taps;
    for (const TrainedPointer& trained : detectors) {
        const auto detector = registry.findTokenDetector(trained->detector);
        if (!detector) {
            throw Error(
                std::format("A trained {} does not mark an answer's tokens.", trained->detector),
                "To answer with it, give it as --guide.");
        }
        opinions.push_back({trained, detector->info().title});
        taps.merge(detector->info().needs.taps);
    }
    if (opinions.empty() || lackOfAnswer(answer)) {
        return {};
    }
    const Posed posed{model.viewsOf(query.images, protocol), query.question, std::nullopt,
                      query.passage, idsOf(answer)};
    const Trace trace = model.trace({&posed, 1}, taps, protocol, stop).front().value();
    const std::optional<Traced> traced = tracedOf(answer, &trace, taps);
    if (!traced) {
        return {};
    }
    for (std::size_t at = 0; at < opinions.size(); ++at) {
        opinions[at].marks = registry.findTokenDetector(detectors[at]->detector)
                                 ->mark(detectors[at]->learnt, {&*traced, 1})
                                 .at(0);
    }
    return opinions;
}

} // namespace

Counsel counselOn(const Query& query, const Evidence& answer, const Advisers& advisers,
                  Model& model, const Protocol& protocol, const Registry& registry,
                  const std::stop_token& stop) {
    Counsel counsel{opinionsOn(query, answer, advisers.detectors, model, protocol, registry, stop)};
    for (const TrainedPointer& guide : advisers.guides) {
        const Query guided{query.images, query.question, std::nullopt, query.passage,
                           guideOf(guide, registry)};
        counsel.guided.emplace_back(titleOf(*guide, registry),
                                    model.ask(guided, protocol, {}, stop));
    }
    return counsel;
}

} // namespace cebag
