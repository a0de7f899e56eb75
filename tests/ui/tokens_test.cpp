#include "core/runs/run_file.h"
#include "tests/ui/workbench.h"
#include "ui/benchmark/benchmark_page.h"
#include "ui/widgets/heatmap_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QTableWidget>

using namespace cebag;
using test::patience;
using test::Workbench;

namespace {

/// Forty questions on five images, whose references are yes and no by turns.
QString writeColours(const Workbench& bench) {
    std::string table = "image,question,reference\n";
    for (const char* colour : {"red", "green", "blue", "black", "yellow"}) {
        QImage image(64, 64, QImage::Format_RGB32);
        image.fill(QColor(colour));
        image.save(bench.path(QString(colour) + ".png"));
        for (int number = 0; const char* thing : {"picture", "image", "photo", "square",
                                                  "background", "surface", "tile", "wall"}) {
            table += std::format("{0}.png,Is the {1} {0}?,{2}\n", colour, thing,
                                 number++ % 2 == 0 ? "yes" : "no");
        }
    }
    test::writeFile(bench.path("colours.csv").toStdString(), table);
    return bench.path("colours.csv");
}

QStringList rowsOfMarks(const Workbench& bench) {
    QStringList names;
    if (const auto* view = bench.find<ui::HeatmapView>("Token heatmaps")) {
        for (const ui::TokenCell::Mark& mark : view->heatmap().cells().value(0).marks) {
            names << (std::isnan(mark.odds) ? "none" : mark.detector);
        }
    }
    return names;
}

class TokensTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDetectorIsBenchmarkedTrainedAndThenMarksNewAnswers() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({writeColours(bench)});
        QVERIFY(bench.waitForModel());
        bench.trigger("New benchmark…");
        QVERIFY(bench.waitFor("Labeller"));
        bench.find<QComboBox>("Labeller")->setCurrentText("match");
        bench.find<QCheckBox>("InnerExpert")->setChecked(true);
        VERIFY_CONTAINS(bench.text("Outlook"), "this model is dense");
        QVERIFY(!bench.find("Run")->isEnabled());
        bench.find<QCheckBox>("InnerExpert")->setChecked(false);
        bench.find<QCheckBox>("Role-Break")->setChecked(true);
        VERIFY_CONTAINS(bench.text("Outlook"), "Traces take");
        bench.click("Run");
        bench.activate();
        const auto* page = bench.window().findChild<ui::BenchmarkPage*>();
        const auto scored = [page] {
            const ui::RunPointer run = page->current();
            return run && run->report && run->activity.isEmpty() &&
                   run->report->find("role_break")->auc;
        };
        QTRY_VERIFY_WITH_TIMEOUT(scored(), patience);
        bench.trigger("Review the answers");
        QTRY_COMPARE(rowsOfMarks(bench), QStringList{"Role-Break"});

        bench.trigger("Token detectors…");
        QVERIFY(bench.waitFor("Detector to train"));
        auto* kind = bench.find<QComboBox>("Detector to train");
        kind->setCurrentText("CORTEX");
        VERIFY_CONTAINS(bench.text("State of the training"), "no traces for CORTEX");
        kind->setCurrentText("ReWEIGH");
        bench.click("Train");
        QVERIFY(bench.find("Progress of the training"));
        bench.click("Cancel training");
        const auto* kept = bench.find<QTableWidget>("Trained detectors");
        for (int count = 0; const char* name : {"Role-Break", "ReWEIGH"}) {
            QCOMPARE(kept->rowCount(), count);
            kind->setCurrentText(name);
            bench.click("Train");
            ++count;
            QTRY_COMPARE_WITH_TIMEOUT(kept->rowCount(), count, patience);
        }
        QCOMPARE(QDir(bench.path("detectors")).entryList(QDir::Files).size(), 2);
        bench.click("Close");
        bench.activate();

        QVERIFY(!bench.ask("Which colour is this?").answer.empty());
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Guided answers").startsWith("With ReWEIGH: "),
                                 patience);
        QCOMPARE(rowsOfMarks(bench), QStringList{"Role-Break"});
        QCOMPARE(bench.sheet().marks.size(), 1);
    }

    void markingWordsAsksBeforeItFetchesItsModels() {
        Workbench bench;
        bench.click("Cancel");
        bench.activate();
        bench.trigger("Audit");
        bench.find<QCheckBox>("Mark doubtful words")->setChecked(true);
        bench.type("Answer or draft report", "No effusion.");
        bench.click("Audit (Ctrl+Enter)");
        VERIFY_CONTAINS(bench.text("Downloads"), "SmolLM2-135M-Instruct will be downloaded");
        bench.click("Cancel");
        QVERIFY(bench.hub().requests().empty());
    }
};

const test::Suite<TokensTest, QApplication> tokensTest;

} // namespace

#include "tokens_test.moc"
