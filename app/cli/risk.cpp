#include "app/cli/advice.h"
#include "app/cli/import_options.h"
#include "app/cli/method_options.h"
#include "app/cli/results.h"
#include "app/cli/terminal.h"
#include "core/exchange/forecast_table.h"
#include "core/report/risk_figures.h"
#include "core/report/wording.h"
#include "core/risk/bases.h"
#include "core/runs/run_file.h"
#include "core/tables/cells.h"
#include "core/text/unicode.h"
#include "ui/figures/report_files.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace {

/// What `fit` and `apply` share.
struct Common {
    std::string input;
    std::string folder;
    ImportArguments import;
    bool json = false;

    std::vector<Option> options() {
        return joined(
            {{{"PATH", "RUN|TABLE", "A run, or a table that import takes", &input, true},
              {"--export", "DIR", "Write the tables and figures into a folder or a zip", &folder}},
             import.options(),
             {jsonOption(json)}});
    }

    std::pair<std::shared_ptr<const Run>, OwnIds> read(const Registry& registry) const {
        if (isMeantAsRun(input)) {
            return {std::make_shared<const Run>(readRun(input)), {}};
        }
        std::vector<ImportedRun> runs = import.read({input}, registry);
        if (runs.size() > 1) {
            throw Error(std::format("{} holds {} runs.", input, runs.size()),
                        "Import it, and then give one of them.");
        }
        return {std::make_shared<const Run>(std::move(runs[0].run)), std::move(runs[0].ownIds)};
    }

    /// The work knows the run, and not its file.
    template <typename Work>
    Assessment naming(const Work& work) const {
        try {
            return work();
        } catch (const Error& error) {
            throw Error(input + ": " + error.cause(), error.nextStep());
        }
    }
};

double numberOf(const std::string& text, const char* option) {
    if (const std::optional<double> number = numberIn(text)) {
        return *number;
    }
    throw UsageError(std::format("'{}' is not a number.", text),
                     std::format("Give one with a decimal point, as in {} 0.5.", option));
}

double shareOf(const std::string& text, const char* option) {
    const double share = numberOf(text, option);
    if (share < 0 || share > 1) {
        throw UsageError(std::format("{} {} is not from 0 to 1.", option, text), "Give a share.");
    }
    return share;
}

Json jsonOf(const RiskMetrics& metrics, double threshold) {
    Json json;
    for (const auto& [name, value] : namedMetrics(metrics)) {
        json[name] = orNull(value);
    }
    json["n"] = metrics.cases;
    json["threshold"] = threshold;
    return json;
}

Json jsonOf(const Assessment& assessment, const OwnIds& ownIds) {
    const RiskModel& model = *assessment.model;
    Json json = jsonOf(assessment.metrics(model.threshold), model.threshold);
    const std::optional<Interval> interval = assessment.auroc.value_or(Estimate()).interval;
    json["auroc_low"] = interval ? Json(interval->low) : Json();
    json["auroc_high"] = interval ? Json(interval->high) : Json();
    json["question_only_auroc"] = orNull(assessment.control);
    json["basis"] = model.basis;
    json["calibrator"] = nameOf(model.calibrator.kind);
    json["notes"] = assessment.notes;
    for (const auto& [fitted, weight, auroc, gap] : signalFiguresOf(assessment)) {
        json["signals"].push_back({{"signal", fitted.title},
                                   {"auroc", orNull(auroc)},
                                   {"weight", weight},
                                   {"gap_where_fitted", fitted.gap},
                                   {"gap", orNull(gap)}});
    }
    for (const AssessedCase& each : assessment.cases) {
        const std::string& id = assessment.run->trials[each.trial].id;
        Json entry{{"id", ownIds.contains(id) ? ownIds.at(id) : id},
                   {"label", each.wrong ? Json(*each.wrong ? 1 : 0) : Json()}};
        entry.update(cli::jsonOf(each.reading.advice, model.threshold, !assessment.fitted));
        json["cases"].push_back(std::move(entry));
    }
    return json;
}

void printCases(const Assessment& assessment, const OwnIds& ownIds) {
    for (const AssessedCase& each : assessment.cases) {
        const std::string& id = assessment.run->trials[each.trial].id;
        const Advice& advice = each.reading.advice;
        std::cout << std::format(
            "{}\t{}\t{}\n", printable(ownIds.contains(id) ? ownIds.at(id) : id),
            advice.abstains(assessment.model->threshold) ? "abstain" : "answer",
            printable(describe(advice)));
    }
    std::cout << '\n';
}

void show(const std::shared_ptr<const Assessment>& assessment, const OwnIds& ownIds,
          const Common& common) {
    const double threshold = assessment->model->threshold;
    if (!common.folder.empty()) {
        const auto files = ui::prepared(ui::exportFilesOf(assessment, threshold, {}));
        ui::saveExport(common.folder, files, {});
        printNote(std::format("{} files are in {}", files.size(), common.folder));
    }
    if (common.json) {
        printNotes(assessment->notes);
        printJson(jsonOf(*assessment, ownIds));
        return;
    }
    if (!assessment->fitted) {
        printCases(*assessment, ownIds);
    }
    printTable(metricsTable(*assessment, threshold));
    for (const TextTable& table :
         {calibratorTable(*assessment), signalTable(*assessment), transferTable(*assessment)}) {
        if (!table.rows.empty() && assessment->auroc) {
            std::cout << '\n';
            printTable(table);
        }
    }
}

} // namespace

Command riskFitCommand() {
    struct Arguments : Common {
        std::string out;
        std::string basis;
        std::string signals;
        std::string coverage;
    };
    const auto arguments = std::make_shared<Arguments>();
    const auto fit = [arguments](const Registry& registry) {
        FitOptions options{arguments->basis, commaSeparated(arguments->signals)};
        if (!arguments->coverage.empty()) {
            options.coverage = shareOf(arguments->coverage, "--coverage");
        }
        if (!options.basis.empty() && !options.signals.empty()) {
            throw UsageError("--basis and --signals each say what to learn from.",
                             "Give only one.");
        }
        const auto [run, ownIds] = arguments->read(registry);
        const auto assessment = std::make_shared<const Assessment>(
            arguments->naming([&] { return fitRisk(run, options, registry); }));
        saveRiskModel(*assessment->model, arguments->out);
        printNote("The risk model is in " + arguments->out);
        show(assessment, ownIds, *arguments);
    };
    return {"risk fit", "Fit a risk model to labelled answers, and freeze it",
            joined({arguments->options(),
                    {{"--out", "F", "The risk model's file", &arguments->out, true},
                     {"--basis",
                      "B",
                      "Default: fused for a run, and a regression for a table",
                      &arguments->basis,
                      false,
                      {basis::fused, basis::fourSignal}},
                     {"--signals", "A,B", "A regression on these detectors or columns",
                      &arguments->signals},
                     {"--coverage", "SHARE", "The least share to answer, at whatever risk",
                      &arguments->coverage}}}),
            fit, true};
}

Command riskApplyCommand() {
    struct Arguments : Common {
        std::string model;
    };
    const auto arguments = std::make_shared<Arguments>();
    const auto apply = [arguments](const Registry& registry) {
        const auto model = std::make_shared<const RiskModel>(readRiskModel(arguments->model));
        const auto [run, ownIds] = arguments->read(registry);
        show(std::make_shared<const Assessment>(
                 arguments->naming([&] { return applyRisk(model, run, {}); })),
             ownIds, *arguments);
    };
    return {
        "risk apply", "Give each answer its risk; with labels, report how the model transfers",
        joined({{{"MODEL", "F", "A risk model", &arguments->model, true}}, arguments->options()}),
        apply, true};
}

Command riskMetricsCommand() {
    struct Arguments {
        std::string table;
        std::string score;
        std::string label;
        std::string threshold = "0.5";
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    const auto measure = [arguments](const Registry&) {
        const double threshold = numberOf(arguments->threshold, "--threshold");
        const auto [risks, notes] =
            readForecasts(arguments->table, arguments->score, arguments->label);
        printNotes(notes);
        const RiskMetrics metrics = metricsOf(risks, threshold);
        if (!metrics.ece) {
            printNote("The scores do not lie from 0 to 1, so they have no ECE or Brier score.");
        }
        if (!metrics.auroc) {
            printNote("The labels are all of one kind, so there is no AUROC or AUPRC.");
        }
        if (arguments->json) {
            printJson(jsonOf(metrics, threshold));
            return;
        }
        for (const auto& [name, value] : namedMetrics(metrics)) {
            std::cout << std::format("{:<20}{}\n", name, value ? decimal(*value, 4) : "–");
        }
    };
    return {"risk metrics",
            "Measure the risks in a table against its labels",
            {{"TABLE", "", "Any table", &arguments->table, true},
             {"--score", "COL", "The column of risks", &arguments->score, true},
             {"--label", "COL", "The column that is 1 for hallucinated", &arguments->label, true},
             {"--threshold", "T", "Flag at or above it, and answer at or below it; default 0.5",
              &arguments->threshold},
             jsonOption(arguments->json)},
            measure};
}

} // namespace cebag::cli
