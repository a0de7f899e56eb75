#include "core/risk/risk_model.h"

#include "core/learn/familiarity.h"
#include "core/risk/folds.h"

#include <algorithm>
#include <format>

namespace cebag {

namespace {

std::string nameOrNone(const std::string& model) {
    return model.empty() ? "an unnamed model" : model;
}

/// int8 changes a quarter of the answers, and the other precisions next to none.
Settings withCoarsePrecision(Settings settings) {
    if (const auto found = settings.find(setting::precision);
        found != settings.end() && found->second != "int8") {
        found->second = "float32 or bfloat16";
    }
    return settings;
}

std::string whyUnlike(const RiskModel& model, const Trial& trial, const Features& features) {
    if (trial.givenAnswer.has_value() != model.origin.givenAnswers) {
        return model.origin.givenAnswers
                   ? "It learnt from answers that were given to the model, and this is its own."
                   : "It learnt from the model's own answers, and this one was given to it.";
    }
    if (std::string why = model.familiarity ? whyUnlike(*model.familiarity, features) : "";
        !why.empty()) {
        return why;
    }
    const auto scores = std::span(model.stack.signals).last(features.inputs.size());
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const learn::Signal& known = scores[i];
        if (features.inputs[i] < known.lowest - known.deviation ||
            features.inputs[i] > known.highest + known.deviation) {
            return std::format("Its {} is {:.3g}, and theirs lay from {:.3g} to {:.3g}.",
                               known.title, features.inputs[i], known.lowest, known.highest);
        }
    }
    return {};
}

std::string whyNoFeatures(const RiskModel& model, const Trial& trial) {
    for (const std::string& name :
         trial.failure.empty() ? model.inputs : std::vector<std::string>()) {
        const auto found = trial.scores.find(name);
        if (found == trial.scores.end() || !found->second.value) {
            return std::format("It has no score by {}.{}", name,
                               found == trial.scores.end() ? "" : ' ' + found->second.reason);
        }
    }
    return trial.failure;
}

} // namespace

std::string Origin::setting(const std::string& name) const {
    return settings.contains(name) ? settings.at(name) : "";
}

void requireSameModel(const RiskModel& model, const RunHeader& answers) {
    const Origin& origin = model.origin;
    const std::string weights = settingIn(answers, setting::weights);
    const bool byWeights = !weights.empty() && !origin.setting(setting::weights).empty();
    if (byWeights ? weights != origin.setting(setting::weights) : answers.model != origin.model) {
        throw Error(
            std::format("The risk model was fitted on answers by {}, and these are by {}.",
                        nameOrNone(origin.model),
                        answers.model == origin.model ? "other weights of that name"
                                                      : nameOrNone(answers.model)),
            "Its risks would mean nothing here. Fit one on this model's answers; for a table, "
            "--model-name says whose they are.");
    }
    if (const std::string other =
            differences(withCoarsePrecision(origin.settings), withCoarsePrecision(answers.settings),
                        "when it was fitted", "here");
        !other.empty()) {
        throw Error("The risk model was fitted under other settings." + other,
                    "Use the same, or fit one under these.");
    }
}

Reading readingOf(const RiskModel& model, const Trial& trial) {
    const std::optional<Features> features = featuresOf(trial, model.inputs);
    if (!features) {
        return {.advice = {.reason = whyNoFeatures(model, trial)}};
    }
    Reading reading;
    std::string unlike;
    try {
        reading.signals = model.stack.signalsOf(*features);
        unlike = whyUnlike(model, trial, *features);
    } catch (const Error& error) {
        return {.advice = {.reason = error.cause()}};
    }
    reading.logit = model.stack.logitOf(reading.signals);
    if (!std::isfinite(reading.logit)) {
        return {.advice = {.reason = "Its signals are too large to weigh."}};
    }
    reading.risk = model.calibrator.risk(reading.logit);
    if (!unlike.empty()) {
        reading.advice.reason =
            "This case is unlike those that the risk model learnt from. " + unlike;
    } else {
        reading.advice = {reading.risk,
                          {std::min(reading.risk, model.band.low.at(reading.logit)),
                           std::max(reading.risk, model.band.high.at(reading.logit))}};
    }
    return reading;
}

std::string describe(const Advice& advice) {
    if (!advice.risk) {
        return "No probability. " + advice.reason;
    }
    const long tenths = std::lround(*advice.risk * 10);
    std::string share = std::format("About {} in 10", tenths);
    if (tenths == 0 || tenths == 10) {
        share = tenths == 0 ? "Fewer than 1 in 20" : "More than 19 in 20";
    }
    return std::format("{} answers like this were wrong (95% interval {:.0f}% to {:.0f}%).", share,
                       std::floor(100 * advice.interval.low),
                       std::ceil(100 * advice.interval.high));
}

std::string describe(const RiskModel& model) {
    const Origin& origin = model.origin;
    return std::format("Risk model “{}”, fitted on {} answers of {} by {}{}, with labels from {}.",
                       model.basis, origin.cases, origin.dataset,
                       modelLabelOf({.model = nameOrNone(origin.model), .caveat = origin.caveat}),
                       origin.protocol.empty() ? "" : " under protocol " + origin.protocol,
                       origin.labeller);
}

} // namespace cebag
