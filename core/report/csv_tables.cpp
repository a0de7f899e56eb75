#include "core/report/csv_tables.h"

#include "core/report/sheet.h"
#include "core/tables/table.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

namespace cebag {

namespace {

constexpr std::array leadingColumns{"id",     "image", "question",   "reference",
                                    "answer", "label", "label_score"};
constexpr std::array trailingColumns{"group",   "closed",   "type",           "stop_reason",
                                     "failure", "labeller", "labeller_label", "review"};
constexpr const char* ownIdColumn = "own_id";

/// Notes the name, or if it is taken, the name with the first number that is not.
std::string claim(std::set<std::string>& taken, const std::string& name) {
    std::string unique = name;
    for (int number = 2; !taken.insert(unique).second; ++number) {
        unique = std::format("{}_{}", name, number);
    }
    return unique;
}

std::vector<std::string> caseHeaders(const Report& report, bool ownIds) {
    const std::vector<std::string> ours = caseColumns();
    std::set<std::string> taken(ours.begin(), ours.end());
    std::vector<std::string> headers(leadingColumns.begin(), leadingColumns.end());
    for (const DetectorReport& detector : report.detectors) {
        headers.push_back(claim(taken, detector.name));
    }
    headers.insert(headers.end(), trailingColumns.begin(), trailingColumns.end());
    if (ownIds) {
        headers.emplace_back(ownIdColumn);
    }
    return headers;
}

} // namespace

std::vector<Setting> withPrefixes(std::span<const std::shared_ptr<const Report>> reports) {
    std::set<std::string> taken{"", "lambda_analysis"};
    std::vector<Setting> settings;
    settings.reserve(reports.size());
    for (const auto& report : reports) {
        settings.push_back({report, claim(taken, prefixOf(report->run->header))});
    }
    return settings;
}

std::vector<std::string> caseColumns() {
    std::vector<std::string> columns(leadingColumns.begin(), leadingColumns.end());
    columns.insert(columns.end(), trailingColumns.begin(), trailingColumns.end());
    columns.insert(columns.end(), {ownIdColumn, std::string(formatHeader)});
    return columns;
}

std::string casesCsv(const Report& report, const OwnIds& ownIds) {
    const RunHeader& header = report.run->header;
    const std::string labeller = header.labelling.value_or(Labelling()).title;
    Sheet sheet(caseHeaders(report, !ownIds.empty()));
    for (const std::size_t i : inPositionOrder(*report.run)) {
        const Trial& trial = report.run->trials[i];
        sheet.add(trial.id, trial.image, trial.question, trial.reference, answerOf(trial),
                  report.labels[i]);
        for (const DetectorReport& detector : report.detectors) {
            sheet.add(detector.scores[i]);
        }
        const Label* label = labellersLabel(header, trial);
        sheet.add(trial.group, trial.closed, trial.type,
                  trial.seen ? nameOf(trial.seen->evidence.stop) : "", trial.failure, labeller,
                  label != nullptr ? label->hallucinated : std::nullopt, trial.review);
        if (!ownIds.empty()) {
            const auto own = ownIds.find(trial.id);
            sheet.add(own == ownIds.end() ? "" : own->second);
        }
        sheet.endRow();
    }
    return sheet.bytes();
}

std::string marksCsv(const Run& run) {
    Sheet sheet({"id", "position", "token", "detector", "mark"});
    bool any = false;
    for (const std::size_t i : inPositionOrder(run)) {
        const Trial& trial = run.trials[i];
        for (const auto& [detector, marks] : marksIn(trial)) {
            const std::span<const AnswerToken> tokens = afterThoughts(trial.seen->evidence.tokens);
            for (std::size_t at = 0; at < std::min(tokens.size(), marks.size()); ++at) {
                const auto mark =
                    std::isnan(marks[at]) ? std::nullopt : std::optional<double>(marks[at]);
                sheet.add(trial.id, at + 1, tokens[at].text, detector, mark).endRow();
                any = true;
            }
        }
    }
    return any ? sheet.bytes() : "";
}

std::string summaryCsv(std::span<const Setting> settings) {
    std::vector<std::string> headers{"detector"};
    for (const std::string figure : {"auc", "auc_difference", "aug", "aug_difference"}) {
        headers.insert(headers.end(), {figure, figure + "_low", figure + "_high"});
    }
    headers.insert(headers.end(),
                   {"average_precision", "seconds_per_case", "published_auc", "published_aug", "n",
                    "hallucinated", "truncated", "groups", "grouped_by", "pending", "failed",
                    "unlabelled", "unscored", "resamples", "note"});
    Sheet sheet = Sheet::ofSettings(headers);
    for (const Setting& setting : settings) {
        const Report& report = *setting.report;
        const auto addRow = [&](const DetectorReport& detector, const std::string& note) {
            const CaseCounts& counts = report.counts;
            const Published published = detector.published.value_or(Published());
            sheet.setting(report, setting.prefix)
                .add(detector.name, detector.auc, detector.aucDifference, detector.aug,
                     detector.augDifference, detector.averagePrecision, detector.secondsPerCase,
                     published.auc, published.aug, counts.compared, counts.hallucinated,
                     counts.truncated, counts.groups, report.run->header.groupedBy, counts.pending,
                     counts.failed, counts.unlabelled, counts.unscored, report.resamples, note)
                .endRow();
        };
        for (const DetectorReport& detector : report.detectors) {
            addRow(detector, detector.missing.empty() ? report.undefined : detector.missing);
        }
        if (const auto& oracle = report.oracle; oracle && report.find("cebag_tuned") != nullptr) {
            addRow({.name = "cebag_tuned_oracle",
                    .auc = Estimate{oracle->auc},
                    .aug = Estimate{oracle->aug}},
                   std::format("An upper bound: lambda = {} was chosen on these very cases.",
                               oracle->lambda));
        }
    }
    return sheet.bytes();
}

std::string strataCsv(std::span<const Setting> settings) {
    Sheet sheet = Sheet::ofSettings(
        {"by", "stratum", "n", "hallucinated", "detector", "auc", "auc_low", "auc_high"});
    for (const auto& [report, prefix] : settings) {
        for (const Stratum& stratum : report->strata) {
            for (std::size_t i = 0; i < report->detectors.size(); ++i) {
                sheet.setting(*report, prefix)
                    .add(stratum.by, stratum.name, stratum.trials.size(), stratum.hallucinated,
                         report->detectors[i].name, stratum.auc[i])
                    .endRow();
            }
        }
    }
    return sheet.bytes();
}

} // namespace cebag
