// Launches the real window, and prints a line once it shows and another once its model is ready.
// Given a dataset, it then steps through so many cases, and prints their pace and its memory:
//     cebag-inspect-bench MODEL [DATASET CASES]
// It needs a display, or QT_QPA_PLATFORM=offscreen.

#include "tests/benchmarks/timing.h"
#include "tests/benchmarks/window.h"
#include "ui/inspect/inspect_page.h"

#include <QPushButton>
#include <QTemporaryDir>
#include <QTest>

#include <unistd.h>

#include <format>
#include <fstream>
#include <iostream>

using namespace cebag;

namespace {

long residentMegabytes() {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE) / 1'000'000;
}

void stepThrough(ui::MainWindow& window, const QString& dataset, int cases) {
    constexpr int lap = 25;
    window.open({dataset});
    auto* page = window.findChild<ui::InspectPage*>();
    waitUntil(window, [&] {
        return page->hasAnswer() && !page->conversation().current()->source.split.empty();
    });
    for (int done = lap; done <= cases; done += lap) {
        const double seconds = secondsOf([&] {
            for (int index = 0; index < lap; ++index) {
                page->step(1);
                waitUntil(window, [&] { return page->hasAnswer(); });
            }
        });
        std::cout << std::format("{:5} questions, {:.2f} s each, {} MB\n", done, seconds / lap,
                                 residentMegabytes())
                  << std::flush;
    }
}

} // namespace

int main(int argc, char** argv) try {
    const Application<QApplication> application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    if (arguments.size() != 2 && arguments.size() != 4) {
        std::cerr << "Usage: cebag-inspect-bench MODEL [DATASET CASES]\n";
        return 2;
    }
    const QTemporaryDir folder;
    const auto window = windowIn(folder.path(), arguments[1]);
    window->start();
    if (!QTest::qWaitForWindowExposed(window.get())) {
        throw Error("The window did not show.", "");
    }
    std::cout << "shown\n" << std::flush;
    const auto* loading = named<QPushButton>(*window, "accessibleName", "Cancel loading");
    waitUntil(*window, [&] { return !loading->isVisible(); });
    std::cout << "ready\n" << std::flush;
    if (arguments.size() == 4) {
        stepThrough(*window, arguments[2], arguments[3].toInt());
    }
} catch (...) {
    std::cerr << currentError().what() << '\n';
    return 1;
}
