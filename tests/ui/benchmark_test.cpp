#include "core/domain/bytes.h"
#include "core/runs/run_file.h"
#include "tests/app/program.h"
#include "tests/support/models.h"
#include "tests/ui/workbench.h"
#include "ui/benchmark/benchmark_page.h"
#include "ui/benchmark/plot_view.h"
#include "ui/inspect/case_list.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QListView>
#include <QSlider>
#include <QTabWidget>
#include <QTableWidget>

#include <format>

using namespace cebag;
using test::patience;
using test::Workbench;

namespace {

ui::BenchmarkPage& pageOf(const Workbench& bench) {
    return *bench.window().findChild<ui::BenchmarkPage*>();
}

/// Of the current run, once it is at rest and the report passes `wanted`.
std::shared_ptr<const Report> settled(const Workbench& bench,
                                      const std::function<bool(const Report&)>& wanted = {}) {
    const auto ready = [&] {
        const ui::RunPointer run = pageOf(bench).current();
        return run && run->activity.isEmpty() && run->report &&
               run->report->resamples == ReportOptions().resamples &&
               (!wanted || wanted(*run->report));
    };
    if (!QTest::qWaitFor(ready, patience)) {
        throw Error("The run did not come to rest.", bench.messages().toStdString());
    }
    return pageOf(bench).current()->report;
}

/// Three images with 18 questions each, which makes three blocks.
QString writeCases(const Workbench& bench) {
    std::string table = "image,question,reference\n";
    for (const char* colour : {"red", "green", "blue"}) {
        QImage image(64, 64, QImage::Format_RGB32);
        image.fill(QColor(colour));
        image.save(bench.path(QString(colour) + ".png"));
        for (int number = 0; number < 18; ++number) {
            table += std::format("{0}.png,Is picture {1} {0}?,{2}\n", colour, number,
                                 number % 2 == 0 ? "yes" : "no");
        }
    }
    test::writeFile(bench.path("cases.csv").toStdString(), table);
    return bench.path("cases.csv");
}

/// Forty answers, of which the later half are hallucinated. `mine` is the row's number.
QString writeAnswers(const Workbench& bench, const QString& name, const std::string& last) {
    std::string table = "id,question,reference,answer,label,<i>mine</i>\n";
    for (int number = 0; number < 40; ++number) {
        table += std::format("{0},Question {0}?,r,{1},{2},{3}\n", number,
                             number == 39 ? last : "<b>x</b>", number < 20 ? 0 : 1, number + 0.5);
    }
    test::writeFile(bench.path(name).toStdString(), table);
    return bench.path(name);
}

void startRun(const Workbench& bench, const QString& labeller) {
    bench.trigger("New benchmark…");
    QVERIFY(bench.waitFor("Labeller"));
    bench.find<QComboBox>("Labeller")->setCurrentText(labeller);
    bench.click("Run");
    bench.activate();
}

void openResults(const Workbench& bench, const QString& file) {
    const ui::RunPointer before = pageOf(bench).current();
    bench.trigger("Open runs or results…");
    bench.chooseFile(file);
    QTRY_VERIFY(pageOf(bench).current() != before);
    settled(bench);
}

class BenchmarkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRunThatIsPausedAskedThroughAndCancelledEqualsTheCommandLines() {
        Workbench bench(Workbench::withModel(false));
        const QString cases = writeCases(bench);
        bench.open({cases});
        QVERIFY(bench.waitForModel());

        bench.trigger("New benchmark…");
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Outlook").contains("take about"), patience);
        QVERIFY(!bench.text("Time of VASE").isEmpty());
        VERIFY_CONTAINS(bench.text("Outlook"), "nli-deberta-v3-base will be downloaded");
        QVERIFY(bench.find("Download and run"));
        bench.click("Cancel");
        bench.activate();

        startRun(bench, "match");
        const QAbstractItemModelTester tester(bench.find<QListView>("Runs")->model());
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Progress of the run").contains("Case 18 "), patience);
        bench.click("Pause");
        QTRY_VERIFY(bench.text("Counts").contains("36 pending"));
        QTRY_VERIFY(!bench.find<ui::PlotView>("Left plot")->plot().title.empty());
        bench.click("Resume");
        bench.trigger("Inspect");
        QVERIFY(!bench.ask("What colour is it?").answer.empty());
        bench.trigger("Benchmark");
        bench.click("Cancel");
        QCOMPARE_GT(settled(bench)->counts.pending, 0U);

        bench.click("Finish this run");
        settled(bench, [](const Report& report) { return report.counts.compared == 54; });
        QVERIFY(bench.hub().requests().empty());
        QCOMPARE(bench.messages(), "");

        bench.click("Export…");
        bench.find<QComboBox>("Into")->setCurrentText("A folder");
        bench.click("Save");
        QVERIFY(QDir().mkdir(bench.path("window")));
        bench.chooseFile(bench.path("window"));
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Status").startsWith("Exported"), patience);
        const QString model = QString::fromStdString(test::smallModelSource().folder.string());
        QCOMPARE(test::runProgram({"evaluate", "--model", model, "--dataset", cases, "--labeller",
                                   "match", "--max-new-tokens", "12", "--out", bench.path("run")},
                                  {})
                     .status,
                 0);
        QCOMPARE(test::runProgram({"report", bench.path("run"), "--out", bench.path("program")}, {})
                     .status,
                 0);
        QCOMPARE(readFile(bench.path("window/cases.csv").toStdString(), 1'000'000),
                 readFile(bench.path("program/cases.csv").toStdString(), 1'000'000));

        // Asking about a run's case makes another case, and leaves the run's answer to its review.
        bench.click("Review the answers");
        QVERIFY(bench.waitFor("Label") && bench.waitForImage() && bench.waitForAnswer());
        const ui::EntryPointer ofRun = bench.page().conversation().current();
        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());
        QVERIFY(bench.page().conversation().current() != ofRun && !bench.find("Label"));
    }

    void aHelperThatCannotBeHadStopsTheRunAndSaysSo() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({writeCases(bench)});
        QVERIFY(bench.waitForModel());
        bench.trigger("New benchmark…");
        bench.click("Download and run");
        VERIFY_CONTAINS(bench.waitForMessage(), "needs an NLI model");
        QVERIFY(!pageOf(bench).current());
    }

    void theThresholdDrivesTheMatrixAndItsCellsAndPointsOpenCases() {
        const Workbench bench(Workbench::withModel(false));
        openResults(bench, writeAnswers(bench, "answers.csv", "=1+1"));
        auto* detectors = bench.find<QTableWidget>("Detectors");
        const int mine = detectors->rowCount() - 1;
        QCOMPARE(detectors->item(mine, 0)->text(), "<i>mine</i>");
        VERIFY_CONTAINS(detectors->item(mine, 1)->text(), "1.000");
        VERIFY_CONTAINS(bench.text("Notes"), "log-probability");
        detectors->setCurrentCell(mine, 0);
        bench.find<QSlider>("Move the threshold")->setValue(25);
        QCOMPARE(bench.text("Threshold"), "Flag if <i>mine</i> ≥ 25.500");
        QCOMPARE(bench.text("Caught") + bench.text("Missed") + bench.text("Passed"),
                 "15\nCaught5\nMissed20\nPassed");

        bench.click("Missed");
        QVERIFY(bench.waitFor("Label"));
        QCOMPARE(bench.find<QTableView>("Cases")->model()->rowCount(), 5);
        QCOMPARE(bench.text("Question"), "Question 24?");
        QCOMPARE(bench.text("Answer"), "<b>x</b>");

        bench.trigger("Benchmark");
        auto* roc = bench.find<ui::PlotView>("Left plot");
        QTRY_VERIFY(roc->positionOf({0, 1}).y() < roc->positionOf({0, 0}).y() - 50);
        QTest::mouseClick(roc->viewport(), Qt::LeftButton, {}, roc->positionOf({0, 1}).toPoint());
        QTRY_COMPARE(bench.text("Answer"), "=1+1");
        QCOMPARE(bench.find<QTableView>("Cases")->model()->rowCount(), 20);
        for (const QLabel* label : bench.window().findChildren<QLabel*>()) {
            QVERIFY(label->textFormat() == Qt::PlainText || !label->text().contains("<i>mine"));
        }
    }

    void aReviewByKeyboardOverridesIsSavedAndCanBeUndone() {
        const Workbench bench(Workbench::withModel(false));
        openResults(bench, writeAnswers(bench, "answers.csv", "y"));
        const std::filesystem::path file = pageOf(bench).current()->path;
        bench.click("Review the answers");
        QVERIFY(bench.waitFor("Label"));
        for (const Qt::Key key : {Qt::Key_X, Qt::Key_C, Qt::Key_C}) {
            Workbench::press(key);
        }
        QCOMPARE(bench.text("Question"), "Question 3?");
        QTRY_VERIFY(bench.text("Agreement").contains("agrees on 2 of the 3"));
        QCOMPARE(settled(bench)->counts.hallucinated, 21U);

        Workbench::press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(bench.text("Question"), "Question 2?");
        QTRY_VERIFY(!readRun(file).trials[2].review);
        QCOMPARE(readRun(file).trials[0].review, true);

        // Typing a question is not reviewing.
        bench.find("Question")->setFocus();
        Workbench::press(Qt::Key_X);
        bench.page().list().step(1);
        bench.page().list().rows()->setFocus();
        settled(bench, [](const Report& report) { return report.agreement.reviewed == 2; });

        const RunFile otherWriter(file);
        Workbench::press(Qt::Key_X);
        QTRY_VERIFY(bench.messages().contains("Your review was not saved"));
        bench.page().list().step(-1);
        QVERIFY(!bench.text("Label").contains("You"));
    }

    void twoRunsGiveATableOfSettingsAndCompareCaseByCase() {
        const Workbench bench(Workbench::withModel(false));
        openResults(bench, writeAnswers(bench, "first.csv", "one"));
        openResults(bench, writeAnswers(bench, "second.csv", "other"));
        bench.find<QListView>("Runs")->selectAll();
        auto* tabs = bench.find<QTabWidget>("Figures");
        tabs->setCurrentIndex(2);
        const auto* settings = bench.find<QTableWidget>("Table of settings");
        QCOMPARE(settings->item(3, 0)->text() +
                     settings->item(3, settings->columnCount() - 1)->text(),
                 "Wins2");
        tabs->setCurrentIndex(3);
        QTRY_VERIFY(bench.text("Comparison").contains("40 cases, 39 in the same words"));
        bench.find<QComboBox>("Which cases")->setCurrentText("The answers differ");
        auto* shared = bench.find<QTableView>("Shared cases");
        QCOMPARE(shared->model()->rowCount(), 1);
        shared->setCurrentIndex(shared->model()->index(0, 6));
        QTest::keyClick(shared, Qt::Key_Return);
        QTRY_COMPARE(bench.text("Answer"), "other");
    }
};

const test::Suite<BenchmarkTest, QApplication> benchmarkTest;

} // namespace

#include "benchmark_test.moc"
