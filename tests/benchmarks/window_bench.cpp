// Times the real window, with no model, from an input to the end of its repaint:
//     cebag-window-bench STUDY TABLE
// STUDY's first series should have several images. It needs a display, or
// QT_QPA_PLATFORM=offscreen.

#include "tests/benchmarks/timing.h"
#include "tests/benchmarks/window.h"
#include "ui/inspect/inspect_page.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>

#include <sys/resource.h>

#include <algorithm>
#include <format>
#include <iostream>

using namespace cebag;

namespace {

void report(const std::string& name, int times, const std::function<void(int)>& input) {
    std::vector<double> seconds;
    seconds.reserve(static_cast<std::size_t>(times));
    for (int i = 0; i < times; ++i) {
        seconds.push_back(secondsOf([&] {
            input(i);
            QApplication::processEvents();
        }));
        QTest::qWait(20);
    }
    std::ranges::sort(seconds);
    std::cout << std::format("{:<24} median {:7.1f} ms, longest {:7.1f} ms, of {}\n", name,
                             1000 * seconds[seconds.size() / 2], 1000 * seconds.back(), times);
}

void reportMemory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << "peak memory " << usage.ru_maxrss / 1000 << " MB\n";
}

void timeViewer(ui::MainWindow& window, const QString& study) {
    ui::ImagePanel& panel = window.findChild<ui::InspectPage*>()->imagePanel();
    const auto shown = [&] { return panel.stack().size() > 1 && panel.view().image(); };
    report("open the study", 1, [&](int) {
        window.open({study});
        waitUntil(window, shown);
    });
    QTest::qWait(5000); // A reader looks at the first image while the others are decoded.
    const Window own = panel.view().image()->window;
    report("change the window", 60,
           [&](int i) { panel.view().setWindow({{own.width + i, own.level}}); });
    report("change the slice", 60, [&](int) {
        panel.setIndex((panel.index() + 1) % static_cast<int>(panel.stack().size()));
        waitUntil(window, shown);
    });
    panel.view().zoomBy(4);
    report("the window, zoomed in", 60,
           [&](int i) { panel.view().setWindow({{own.width - i, own.level}}); });
}

void timeCases(ui::MainWindow& window, const QString& table) {
    auto* page = window.findChild<ui::InspectPage*>();
    auto* rows = page->findChild<QTableView*>();
    const int before = rows->model()->rowCount();
    report("open the table", 1, [&](int) {
        window.open({table});
        waitUntil(window, [&] { return rows->model()->rowCount() != before; });
    });
    std::cout << rows->model()->rowCount() << " cases\n";
    reportMemory();
    report("sort", 6, [&](int i) {
        rows->sortByColumn(i % 3, i < 3 ? Qt::DescendingOrder : Qt::AscendingOrder);
    });
    rows->sortByColumn(ui::CaseTable::Question, Qt::AscendingOrder);
    auto* search = rows->parent()->findChild<QLineEdit*>();
    report("filter, sorted", 8, [&](int i) { search->setText(QString("is there").left(7 - i)); });
    for (int round = 0; round < 3; ++round) {
        report("step to a new image", 300, [&](int) {
            page->step(1);
            waitUntil(window, [&] { return page->imagePanel().view().image() != nullptr; });
        });
        reportMemory();
    }
}

} // namespace

int main(int argc, char** argv) try {
    const Application<QApplication> application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    if (arguments.size() != 3) {
        std::cerr << "Usage: cebag-window-bench STUDY TABLE\n";
        return 2;
    }
    const QTemporaryDir folder;
    const auto window = windowIn(folder.path());
    QTest::qWait(500);
    timeViewer(*window, arguments[1]);
    reportMemory();
    timeCases(*window, arguments[2]);
} catch (...) {
    std::cerr << currentError().what() << '\n';
    return 1;
}
