#include "core/domain/run_settings.h"
#include "core/report/csv_tables.h"
#include "core/report/plot.h"
#include "core/report/scores.h"
#include "core/report/sheet.h"
#include "core/risk/signals.h"
#include "core/stats/cebag.h"

#include <QRegularExpression>

#include <algorithm>
#include <charconv>

namespace cebag {

namespace {

/// What the authors call a detector.
struct Method {
    const char* ours;
    const char* theirs;
};

constexpr std::array<Method, 7> mainMethods{{{"se", "SE"},
                                             {"vase", "VASE"},
                                             {"radflag", "RadFlag"},
                                             {"sigma_only", "sigma_only"},
                                             {"e_only", "E_only"},
                                             {"cebag", "CEBG_pp"},
                                             {"cebag_tuned", "CEBG_tuned"}}};
constexpr std::array<Method, 5> tokenMethods{{{"avg_prob", "AvgProb"},
                                              {"max_prob", "MaxProb"},
                                              {"avg_ent", "AvgEnt"},
                                              {"max_ent", "MaxEnt"},
                                              {"length", "Length"}}};

std::string theirName(const std::string& detector) {
    for (const auto methods : {std::span<const Method>(mainMethods), {tokenMethods}}) {
        const auto found = std::ranges::find(methods, detector, &Method::ours);
        if (found != methods.end()) {
            return found->theirs;
        }
    }
    return detector;
}

std::optional<double> percent(const std::optional<double>& share) {
    return share ? std::optional(100 * *share) : std::nullopt;
}

std::optional<double> percent(const std::optional<Estimate>& estimate) {
    return estimate ? std::optional(100 * estimate->value) : std::nullopt;
}

std::vector<std::size_t> answered(const Run& run) {
    std::vector<std::size_t> trials = inPositionOrder(run);
    std::erase_if(trials, [&](std::size_t i) {
        const Trial& trial = run.trials[i];
        return !trial.failure.empty() || (!trial.seen && !run.header.imported);
    });
    return trials;
}

std::string hallscoreCsv(const Report& report) {
    const Run& run = *report.run;
    const auto radFlag = storedScores(run, "radflag");
    const auto se = storedScores(run, "se");
    const auto vase = storedScores(run, "vase");
    Sheet sheet(
        {"img_idx", "question", "ref_answer", "gen_answer", "RadFlag", "SE", "VASE", "labeller"});
    for (const std::size_t i : answered(run)) {
        const Trial& trial = run.trials[i];
        const std::optional<double>& suspicion = radFlag[i];
        sheet
            .add(trial.position, trial.question, trial.reference, answerOf(trial),
                 suspicion ? std::optional(1 - *suspicion) : std::nullopt, se[i], vase[i],
                 report.labeller)
            .endRow();
    }
    return sheet.bytes();
}

/// The significant errors of kinds (a) to (f), and the matched findings, as GREEN wrote them.
void addGreenCounts(Sheet& sheet, const Label& label) {
    static const QRegularExpression nextHeading(R"(\[[A-Z][A-Za-z ]+\]:)");
    static const QRegularExpression errorLine(R"(^\h*\(([a-f])\) [^:\n]*: *(\d+))",
                                              QRegularExpression::MultilineOption);
    const QString reply = QString::fromStdString(label.note);
    const auto under = [&](const char* heading) {
        return reply.section(heading, 1).section(nextHeading, 0, 0).trimmed();
    };
    const QString errors = under("[Clinically Significant Errors]:");
    const QString matched = under("[Matched Findings]:");
    std::array<std::optional<int>, 7> counts;
    if (label.hallucinated && !errors.isEmpty() && !matched.isEmpty()) {
        counts.fill(0);
        for (const auto& line : errorLine.globalMatch(errors.startsWith("No") ? "" : errors)) {
            counts.at(line.captured(1).front().unicode() - 'a') = line.captured(2).toInt();
        }
        counts.back() = matched.section('.', 0, 0).toInt();
    }
    for (const std::optional<int>& count : counts) {
        sheet.add(count);
    }
}

/// As GREEN gave them, whatever a reviewer has said since.
std::string greenCsv(const Report& report) {
    const Run& run = *report.run;
    Sheet sheet({"img_idx", "question", "ref_answer", "gen_answer", "green_analysis", "green_score",
                 "(a) false finding", "(b) missed finding", "(c) location", "(d) severity",
                 "(e) added comparison", "(f) omitted comparison", "Matched Findings", "labeller"});
    for (const std::size_t i : answered(run)) {
        const Trial& trial = run.trials[i];
        if (const Label* label = labellersLabel(run.header, trial)) {
            const std::string start = trial.question + ' ';
            sheet.add(trial.position, trial.question, start + trial.reference.value_or(""),
                      start + std::string(answerOf(trial)), label->note,
                      label->hallucinated ? std::optional(label->score) : std::nullopt);
            addGreenCounts(sheet, *label);
            sheet.add(run.header.labelling.value_or(Labelling()).title).endRow();
        }
    }
    return sheet.bytes();
}

std::string perSampleCsv(const Report& report) {
    const Run& run = *report.run;
    const auto sigma = storedScores(run, "sigma_only");
    const auto evidence = storedScores(run, "e_only");
    const auto score = storedScores(run, "cebag");
    Sheet sheet({"img_idx", "sigma", "gain", "length", "E_only", "CEBG_pp", "label", "label_score",
                 "labeller"});
    for (const std::size_t i : answered(run)) {
        const Trial& trial = run.trials[i];
        sheet.add(trial.position, sigma[i]);
        const Result<Cebag> terms = trial.seen ? cebagOf(trial.seen->evidence) : cebagOf({});
        terms.ok() ? sheet.add(terms.value().gain, terms.value().length) : sheet.add("", "");
        sheet.add(evidence[i], score[i], report.labels[i], report.labeller).endRow();
    }
    return sheet.bytes();
}

std::string resultsCsv(std::span<const Setting> settings, std::span<const Method> methods,
                       bool withOracle) {
    std::vector<std::string> headers{"n"};
    for (const Method& method : methods) {
        const std::string name = method.theirs;
        headers.insert(headers.end(), {name + "_AUC", name + "_AUG"});
    }
    if (withOracle) {
        headers.insert(headers.end(), {"oracle_lambda", "oracle_AUC", "oracle_AUG"});
    }
    Sheet sheet = Sheet::ofSettings(headers);
    for (const auto& [report, prefix] : settings) {
        sheet.setting(*report, prefix).add(report->counts.compared);
        for (const Method& method : methods) {
            const DetectorReport* found = report->find(method.ours);
            found != nullptr ? sheet.add(percent(found->auc), percent(found->aug))
                             : sheet.add("", "");
        }
        if (const std::optional<LambdaOracle>& oracle = report->oracle; withOracle) {
            oracle ? sheet.add(oracle->lambda, 100 * oracle->auc, 100 * oracle->aug)
                   : sheet.add("", "", "");
        }
        sheet.endRow();
    }
    return sheet.bytes();
}

/// How many times the model answers or scores a case.
std::optional<int> passesOf(const RunHeader& header, const std::optional<Needs>& needs) {
    if (!needs) {
        return std::nullopt;
    }
    const int kinds = (needs->draws ? 1 : 0) + (needs->perturbedDraws ? 1 : 0);
    int draws = 0;
    if (const auto found = header.settings.find(setting::draws); found != header.settings.end()) {
        const std::string& text = found->second;
        std::from_chars(text.data(), text.data() + text.size(), draws);
    }
    if (kinds > 0 && draws == 0) {
        return std::nullopt;
    }
    return (needs->textPass ? 2 : 1) + kinds * draws + (needs->taps.empty() ? 0 : 1) +
           (needs->taps.contains(Tap::Shift) ? 1 : 0) +
           (needs->signals ? static_cast<int>(coolDrawCount) : 0);
}

std::string overheadCsv(std::span<const Setting> settings) {
    Sheet sheet = Sheet::ofSettings({"method", "passes", "seconds_per_case"});
    for (const auto& [report, prefix] : settings) {
        for (const DetectorReport& detector : report->detectors) {
            sheet.setting(*report, prefix)
                .add(theirName(detector.name), passesOf(report->run->header, detector.needs),
                     detector.secondsPerCase)
                .endRow();
        }
    }
    return sheet.bytes();
}

std::string sensitivityCsv(std::span<const Setting> settings) {
    Sheet sheet = Sheet::ofSettings({"method", "threshold", "AUC"});
    for (const auto& [report, prefix] : settings) {
        for (const DetectorReport& detector : report->detectors) {
            for (const double threshold : labelThresholds()) {
                sheet.setting(*report, prefix)
                    .add(theirName(detector.name), threshold,
                         percent(detector.ranking.aucBelow(threshold)))
                    .endRow();
            }
        }
    }
    return sheet.bytes();
}

} // namespace

std::vector<LazyFile> authorsTables(const std::vector<Setting>& settings) {
    std::vector<LazyFile> files{
        {"all_results_cebg_pp.csv", [=] { return resultsCsv(settings, mainMethods, true); }},
        {"token_baseline_results.csv", [=] { return resultsCsv(settings, tokenMethods, false); }},
        {"computational_overhead.csv", [=] { return overheadCsv(settings); }},
        {"green_threshold_sensitivity.csv", [=] { return sensitivityCsv(settings); }}};
    for (const Setting& setting : settings) {
        const auto add = [&](const std::string& name, std::string (*table)(const Report&)) {
            files.push_back({name, [table, report = setting.report] { return table(*report); }});
        };
        add(setting.prefix + "_hallscore.csv", hallscoreCsv);
        add("lambda_analysis/" + setting.prefix + "_persample.csv", perSampleCsv);
        if (setting.report->run->header.labelling.value_or(Labelling()).labeller == "green") {
            add(setting.prefix + "_green.csv", greenCsv);
        }
    }
    return files;
}

} // namespace cebag
