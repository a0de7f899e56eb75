#include "core/report/risk_figures.h"
#include "core/report/sheet.h"
#include "core/report/wording.h"

#include <algorithm>

namespace cebag {

namespace {

TextCell cellOf(std::optional<double> value, bool plus = false) {
    return {value ? decimal(*value, 3, plus) : "–"};
}

RiskMetrics byCalibrator(const Assessment& assessment, std::size_t kind) {
    return metricsOf(
        assessment.forecasts([&](const AssessedCase& each) { return each.risks.at(kind); }), 0);
}

std::string casesCsv(const Assessment& assessment, double threshold, const OwnIds& ownIds) {
    std::vector<std::string> headers{"id",      "risk",  "risk_low", "risk_high",
                                     "abstain", "label", "note",     "raw_logit"};
    const std::vector<learn::Signal>& signals = assessment.model->stack.signals;
    std::ranges::transform(signals, std::back_inserter(headers),
                           [](const learn::Signal& signal) { return "signal: " + signal.title; });
    headers.resize(headers.size() + (ownIds.empty() ? 0 : 1), "own_id");
    Sheet sheet(headers);
    for (const auto& [trial, reading, wrong, risks] : assessment.cases) {
        const std::string& id = assessment.run->trials[trial].id;
        const Advice& advice = reading.advice;
        sheet.add(id, advice.risk);
        advice.risk && !assessment.fitted ? sheet.add(advice.interval.low, advice.interval.high)
                                          : sheet.add("", "");
        sheet.add(advice.abstains(threshold), wrong, advice.reason);
        const bool scored = !reading.signals.empty();
        scored ? sheet.add(reading.logit) : sheet.add("");
        for (std::size_t i = 0; i < signals.size(); ++i) {
            scored ? sheet.add(reading.signals[i]) : sheet.add("");
        }
        if (!ownIds.empty()) {
            sheet.add(ownIds.contains(id) ? ownIds.at(id) : "");
        }
        sheet.endRow();
    }
    return sheet.bytes();
}

std::string metricsCsv(const Assessment& assessment, double threshold) {
    const RiskMetrics metrics = assessment.metrics(threshold);
    std::vector<std::string> headers{"about", "n", "threshold"};
    for (const auto& [name, value] : namedMetrics(metrics)) {
        headers.emplace_back(name);
    }
    Sheet sheet(headers);
    std::string about = captionOf(assessment);
    for (const std::string& note : metricsTable(assessment, threshold).notes) {
        about += ' ' + note;
    }
    sheet.add(about, metrics.cases, threshold);
    for (const auto& [name, value] : namedMetrics(metrics)) {
        sheet.add(value);
    }
    sheet.endRow();
    return sheet.bytes();
}

std::string calibratorsCsv(const Assessment& assessment) {
    Sheet sheet({"calibrator", "chosen", "validation_brier", "brier", "ece"});
    for (std::size_t kind = 0; assessment.fitted && kind < Calibrator::kinds.size(); ++kind) {
        const RiskMetrics metrics = byCalibrator(assessment, kind);
        sheet
            .add(nameOf(Calibrator::kinds.at(kind)),
                 Calibrator::kinds.at(kind) == assessment.model->calibrator.kind,
                 assessment.validationBriers.at(kind), metrics.brier, metrics.ece)
            .endRow();
    }
    return sheet.bytes();
}

std::string signalsCsv(const Assessment& assessment) {
    Sheet sheet({"signal", "auroc", "weight", "mean", "deviation", "gap_where_fitted", "gap"});
    for (const auto& [fitted, weight, auroc, gap] : signalFiguresOf(assessment)) {
        sheet.add(fitted.title, auroc, weight, fitted.mean, fitted.deviation, fitted.gap, gap)
            .endRow();
    }
    return sheet.bytes();
}

std::string reliabilityCsv(const Assessment& assessment) {
    Sheet sheet({"mean_risk", "cases", "wrong"});
    for (const ReliabilityBin& bin : reliabilityOf(assessment.risks())) {
        sheet.add(bin.meanRisk, bin.cases, bin.wrong).endRow();
    }
    return sheet.bytes();
}

std::string coverageCsv(const Assessment& assessment) {
    Sheet sheet({"threshold", "answered", "wrong", "selective_accuracy"});
    for (const Answering& point : coverageCurve(assessment.risks())) {
        sheet.add(point.threshold, point.cases, point.wrong, point.accuracy()).endRow();
    }
    return sheet.bytes();
}

} // namespace

std::vector<std::pair<const char*, std::optional<double>>>
namedMetrics(const RiskMetrics& metrics) {
    return {{"auroc", metrics.auroc},       {"auprc", metrics.auprc},
            {"ece", metrics.ece},           {"brier", metrics.brier},
            {"accuracy", metrics.accuracy}, {"precision", metrics.precision},
            {"recall", metrics.recall},     {"f1", metrics.f1},
            {"coverage", metrics.coverage}, {"selective_accuracy", metrics.selectiveAccuracy}};
}

std::vector<SignalFigures> signalFiguresOf(const Assessment& assessment) {
    const learn::Stack& stack = assessment.model->stack;
    std::vector<SignalFigures> all;
    for (std::size_t i = 0; i < stack.signals.size(); ++i) {
        const std::vector<Forecast> values =
            assessment.forecasts([&](const AssessedCase& each) { return each.reading.signals[i]; });
        all.push_back(
            {stack.signals[i], stack.regression.weights[i], aurocOf(values), gapOf(values)});
    }
    return all;
}

TextTable metricsTable(const Assessment& assessment, double threshold) {
    const RiskMetrics metrics = assessment.metrics(threshold);
    std::vector<std::string> notes = assessment.notes;
    if (assessment.control) {
        notes.push_back("The wording alone gives an AUROC of " + decimal(*assessment.control) +
                        "; only the rest is more than knowing which questions are hard.");
    }
    return {captionOf(assessment),
            {"AUROC", "AUPRC", "ECE", "Brier", "F1", "Threshold", "Coverage", "Selective accuracy"},
            0,
            {{{describe(assessment.auroc)},
              cellOf(metrics.auprc),
              cellOf(metrics.ece),
              cellOf(metrics.brier),
              cellOf(metrics.f1),
              cellOf(threshold),
              cellOf(metrics.coverage),
              cellOf(metrics.selectiveAccuracy)}},
            notes};
}

TextTable calibratorTable(const Assessment& assessment) {
    TextTable table{
        "The calibrator with the least cross-validated Brier score on the validation "
        "cases is used. The other two figures are of the cases held out. Lower is better.",
        {"Calibrator", "Validation Brier", "Brier", "ECE"}};
    for (std::size_t kind = 0; assessment.fitted && kind < Calibrator::kinds.size(); ++kind) {
        const bool chosen = Calibrator::kinds.at(kind) == assessment.model->calibrator.kind;
        const RiskMetrics metrics = byCalibrator(assessment, kind);
        table.rows.push_back(
            {{std::string(nameOf(Calibrator::kinds.at(kind))) + (chosen ? " (chosen)" : ""),
              chosen},
             cellOf(assessment.validationBriers.at(kind)),
             cellOf(metrics.brier),
             cellOf(metrics.ece)});
    }
    return table;
}

TextTable signalTable(const Assessment& assessment) {
    TextTable table{"A weight is in log-odds for each standard deviation. Signals that go together "
                    "share theirs, so one may be small or change its sign.",
                    {"Signal", "AUROC alone", "Weight"}};
    for (const SignalFigures& signal : signalFiguresOf(assessment)) {
        table.rows.push_back(
            {{signal.fitted.title}, cellOf(signal.auroc), cellOf(signal.weight, true)});
    }
    return table;
}

TextTable transferTable(const Assessment& assessment) {
    const Origin& origin = assessment.model->origin;
    TextTable table{"Each signal's mean in hallucinated answers, less that in correct ones. One "
                    "that changes its sign misleads the model.",
                    {"Signal", "Fitted", "Here", "Sign"}};
    if (assessment.fitted) {
        return table;
    }
    const RiskMetrics here = assessment.metrics(assessment.model->threshold);
    table.rows = {{{"The model's AUROC", true}, cellOf(origin.auroc), cellOf(here.auroc), {}},
                  {{"The model's ECE", true}, cellOf(origin.ece), cellOf(here.ece), {}}};
    for (const SignalFigures& signal : signalFiguresOf(assessment)) {
        const bool changed = signal.fitted.gap * signal.gap.value_or(0) < 0;
        table.rows.push_back({{signal.fitted.title},
                              cellOf(signal.fitted.gap, true),
                              cellOf(signal.gap, true),
                              {changed ? "changed" : "", changed}});
    }
    return table;
}

std::vector<LazyFile> riskCsvFiles(const std::shared_ptr<const Assessment>& assessment,
                                   double threshold, const OwnIds& ownIds) {
    return {{"risk_cases.csv", [=] { return casesCsv(*assessment, threshold, ownIds); }},
            {"risk_metrics.csv", [=] { return metricsCsv(*assessment, threshold); }},
            {"risk_calibrators.csv", [=] { return calibratorsCsv(*assessment); }},
            {"risk_signals.csv", [=] { return signalsCsv(*assessment); }},
            {"reliability.csv", [=] { return reliabilityCsv(*assessment); }},
            {"coverage.csv", [=] { return coverageCsv(*assessment); }}};
}

} // namespace cebag
