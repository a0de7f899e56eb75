#include "app/cli/import_options.h"
#include "app/cli/method_options.h"
#include "app/cli/results.h"
#include "app/cli/terminal.h"
#include "core/experiment/outside.h"
#include "core/report/comparison.h"
#include "core/text/unicode.h"
#include "ui/figures/report_files.h"

#include <format>
#include <iostream>

namespace cebag::cli {

namespace fs = std::filesystem;

namespace {

struct ReportCommand {
    std::vector<std::string> inputs;
    std::string out;
    std::string detectors;
    std::string size;
    Option::Count dpi;
    bool ownIds = false;
    ImportArguments import;
    bool json = false;
};

ui::ExportOptions exportOptionsOf(const ReportCommand& arguments) {
    ui::ExportOptions options;
    if (!arguments.size.empty()) {
        const std::size_t cross = std::min(arguments.size.find('x'), arguments.size.size() - 1);
        const std::optional<int> width = wholeNumber(arguments.size.substr(0, cross));
        const std::optional<int> height = wholeNumber(arguments.size.substr(cross + 1));
        if (arguments.size[cross] != 'x' || !width || !height) {
            throw UsageError(std::format("'{}' is not a size.", arguments.size),
                             "Give whole millimetres, as in --size 85x70.");
        }
        options.millimetres = QSizeF(*width, *height);
    }
    options.dotsPerInch = arguments.dpi.value_or(options.dotsPerInch);
    return options;
}

std::vector<ImportedRun> runsOf(const ReportCommand& arguments, const Registry& registry) {
    const ImageIndex index = ImageIndex::standard();
    std::vector<ImportedRun> runs;
    std::vector<fs::path> others;
    for (const std::string& input : arguments.inputs) {
        if (isMeantAsRun(input)) {
            ImportedRun& read = runs.emplace_back(readRun(input));
            read.ownIds = index.ownIds(read.run.header.ownIdsKey);
        } else {
            others.emplace_back(input);
        }
    }
    if (runs.size() == 1 && !others.empty() && arguments.import.holdOnlyScores(others)) {
        // For this report alone; the run's file stays as it is.
        RunFile scratch(std::move(runs.front().run));
        for (const fs::path& table : others) {
            printNotes(
                addScores(scratch, table, arguments.import.importOptions(), registry, index));
        }
        runs.front().run = scratch.copy();
    } else if (!others.empty()) {
        std::ranges::move(arguments.import.read(others, registry), std::back_inserter(runs));
    }
    return runs;
}

std::set<std::string> leftOutOf(const RunHeader& header, const std::string& chosen) {
    std::set<std::string> others(header.detectors.begin(), header.detectors.end());
    for (const std::string& name : commaSeparated(chosen)) {
        if (std::ranges::count(header.detectors, name) == 0) {
            throw UsageError(std::format("The run {} has no detector '{}'.", titleOf(header), name),
                             "Name them as the columns of cases.csv do.");
        }
        others.erase(name);
    }
    return chosen.empty() ? std::set<std::string>() : others;
}

void report(const ReportCommand& arguments, const Registry& registry) {
    ui::ExportOptions options = exportOptionsOf(arguments);
    std::vector<std::shared_ptr<const Report>> reports;
    for (auto& [run, ownIds, passages] : runsOf(arguments, registry)) {
        if (arguments.ownIds) {
            options.ownIds.push_back(ownIds);
        }
        const ReportOptions chosen{.leftOut = leftOutOf(run.header, arguments.detectors)};
        reports.push_back(std::make_shared<const Report>(
            reportOf(std::make_shared<const Run>(std::move(run)), registry, chosen)));
    }
    if (!arguments.out.empty()) {
        const std::vector<ui::PreparedFile> files =
            ui::prepared(ui::exportFilesOf(reports, options));
        ui::saveExport(arguments.out, files, {});
        printNote(std::format("{} files are in {}", files.size(), arguments.out));
    }
    printResults(reports, {}, arguments.json);
    if (reports.size() == 2 && !arguments.json) {
        if (const Comparison both = compare(*reports[0], *reports[1]); !both.pairs.empty()) {
            std::cout << '\n' << printable(both.summary) << "\n\n";
            printTable(both.table);
        }
    }
}

} // namespace

Command reportCommand() {
    const auto arguments = std::make_shared<ReportCommand>();
    return {
        "report", "Give the figures of runs, and export their tables and plots",
        joined(
            {{{"PATH", "RUN|CSV|ZIP", "Runs, or anything that import takes", &arguments->inputs,
               true},
              {"--out", "DIR", "The folder to export into, or a name that ends in .zip",
               &arguments->out},
              {"--detectors", "A,B", "Compare on the cases that these have scored; default: all",
               &arguments->detectors},
              {"--size", "WxH", "Of each figure in millimetres; default 140x100", &arguments->size},
              {"--dpi", "N", "Of each PNG; default 300", &arguments->dpi},
              {"--own-ids", "", "Add your table's ids, which may identify, to cases.csv",
               &arguments->ownIds}},
             arguments->import.options(),
             {jsonOption(arguments->json)}}),
        [arguments](const Registry& registry) { report(*arguments, registry); }, true};
}

} // namespace cebag::cli
