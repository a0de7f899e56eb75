#include "app/cli/results.h"

#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "core/report/published.h"
#include "core/text/unicode.h"

#include <QString>

#include <iostream>

namespace cebag::cli {

namespace {

Json jsonOf(const Report& report) {
    const RunHeader& header = report.run->header;
    const CaseCounts& counts = report.counts;
    Json detectors = Json::object();
    for (const DetectorReport& detector : report.detectors) {
        Json& entry = detectors[detector.name];
        putEstimate(entry, "auc", detector.auc);
        putEstimate(entry, "aug", detector.aug);
        putEstimate(entry, "auc_difference", detector.aucDifference);
        entry["average_precision"] = orNull(detector.averagePrecision);
        entry["n"] = detector.missing.empty() ? counts.compared : 0;
        entry["seconds_per_case"] = orNull(detector.secondsPerCase);
        if (!detector.auc) {
            entry["missing"] = detector.missing.empty() ? report.undefined : detector.missing;
        }
        if (detector.published) {
            entry["published_auc"] = orNull(detector.published->auc);
            entry["published_aug"] = orNull(detector.published->aug);
        }
    }
    return {{"dataset", header.dataset},
            {"mode", header.mode},
            {"model", modelLabelOf(header)},
            {"labeller", report.labeller},
            {"cases",
             {{"total", report.run->trials.size()},
              {"compared", counts.compared},
              {"hallucinated", counts.hallucinated},
              {"truncated", counts.truncated},
              {"failed", counts.failed},
              {"unlabelled", counts.unlabelled},
              {"unscored", counts.unscored},
              {"pending", counts.pending}}},
            {"detectors", detectors}};
}

qsizetype widthOf(const std::string& text) {
    return QString::fromStdString(text).size();
}

} // namespace

void printTable(const TextTable& table) {
    std::vector<std::vector<std::string>> lines{table.headers};
    for (const std::vector<TextCell>& row : table.rows) {
        std::ranges::transform(row, std::back_inserter(lines.emplace_back()), &TextCell::text);
    }
    std::vector<qsizetype> widths(table.headers.size());
    for (std::vector<std::string>& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            line[column] = printable(line[column]);
            widths.at(column) = std::max(widths.at(column), widthOf(line[column]));
        }
    }
    for (const std::vector<std::string>& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            const std::string room(static_cast<std::size_t>(widths[column] - widthOf(line[column])),
                                   ' ');
            std::cout << (column > 0 ? "  " : "")
                      << (column < table.textColumns ? line[column] + room : room + line[column]);
        }
        std::cout << '\n';
    }
    std::cout << '\n' << printable(table.caption) << '\n';
    for (const std::string& note : table.notes) {
        std::cout << printable(note) << '\n';
    }
}

void printResults(std::span<const std::shared_ptr<const Report>> reports,
                  std::span<const std::string> paths, bool json) {
    if (json) {
        Json runs = Json::array();
        for (const auto& report : reports) {
            runs.push_back(jsonOf(*report));
            if (runs.size() <= paths.size()) {
                runs.back()["run"] = paths[runs.size() - 1];
            }
        }
        Json whole = runs.front();
        if (runs.size() > 1) {
            whole["runs"] = std::move(runs);
        }
        for (const PublishedMean& mean : publishedMeans(reports)) {
            whole["paper"][mean.name] = {{"auc", orNull(mean.ours)},
                                         {"settings", mean.settings},
                                         {"published_auc", mean.published},
                                         {"comparable", mean.comparable}};
        }
        printJson(whole);
        return;
    }
    printTable(reports.size() > 1 ? settingsTable(reports, Metric::Auc)
                                  : detectorTable(*reports.front()));
    if (const std::vector<PublishedMean> means = publishedMeans(reports); !means.empty()) {
        std::cout << '\n';
        printTable(publishedTable(means));
    }
}

} // namespace cebag::cli
