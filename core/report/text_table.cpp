#include "core/report/text_table.h"

#include "core/report/wording.h"

#include <algorithm>
#include <format>
#include <functional>

namespace cebag {

namespace {

using Figures = std::vector<std::optional<double>>;

std::optional<double> valueOf(const std::optional<Estimate>& estimate) {
    return estimate ? std::optional(estimate->value) : std::nullopt;
}

std::string textOf(const std::optional<double>& figure, int decimals = 3) {
    return figure ? decimal(*figure, decimals) : "–";
}

/// Alone, a figure is the best of nothing.
bool isBest(const Figures& figures, std::size_t place) {
    return figures[place] && figures[place] == std::ranges::max(figures) &&
           std::ranges::count(figures, std::optional<double>()) + 1 < std::ssize(figures);
}

std::optional<double> figureOf(const DetectorReport& detector, Metric metric) {
    return valueOf(metric == Metric::Auc ? detector.auc : detector.aug);
}

std::optional<double> publishedOf(const DetectorReport& detector, Metric metric) {
    const Published published = detector.published.value_or(Published());
    return metric == Metric::Auc ? published.auc : published.aug;
}

TextCell differenceCell(const std::optional<Estimate>& difference) {
    TextCell cell{describe(difference, true)};
    if (difference && difference->interval) {
        cell.note =
            difference->interval->low > 0 || difference->interval->high < 0
                ? "The interval excludes 0. It is not corrected for the number of detectors."
                : "The interval includes 0: these cases do not tell it from CEBaG.";
    }
    return cell;
}

std::string intervalNote(const Report& report) {
    return std::format("In brackets are 95% intervals from {} by {}. There is none where too few "
                       "{}s have correct or hallucinated answers.",
                       counted(static_cast<std::size_t>(report.resamples), "resample"),
                       unitOf(report.run->header.groupedBy), unitOf(report.run->header.groupedBy));
}

std::vector<std::string> notesOn(const Report& report) {
    std::vector<std::string> notes{report.undefined};
    // Several often lack the same evidence.
    std::map<std::string, std::vector<std::string>> missing;
    for (const DetectorReport& detector : report.detectors) {
        if (!detector.missing.empty()) {
            missing[detector.missing].push_back(detector.title);
        }
    }
    for (const auto& [reason, titles] : missing) {
        notes.push_back(listed(titles) + ": " + reason);
    }
    if (report.counts.unscored > 0) {
        notes.push_back(
            std::format("Detectors are compared on the cases that all have scored, which leaves "
                        "out {}. To take "
                        "in more, untick those that scored fewer, or choose with --detectors.",
                        report.counts.unscored));
    }
    if (report.resamples > 0 && !report.compared.empty()) {
        notes.push_back(intervalNote(report));
    }
    if (report.oracle && report.find("cebag_tuned") != nullptr) {
        notes.push_back(std::format(
            "Oracle: with λ = {} chosen on these very cases, the AUC would be {} and the AUG {}. "
            "Like the paper's tuned figure, that is optimistic.",
            decimal(report.oracle->lambda, 2), decimal(report.oracle->auc),
            decimal(report.oracle->aug)));
    }
    std::erase(notes, "");
    return notes;
}

void addColumn(TextTable& table, const Report& report, const std::string& header,
               const std::function<TextCell(const DetectorReport&)>& cellOf, bool always = false) {
    std::vector<TextCell> cells(report.detectors.size());
    std::ranges::transform(report.detectors, cells.begin(), cellOf);
    if (!always && std::ranges::count(cells, "–", &TextCell::text) == std::ssize(cells)) {
        return;
    }
    table.headers.push_back(header);
    for (std::size_t row = 0; row < cells.size(); ++row) {
        if (const std::string& missing = report.detectors[row].missing; !missing.empty()) {
            cells[row].note = missing;
        }
        table.rows[row].push_back(std::move(cells[row]));
    }
}

void addMetric(TextTable& table, const Report& report, Metric metric) {
    const bool auc = metric == Metric::Auc;
    const std::string name = auc ? "AUC" : "AUG";
    Figures figures(report.detectors.size());
    std::ranges::transform(report.detectors, figures.begin(),
                           [&](const DetectorReport& one) { return figureOf(one, metric); });
    const auto figureCell = [&](const DetectorReport& one) {
        return TextCell{describe(auc ? one.auc : one.aug),
                        isBest(figures, static_cast<std::size_t>(&one - report.detectors.data())),
                        auc ? report.undefined : ""};
    };
    addColumn(table, report, name, figureCell, true);
    addColumn(table, report, "Published " + name, [&](const DetectorReport& one) {
        return TextCell{textOf(publishedOf(one, metric))};
    });
    addColumn(table, report, name + " less CEBaG's", [&](const DetectorReport& one) {
        return differenceCell(auc ? one.aucDifference : one.augDifference);
    });
}

/// A mean over other settings than its neighbours' would not compare with them.
void addMeansAndWins(TextTable& table, std::vector<Figures> settings, std::size_t columns) {
    std::erase(settings, Figures(columns));
    Figures means(columns);
    Figures wins(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        double sum = 0;
        double won = 0;
        std::size_t known = 0;
        for (const Figures& figures : settings) {
            sum += figures[column].value_or(0);
            won += isBest(figures, column) ? 1 : 0;
            known += figures[column] ? 1 : 0;
        }
        if (known > 0) {
            wins[column] = won;
        }
        if (known > 0 && known == settings.size()) {
            means[column] = sum / static_cast<double>(known);
        }
    }
    std::vector<TextCell> meanRow{{"Mean"}, {}, {}};
    std::vector<TextCell> winRow{{"Wins"}, {}, {}};
    for (std::size_t column = 0; column < columns; ++column) {
        meanRow.push_back({textOf(means[column]), isBest(means, column)});
        winRow.push_back({textOf(wins[column], 0), isBest(wins, column)});
    }
    table.rows.push_back(std::move(meanRow));
    table.rows.push_back(std::move(winRow));
    table.notes.push_back(std::format("Means and wins are over {} with figures. A detector that "
                                      "lacks one of them has no mean. Equal best figures each win.",
                                      counted(settings.size(), "setting")));
}

/// Adds its row, and returns the named detectors' figures.
Figures addSetting(TextTable& table, const Report& report, std::span<const std::string> names,
                   Metric metric) {
    const DetectorReport absent{.missing = "It is not part of this run."};
    const auto detectorOf = [&](const std::string& name) {
        const DetectorReport* found = report.find(name);
        return found != nullptr ? found : &absent;
    };
    Figures figures(names.size());
    std::ranges::transform(names, figures.begin(), [&](const std::string& name) {
        return figureOf(*detectorOf(name), metric);
    });
    std::vector<TextCell> row{{fullTitleOf(report.run->header)},
                              {report.labeller},
                              {std::to_string(report.counts.compared), false,
                               describe(report.counts, report.run->header.groupedBy)}};
    for (std::size_t i = 0; i < names.size(); ++i) {
        const DetectorReport& one = *detectorOf(names[i]);
        const std::string interval = describe(metric == Metric::Auc ? one.auc : one.aug);
        row.push_back(
            {textOf(figures[i]), isBest(figures, i), figures[i] ? interval : one.missing});
        if (const std::optional<double> published = publishedOf(one, metric)) {
            row.back().text += " (" + decimal(*published) + ')';
            table.notes = {"Published figures are in parentheses."};
        }
    }
    table.rows.push_back(std::move(row));
    return figures;
}

} // namespace

TextTable detectorTable(const Report& report) {
    TextTable table{
        .caption = captionOf(report), .headers = {"Detector"}, .notes = notesOn(report)};
    for (const DetectorReport& detector : report.detectors) {
        table.rows.push_back({{detector.title, false, detector.summary}});
    }
    addMetric(table, report, Metric::Auc);
    addMetric(table, report, Metric::Aug);
    addColumn(table, report, "Average precision",
              [](const DetectorReport& one) { return TextCell{textOf(one.averagePrecision)}; });
    addColumn(table, report, "Seconds a case",
              [](const DetectorReport& one) { return TextCell{textOf(one.secondsPerCase, 2)}; });
    return table;
}

TextTable stratumTable(const Report& report) {
    TextTable table{
        .caption = "AUC by kind of case. " + captionOf(report),
        .headers = {"By", "Kind", "Cases", "Hallucinated"},
        .textColumns = 2,
        .notes = {
            "With few cases an AUC is very uncertain. The export's strata.csv has the intervals."}};
    std::vector<std::size_t> shown;
    for (std::size_t i = 0; i < report.detectors.size(); ++i) {
        if (report.detectors[i].missing.empty()) {
            shown.push_back(i);
            table.headers.push_back(report.detectors[i].title);
        }
    }
    for (const Stratum& stratum : report.strata) {
        std::vector<TextCell> row{{stratum.by},
                                  {stratum.name},
                                  {std::to_string(stratum.trials.size())},
                                  {std::to_string(stratum.hallucinated)}};
        Figures figures(shown.size());
        std::ranges::transform(shown, figures.begin(),
                               [&](std::size_t i) { return valueOf(stratum.auc[i]); });
        for (std::size_t i = 0; i < shown.size(); ++i) {
            row.push_back({textOf(figures[i]), isBest(figures, i),
                           figures[i] ? describe(stratum.auc[shown[i]])
                                      : "An AUC takes both correct and hallucinated answers."});
        }
        table.rows.push_back(std::move(row));
    }
    return table;
}

TextTable settingsTable(std::span<const std::shared_ptr<const Report>> reports, Metric metric) {
    TextTable table{.headers = {"Setting", "Labels", "Cases"}, .textColumns = 2};
    std::vector<std::string> names;
    std::vector<std::string> labellers;
    for (const auto& report : reports) {
        for (const DetectorReport& detector : report->detectors) {
            if (std::ranges::count(names, detector.name) == 0) {
                names.push_back(detector.name);
                table.headers.push_back(detector.title);
            }
        }
        if (std::ranges::count(labellers, report->labeller) == 0) {
            labellers.push_back(report->labeller);
        }
    }
    table.caption = std::format("{} in each setting. Labels: {}.",
                                metric == Metric::Auc ? "AUC" : "AUG", listed(labellers));

    std::vector<Figures> settings(reports.size());
    for (std::size_t i = 0; i < reports.size(); ++i) {
        settings[i] = addSetting(table, *reports[i], names, metric);
    }
    addMeansAndWins(table, std::move(settings), names.size());
    if (labellers.size() == 1) { // The caption says it.
        table.textColumns = 1;
        table.headers.erase(table.headers.begin() + 1);
        for (std::vector<TextCell>& row : table.rows) {
            row.erase(row.begin() + 1);
        }
    }
    return table;
}

} // namespace cebag
