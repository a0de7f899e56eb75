// Times a report on a made-up run with twelve detectors, and its export.
//
// cebag-report-bench CASES FOLDER|ZIP [--awkward] [--several] [--size WIDTH HEIGHT]

#include "tests/benchmarks/timing.h"
#include "tests/report/made_up_run.h"
#include "ui/figures/plot_chart.h"
#include "ui/figures/report_files.h"
#include "ui/figures/theme.h"

#include <QApplication>
#include <QChartView>

#include <algorithm>
#include <format>
#include <iostream>

using namespace cebag;

namespace {

double medianMilliseconds(const std::function<void()>& work) {
    std::array<double, 9> seconds{};
    std::ranges::generate(seconds, [&] { return secondsOf(work); });
    std::ranges::sort(seconds);
    return 1000 * seconds[seconds.size() / 2];
}

void timeCharts(const Report& report) {
    QChartView view;
    view.setRenderHint(QPainter::Antialiasing);
    view.resize(640, 440);
    for (const PlotKind kind : plotKinds()) {
        Plot plot;
        const double data = medianMilliseconds([&] { plot = plotOf(report, kind); });
        const double build = medianMilliseconds([&] {
            const std::unique_ptr<QChart> old(view.chart());
            view.setChart(ui::plotChart(plot, ui::paletteOf(ui::Theme::Light), {}).release());
        });
        const double paint = medianMilliseconds([&] { view.grab(); });
        std::cout << std::format("{}: data {:.1f} ms, build {:.1f} ms, paint {:.1f} ms\n",
                                 plot.name, data, build, paint);
    }
}

void measure(const QStringList& arguments) {
    ui::ExportOptions options;
    if (const qsizetype size = arguments.indexOf("--size"); size > 0) {
        options.millimetres = {arguments.value(size + 1).toDouble(),
                               arguments.value(size + 2).toDouble()};
    }
    std::vector<std::shared_ptr<const Report>> reports(arguments.contains("--several") ? 2 : 1);
    unsigned seed = 0;
    for (auto& report : reports) {
        const auto run = std::make_shared<Run>(test::madeUpRun(arguments[1].toInt(), ++seed));
        if (arguments.contains("--awkward")) {
            test::makeAwkward(*run);
        }
        std::cout << std::format("report: {:.3f} s\n", secondsOf([&] {
                                     report = std::make_shared<const Report>(
                                         reportOf(run, test::detectorPlugins()));
                                 }));
    }
    std::cout << std::format("export: {:.3f} s\n", secondsOf([&] {
                                 ui::saveExport(arguments[2].toStdString(),
                                                ui::prepared(ui::exportFilesOf(reports, options)),
                                                {});
                             }));
    if (!arguments.contains("--awkward")) {
        timeCharts(*reports.front());
    }
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    if (argc < 3) {
        std::cerr << "Give a number of cases, and a folder or a zip.\n";
        return 2;
    }
    try {
        measure(QApplication::arguments());
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
