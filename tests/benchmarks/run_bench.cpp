// Runs a benchmark through the real window, and measures how long its event loop is ever held up:
//     cebag-run-bench FOLDER MODEL DATASET all|open|closed [DETECTOR'S TITLE...]
// The run is left in FOLDER/runs. It needs a display, or QT_QPA_PLATFORM=offscreen.

#include "core/experiment/stopwatch.h"
#include "tests/benchmarks/window.h"
#include "ui/benchmark/benchmark_page.h"
#include "ui/inspect/inspect_page.h"

#include <QCheckBox>
#include <QDialog>
#include <QLabel>
#include <QTableWidget>
#include <QTimer>

#include <algorithm>
#include <format>
#include <iostream>

using namespace cebag;

namespace {

QDialog* fillDialog(const ui::MainWindow& window, const QString& mode,
                    const QStringList& detectors) {
    named<QAction>(window, "text", "New benchmark…")->trigger();
    auto* dialog = named<QDialog>(window, "windowTitle", "New benchmark");
    const auto* parts = named<QTableWidget>(*dialog, "accessibleName", "Datasets");
    const auto column = static_cast<int>(QStringList{"all", "open", "closed"}.indexOf(mode)) + 1;
    for (int row = 0; row < parts->rowCount(); ++row) {
        if (parts->item(row, 1)->checkState() == Qt::Checked) {
            parts->item(row, 1)->setCheckState(Qt::Unchecked);
            parts->item(row, column)->setCheckState(Qt::Checked);
        }
    }
    for (const QString& title : detectors) {
        named<QCheckBox>(*dialog, "text", title)->setChecked(true);
    }
    const auto* outlook = named<QLabel>(*dialog, "accessibleName", "Outlook");
    waitUntil(window, [&] { return outlook->text().contains("about"); });
    std::cout << outlook->text().toStdString() << '\n';
    return dialog;
}

} // namespace

int main(int argc, char** argv) try {
    const Application<QApplication> application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    if (arguments.size() < 5) {
        std::cerr << "Usage: cebag-run-bench FOLDER MODEL DATASET all|open|closed [TITLE...]\n";
        return 2;
    }
    const auto shown = windowIn(arguments[1], arguments[2]);
    ui::MainWindow& window = *shown;
    window.start();
    window.open({arguments[3]});
    auto* inspect = window.findChild<ui::InspectPage*>();
    waitUntil(window, [&] {
        return inspect->hasAnswer() && !inspect->conversation().current()->source.split.empty();
    });
    QDialog* dialog = fillDialog(window, arguments[4], arguments.sliced(5));

    // A timer that wants to fire every 10 ms is late by as long as anything else takes.
    std::vector<double> gaps;
    Stopwatch sinceTick;
    QTimer ticks;
    ticks.setTimerType(Qt::PreciseTimer);
    QObject::connect(&ticks, &QTimer::timeout, [&] { gaps.push_back(1000 * sinceTick.lap()); });
    ticks.start(10);
    Stopwatch whole;
    dialog->accept();
    const auto* page = window.findChild<ui::BenchmarkPage*>();
    QEventLoop loop;
    QObject::connect(&ticks, &QTimer::timeout, &loop, [&] {
        const ui::RunPointer run = page->current();
        if (!run || (run->activity.isEmpty() && run->report &&
                     run->report->resamples == ReportOptions().resamples)) {
            QTimer::singleShot(200, &loop, &QEventLoop::quit);
        }
    });
    loop.exec();
    const double seconds = whole.lap();
    waitUntil(window, [&, first = true]() mutable { return !std::exchange(first, false); });

    std::ranges::sort(gaps, std::greater());
    std::cout << std::format("{} cases in {:.0f} s. Longest stalls: {:.0f}, {:.0f} and {:.0f} ms; "
                             "{} of 50 ms or more.\n",
                             page->current()->report->run->trials.size(), seconds, gaps.at(0),
                             gaps.at(1), gaps.at(2),
                             std::ranges::count_if(gaps, [](double gap) { return gap >= 50; }));
} catch (...) {
    std::cerr << currentError().what() << '\n';
    return 1;
}
