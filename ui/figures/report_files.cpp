#include "ui/figures/report_files.h"

#include "core/exchange/evidence_table.h"
#include "core/files/file.h"
#include "core/files/save.h"
#include "core/files/zip_writer.h"
#include "core/report/csv_tables.h"
#include "core/report/latex.h"
#include "core/report/methods.h"
#include "core/report/published.h"
#include "core/report/risk_figures.h"
#include "core/report/wording.h"
#include "ui/figures/plot_chart.h"

#include <QCoreApplication>

#include <format>

namespace cebag::ui {

namespace {

using Reports = std::vector<std::shared_ptr<const Report>>;

void check(const ExportOptions& options) {
    const auto fits = [](double side) {
        return side >= leastMillimetres && side <= mostMillimetres;
    };
    if (!fits(options.millimetres.width()) || !fits(options.millimetres.height()) ||
        options.dotsPerInch < leastDotsPerInch || options.dotsPerInch > mostDotsPerInch) {
        throw Error(std::format("A figure of {} by {} mm at {} dots per inch cannot be made.",
                                options.millimetres.width(), options.millimetres.height(),
                                options.dotsPerInch),
                    std::format("Choose sides from {} to {} mm, and {} to {} dots per inch.",
                                leastMillimetres, mostMillimetres, leastDotsPerInch,
                                mostDotsPerInch));
    }
}

/// Even one with nothing to draw is written, and says why, lest an earlier export's be taken for
/// it.
void addFigure(std::vector<ExportFile>& files, const std::string& folder, Plot drawn,
               const ExportOptions& options) {
    constexpr std::array extensions{".png", ".svg", ".pdf"}; // In the order of FigureFormat.
    const auto plot = std::make_shared<const Plot>(std::move(drawn));
    for (const FigureFormat format : options.formats) {
        const auto prepare = [plot, format, size = options.millimetres,
                              resolution = options.dotsPerInch] {
            return [=, figure = plotFigure(*plot, size)] {
                return encode(figure, format, resolution).toStdString();
            };
        };
        files.push_back(
            {folder + plot->name + extensions.at(static_cast<std::size_t>(format)), prepare});
    }
}

std::string methodsText(const Reports& reports) {
    const std::string version = QCoreApplication::applicationVersion().toStdString();
    std::string text;
    for (const auto& report : reports) {
        if (reports.size() > 1) {
            text += (text.empty() ? "" : "\n") + fullTitleOf(report->run->header) + "\n\n";
        }
        text += methodsOf(*report, version) + '\n';
    }
    return text;
}

void makeFolder(const std::filesystem::path& folder) {
    std::error_code error;
    if (!folder.empty() && !std::filesystem::create_directories(folder, error) && error) {
        throw Error(
            std::format("The folder {} could not be made: {}.", folder.string(), error.message()),
            "Choose another folder.");
    }
}

} // namespace

std::vector<ExportFile> exportFilesOf(const Reports& reports, const ExportOptions& options) {
    check(options);
    std::vector<ExportFile> files;
    const auto add = [&](const std::string& name, const std::function<std::string()>& bytes) {
        files.push_back({name, [bytes] { return bytes; }});
    };
    const std::vector<Setting> settings = withPrefixes(reports);
    for (std::size_t i = 0; i < reports.size(); ++i) {
        const std::shared_ptr<const Report>& report = reports[i];
        const std::string folder = reports.size() > 1 ? settings[i].prefix + '/' : "";
        const auto ownIds = std::make_shared<const OwnIds>(
            i < options.ownIds.size() ? options.ownIds[i] : OwnIds());
        add(folder + "cases.csv", [=] { return casesCsv(*report, *ownIds); });
        add(folder + "evidence.parquet", [=] { return evidenceParquet(*report->run); });
        if (const std::string marks = marksCsv(*report->run); !marks.empty()) {
            add(folder + "marks.csv", [=] { return std::string(marks); });
        }
        add(folder + "table.tex",
            [=] { return latexOf(std::array{detectorTable(*report), stratumTable(*report)}); });
        for (const PlotKind kind : plotKinds()) {
            addFigure(files, folder, plotOf(*report, kind), options);
        }
    }
    if (reports.size() > 1) {
        add("table.tex", [=] {
            return latexOf(std::array{settingsTable(reports, Metric::Auc),
                                      settingsTable(reports, Metric::Aug)});
        });
    }
    if (const std::vector<PublishedMean> means = publishedMeans(reports); !means.empty()) {
        add("published.csv", [=] { return publishedCsv(means); });
        add("published.tex", [=] { return latexOf(std::array{publishedTable(means)}); });
    }
    add("summary.csv", [=] { return summaryCsv(settings); });
    add("strata.csv", [=] { return strataCsv(settings); });
    add("methods.txt", [=] { return methodsText(reports); });
    for (const LazyFile& table : authorsTables(settings)) {
        add(table.name, table.bytes);
    }
    return files;
}

std::vector<ExportFile> exportFilesOf(const std::shared_ptr<const Assessment>& assessment,
                                      double threshold, const ExportOptions& options) {
    check(options);
    std::vector<LazyFile> tables = riskCsvFiles(
        assessment, threshold, options.ownIds.empty() ? OwnIds() : options.ownIds.front());
    tables.push_back({"risk.tex", [=] {
                          return latexOf(std::array{
                              metricsTable(*assessment, threshold), calibratorTable(*assessment),
                              signalTable(*assessment), transferTable(*assessment)});
                      }});
    std::vector<ExportFile> files;
    files.reserve(tables.size());
    for (const LazyFile& table : tables) {
        files.push_back({table.name, [bytes = table.bytes] { return bytes; }});
    }
    addFigure(files, "", reliabilityPlot(*assessment), options);
    addFigure(files, "", coveragePlot(*assessment), options);
    return files;
}

std::vector<PreparedFile> prepared(std::span<const ExportFile> files) {
    std::vector<PreparedFile> ready;
    ready.reserve(files.size());
    for (const ExportFile& file : files) {
        ready.push_back({file.name, file.prepare()});
    }
    return ready;
}

void saveExport(const std::filesystem::path& path, std::span<const PreparedFile> files,
                const std::stop_token& stop) {
    std::vector<NamedBytes> made;
    made.reserve(files.size());
    for (const PreparedFile& file : files) {
        throwIfStopped(stop);
        made.push_back({file.name, file.bytes()});
    }
    const bool zipped = isNamedZip(path);
    if (zipped) {
        made = {{.bytes = zipOf(made)}};
    }
    // From here on it goes to the end, so that a stop never leaves two exports mixed.
    throwIfStopped(stop);
    for (const NamedBytes& file : made) {
        const std::filesystem::path target = zipped ? path : path / file.name;
        makeFolder(target.parent_path());
        saveFile(target, file.bytes);
    }
}

} // namespace cebag::ui
