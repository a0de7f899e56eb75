#include "core/experiment/single_case.h"

#include "core/experiment/scoring.h"
#include "core/experiment/settings.h"
#include "core/experiment/toolkit.h"
#include "core/inference/demands.h"
#include "core/risk/signals.h"

namespace cebag {

HelperSources checkRiskModel(const RiskModel& risk, const ModelSource& model,
                             const engine::Options& options, const Protocol& protocol,
                             const Workshop& workshop) {
    const Registry& registry = workshop.registry;
    RunHeader header{
        .model = model.name,
        .settings = settingsFor(model, resolvedFor(model, registry, options), protocol, workshop)};
    requireSameModel(risk, header);
    for (const std::string& input : risk.inputs) {
        if (const std::optional<DetectorInfo> info = registry.findDetector(input);
            !info || info->needs.draws || info->needs.audit || info->needs.marks()) {
            throw Error("The risk model takes the score '" + input +
                            "', which a single question does not get.",
                        "Apply it to a run that has that score, or fit another.");
        }
    }
    HelperSources helpers;
    if (needsOf(risk.inputs, registry).signals) {
        const RunHeader fitted{.settings = risk.origin.settings};
        const auto find = [&](const std::string& name, const char* weights) {
            const ModelSource helper = workshop.findModel(name);
            header.settings[weights] = weightsDigestOf(helper, workshop);
            return helper;
        };
        helpers.nli = find(nliModelOf(fitted, workshop.index), setting::nliWeights);
        helpers.embedder = find(embedderOf(fitted, workshop.index), setting::embedderWeights);
        requireSameModel(risk, header);
    }
    return helpers;
}

Observation withSignals(Model& model, const Query& query, Evidence answer, const Protocol& protocol,
                        Services& helpers, const std::stop_token& stop) {
    std::vector draws(coolDrawCount, DrawQuery{model.viewsOf(query.images, protocol),
                                               query.question, coolSampling, true, query.passage});
    for (std::uint64_t seed = 0; DrawQuery& draw : draws) {
        draw.sampling.seed = ++seed;
    }
    Observation seen{std::move(answer)};
    for (const Result<Draw>& drawn : model.draw(draws, protocol, stop)) {
        seen.coolDraws.push_back(drawn.value());
    }
    const SignalQuery asked{query.question, seen.evidence.answer, seen.coolDraws, query.passage};
    seen.signals = signalsOf({&asked, 1}, helpers, stop).front();
    return seen;
}

Trial trialOf(const std::string& question, Observation seen, const RiskModel& risk,
              const Registry& registry) {
    Trial trial{.question = question};
    if (seen.evidence.stop == StopReason::Given) {
        trial.givenAnswer = seen.evidence.answer;
    }
    trial.seen = std::make_shared<const Observation>(std::move(seen));
    scoreAnswer(trial, {}, registry);
    scoreDraws(trial, {}, samplingDetectorsOf(risk.inputs, registry), registry);
    return trial;
}

} // namespace cebag
