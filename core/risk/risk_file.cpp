#include "core/domain/bytes.h"
#include "core/files/save.h"
#include "core/json/json_file.h"
#include "core/learn/experts.h"
#include "core/learn/familiarity.h"
#include "core/risk/risk_model.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace cebag {

namespace fs = std::filesystem;
using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curve, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RiskBand, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Logistic, weights, intercept)

namespace learn {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signal, title, mean, deviation, lowest, highest, gap)
}

namespace {

constexpr const char* formatKey = "cebag_risk";
constexpr int formatVersion = 1;
constexpr std::uintmax_t sizeLimit = 64'000'000;

/// The one list of the plain fields, for reading and for writing.
template <typename Model, typename Visit>
void visitFields(Model& model, Visit visit) {
    visit("basis", model.basis);
    visit("inputs", model.inputs);
    visit("signals", model.stack.signals);
    visit("regression", model.stack.regression);
    visit("calibration_slope", model.calibrator.slope);
    visit("calibration_offset", model.calibrator.offset);
    visit("calibration_steps", model.calibrator.steps);
    visit("band", model.band);
    visit("threshold", model.threshold);
    visit("flag_at", model.flagAt);
    visit("dataset", model.origin.dataset);
    visit("model", model.origin.model);
    visit("caveat", model.origin.caveat);
    visit("protocol", model.origin.protocol);
    visit("labeller", model.origin.labeller);
    visit("grouped_by", model.origin.groupedBy);
    visit("settings", model.origin.settings);
    visit("cases_digest", model.origin.casesDigest);
    visit("cases", model.origin.cases);
    visit("hallucinated", model.origin.hallucinated);
    visit("groups", model.origin.groups);
    visit("given_answers", model.origin.givenAnswers);
}

bool isShare(double value) {
    return value >= 0 && value <= 1;
}

bool isSound(const Curve& curve) {
    return !curve.x.empty() && curve.x.size() == curve.y.size() &&
           std::ranges::is_sorted(curve.x) && std::ranges::all_of(curve.y, isShare);
}

bool isSound(const RiskModel& model) {
    const learn::Stack& stack = model.stack;
    const std::size_t opinions = stack.experts ? titlesOf(*stack.experts).size() : 0;
    return !stack.signals.empty() && stack.signals.size() == opinions + model.inputs.size() &&
           stack.signals.size() == stack.regression.weights.size() &&
           std::ranges::all_of(stack.signals, [](const auto& one) { return one.deviation > 0; }) &&
           (model.calibrator.kind != Calibrator::Kind::Isotonic ||
            isSound(model.calibrator.steps)) &&
           isSound(model.band.low) && isSound(model.band.high) && isShare(model.threshold) &&
           isShare(model.flagAt);
}

RiskModel modelIn(const json& whole) {
    RiskModel model;
    visitFields(model, [&](const char* key, auto& field) { whole.at(key).get_to(field); });
    const auto* const kind =
        std::ranges::find(Calibrator::kinds, whole.at("calibrator").get<std::string>(),
                          [](Calibrator::Kind each) { return nameOf(each); });
    model.calibrator.kind =
        Calibrator::kinds.at(static_cast<std::size_t>(kind - Calibrator::kinds.begin()));
    if (whole.contains("auroc")) {
        model.origin.auroc = whole.at("auroc").get<double>();
        model.origin.ece = whole.at("ece").get<double>();
    }
    if (whole.contains("experts")) {
        model.stack.experts = learn::expertsIn(whole.at("experts"));
    }
    if (whole.contains("familiarity")) {
        model.familiarity = learn::familiarityIn(whole.at("familiarity"));
    }
    return model;
}

} // namespace

RiskModel readRiskModel(const fs::path& file) {
    constexpr const char* nextStep = "Give a file that 'risk fit' or the Risk page has saved.";
    const json whole = parseJson(readFile(file, sizeLimit), file, nextStep);
    if (!whole.is_object() || !whole.value(formatKey, json()).is_number_unsigned()) {
        throw Error(std::format("{} is not a risk model.", file.string()), nextStep);
    }
    if (whole[formatKey] > formatVersion) {
        throw Error(std::format("The risk model {} has format {}, and this version reads up to {}.",
                                file.string(), whole[formatKey].dump(), formatVersion),
                    "Open it with a newer CEBaG Workbench.");
    }
    Result<RiskModel> model = attempt([&] { return modelIn(whole); });
    if (!model.ok() || !isSound(model.value())) {
        throw Error(std::format("The risk model {} is damaged.", file.string()),
                    "Copy it again, or fit it anew from its run.");
    }
    return std::move(model).value();
}

std::string fileOf(const RiskModel& model) {
    json whole{{formatKey, formatVersion}, {"calibrator", nameOf(model.calibrator.kind)}};
    visitFields(model, [&](const char* key, const auto& field) { whole[key] = field; });
    if (model.origin.auroc && model.origin.ece) {
        whole["auroc"] = *model.origin.auroc;
        whole["ece"] = *model.origin.ece;
    }
    if (model.stack.experts) {
        whole["experts"] = jsonOf(*model.stack.experts);
    }
    if (model.familiarity) {
        whole["familiarity"] = jsonOf(*model.familiarity);
    }
    return whole.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

void saveRiskModel(const RiskModel& model, const fs::path& file) {
    std::error_code absent;
    if (fs::exists(file, absent) && fs::file_size(file, absent) != 0 &&
        !attempt([&] { return readRiskModel(file); }).ok()) {
        throw Error(std::format("{} is there already and is no risk model of this version, so it "
                                "is left alone.",
                                file.string()),
                    "Choose another name.");
    }
    saveFile(file, fileOf(model));
}

} // namespace cebag
