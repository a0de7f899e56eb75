#include "core/identity/ids.h"
#include "tests/ui/workbench.h"
#include "ui/inspect/case_list.h"

#include <QChartView>
#include <QComboBox>
#include <QDir>
#include <QScatterSeries>
#include <QSpinBox>
#include <QTableView>
#include <QTreeWidget>

using namespace cebag;
using test::Workbench;

namespace {

/// What oracle/patient_references.py put in the middle of the slice on show: 40 HU a place.
double middleValue(const Workbench& bench) {
    return bench.waitForImage() ? valueAt(*bench.view().image(), 48, 32) : 0;
}

std::vector<float> numbersOf(const Evidence& evidence) {
    std::vector<float> numbers;
    std::ranges::transform(evidence.tokens, std::back_inserter(numbers), &AnswerToken::logp);
    return numbers;
}

QVariantMap noModel() {
    return {{"model/name", "/absent"}};
}

class StudyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aZipShowsAsPatientStudyAndSeriesWithWhatWasLeftOut() {
        const Workbench bench(noModel());
        bench.waitForMessage();
        bench.open({test::patient("QUIXLE.zip")});
        const auto* tree = bench.find<QTreeWidget>("Studies");
        QVERIFY(tree && tree->topLevelItemCount() == 1);
        const QTreeWidgetItem* study = tree->topLevelItem(0)->child(0);
        VERIFY_CONTAINS(study->text(0), "1937-06-21");
        QCOMPARE(study->childCount(), 2);
        VERIFY_CONTAINS(study->child(0)->text(0), "6 images");

        VERIFY_CONTAINS(bench.messages(), "Files left out: 1.");
        bench.click("Details…");
        VERIFY_CONTAINS(bench.find<QTreeWidget>("Left out")->topLevelItem(0)->text(0),
                        "QUIXLE.txt");
        bench.click("Close");

        // Opening it again, whole or in part, lists nothing twice.
        bench.open({test::patient("QUIXLE.zip")});
        bench.open({test::patient("QUIXLE.zip/QUIXLE/QUIXLE2")});
        QCOMPARE(tree->topLevelItem(0)->child(0)->childCount(), 2);
        QCOMPARE(middleValue(bench), 240);
    }

    void keysAndWheelMoveThroughSlicesAndKeepTheWindow() {
        const Workbench bench(noModel());
        bench.open({test::patient("QUIXLE")});
        QCOMPARE(middleValue(bench), 160);
        Workbench::press(Qt::Key_4);
        Workbench::press(Qt::Key_Down);
        QCOMPARE(middleValue(bench), 200);
        QWheelEvent wheel({9, 9}, {}, {}, {0, 240}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&bench.view(), &wheel);
        QCOMPARE(middleValue(bench), 120);
        QVERIFY(bench.view().display().window == WindowSetting(80, 40));

        Workbench::press(Qt::Key_PageDown);
        QCOMPARE(middleValue(bench), 40);
        QVERIFY(!bench.view().display().window);
        Workbench::press(Qt::Key_PageUp);
        QCOMPARE(middleValue(bench), 120);
    }

    void theViewerHasTrueAspectAndGivesTheValueUnderThePointer() {
        const Workbench bench(noModel());
        bench.open({test::patient("QUIXLE")});
        QVERIFY(bench.waitForImage());
        const QPoint centre = bench.view().rect().center();
        bench.drag("Image", centre, centre);
        VERIFY_CONTAINS(bench.view().probe(), "160 HU");
        // 96 by 64 pixels of 1 by 1.5 mm make a square, so the top row is as far away as the first
        // column.
        const int half = std::min(bench.view().width(), bench.view().height()) / 2 - 3;
        bench.drag("Image", centre - QPoint(half, half), centre - QPoint(half, half));
        VERIFY_CONTAINS(bench.view().probe(), "x 0, y 0");
    }

    void theViewMovesAScoreOnlyWhenTheUserSaysSo() {
        const Workbench bench(Workbench::withModel(true));
        bench.open({test::patient("QUIXLE")});
        QVERIFY(bench.waitForModel() && bench.waitForImage());
        const std::vector<float> own = numbersOf(bench.ask("Is it bright?"));
        QCOMPARE(bench.text("What the model saw"),
                 "The model saw 1 of the 7 images opened from this study.");

        bench.view().setFocus();
        Workbench::press(Qt::Key_2);
        Workbench::press(Qt::Key_I);
        QCOMPARE(numbersOf(bench.ask("Is it bright?")), own);
        VERIFY_CONTAINS(bench.text("What the model saw"), "not get your window");

        bench.click("Give the model my window");
        QCOMPARE(numbersOf(bench.sheet().evidence), own);
        QCOMPARE_NE(numbersOf(bench.ask("Is it bright?")), own);
        VERIFY_CONTAINS(bench.text("What the model saw"), "W 1500");

        bench.click("Give the model my window");
        QCOMPARE(numbersOf(bench.ask("Is it bright?")), own);

        // The answer stays with its slice.
        bench.view().setFocus();
        Workbench::press(Qt::Key_Down);
        QVERIFY(!bench.page().hasAnswer() && bench.text("Answer").isEmpty());
        QCOMPARE(bench.text("Question"), "Is it bright?");
        Workbench::press(Qt::Key_Up);
        QVERIFY(bench.page().hasAnswer());
    }

    void gatheredImagesGoToTheModelTogether() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({test::patient("QUIXLE")});
        QVERIFY(bench.waitForModel());
        const std::size_t alone = bench.ask("Do they differ?").promptIds.size();
        bench.click("Gather");
        bench.page().stepSeries(1);
        bench.click("Gather");

        bench.open({test::patient("another.dcm")});
        bench.click("Gather");
        VERIFY_CONTAINS(bench.text("About the gathered images"), "different patients");
        bench.click("Take out image 3");

        bench.click("Ask about these");
        QCOMPARE_GE(bench.ask("Do they differ?").promptIds.size(), alone + 4);
        QCOMPARE(bench.text("What the model saw"),
                 "The model saw 2 of the 7 images opened from this study.");
    }

    void aSweepPlotsEachSlicesOwnScoreAndItsQuestionsReopen() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({test::patient("QUIXLE.zip")});
        QVERIFY(bench.waitForModel());
        bench.click("Ask along the series");
        bench.find<QSpinBox>("First slice")->setValue(2);
        bench.find<QSpinBox>("Step")->setValue(2);
        bench.type("Question", "-Is it bright?");
        bench.view().setWindow({{350, 25}});
        bench.click("Give the model my window");
        bench.click("Ask each");
        Workbench::press(Qt::Key_Up);
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Progress along the series").startsWith("3 of 3"),
                                 test::patience);

        QMap<double, double> plotted;
        QChart* chart = bench.find<QChartView>("CEBaG along the series")->chart();
        for (const QScatterSeries* markers : chart->findChildren<QScatterSeries*>()) {
            for (const QPointF& point : markers->points()) {
                plotted[point.x()] = point.y();
            }
        }
        QCOMPARE(plotted.keys(), QList<double>({2, 4, 6}));
        bench.page().imagePanel().setIndex(5);
        VERIFY_CONTAINS(bench.text("CEBaG breakdown"),
                        "CEBaG " + QString::number(plotted[6], 'f', 2));
        const std::vector<float> swept = numbersOf(bench.sheet().evidence);

        const QByteArray table = bench.exported("questions.csv", Qt::Key_S);
        QCOMPARE(table.count('\n'), 4);
        bench.click("Give the model my window");
        bench.open({bench.path("questions.csv")});
        QCOMPARE(bench.find<QTableView>("Cases")->model()->rowCount(), 3);
        bench.page().step(2);
        QCOMPARE(middleValue(bench), 240);
        QCOMPARE(bench.text("Question"), "-Is it bright?");
        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());
        QCOMPARE(numbersOf(bench.sheet().evidence), swept);
    }

    void anAnswerIsFinishedThoughTheUserScrollsOn() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({test::patient("series")});
        QVERIFY(bench.waitForModel());
        bench.type("Question", "Is it bright?");
        Workbench::press(Qt::Key_Return);
        bench.page().step(1);
        bench.page().step(-1);
        QVERIFY(bench.find("Cancel"));
        bench.page().step(1);
        QTRY_VERIFY_WITH_TIMEOUT(bench.page().lastOwnAnswer() > 0, test::patience);
        QCOMPARE(bench.text("Answer"), "");
        bench.page().step(-1);
        QVERIFY(bench.page().hasAnswer());
    }

    void aSweepLeavesTheAnswerOnShowAlone() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({test::patient("series")});
        QVERIFY(bench.waitForModel());
        bench.view().setWindow({{1500, -600}});
        bench.click("Give the model my window");
        const std::vector<float> windowed = numbersOf(bench.ask("Is it bright?"));
        bench.click("Give the model my window");
        bench.click("Ask along the series");
        bench.find<QSpinBox>("First slice")->setValue(4);
        bench.find<QSpinBox>("Last slice")->setValue(5);
        bench.click("Ask each");
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Progress along the series").startsWith("2 of 2"),
                                 test::patience);
        QCOMPARE(numbersOf(bench.sheet().evidence), windowed);
    }

    void theNextDiscsImageOfTheSameNameGetsNoEarlierAnswer() {
        const Workbench bench(Workbench::withModel(false));
        const QString file = bench.path("IM1");
        QFile::copy(test::patient("series/QUIXLE0"), file);
        bench.open({file});
        QVERIFY(bench.waitForModel());
        QVERIFY(!bench.ask("Is it bright?").tokens.empty());
        QTRY_VERIFY(!bench.page().ownQuestions().front().imageIds.empty());
        const std::string firstId = imageId(*bench.view().image());

        QFile::remove(file);
        QFile::copy(test::patient("series/QUIXLE2"), file);
        std::filesystem::last_write_time(file.toStdString(),
                                         std::filesystem::file_time_type::clock::now() -
                                             std::chrono::hours(1));
        bench.open({file});
        QCOMPARE(middleValue(bench), 240);
        QVERIFY(!bench.page().hasAnswer());
        // Nor is that answer saved under its pixels, or lost for want of its own.
        QVERIFY(bench.exported("questions.csv", Qt::Key_S).contains(firstId));
    }

    void closingOffersToSaveAndThenLeavesNothingOfTheStudy() {
        const Workbench bench(Workbench::withModel(false));
        bench.open({test::patient("series")});
        QVERIFY(bench.waitForModel());
        QVERIFY(!bench.ask("Is it bright?").tokens.empty());
        bench.click("Gather");
        bench.loadModel(Workbench::withModel(false)["model/name"].toString());
        QVERIFY(bench.page().hasAnswer());

        QVERIFY(!bench.window().close());
        bench.click("Cancel");
        bench.activate();
        bench.trigger("Close the studies");
        bench.click("Save…");
        QCOMPARE(bench.savedAs("questions.csv").count("Is it bright?"), 1);
        QVERIFY(bench.page().ownQuestions().empty() && !bench.find("Ask about these"));
        QCOMPARE(bench.page().list().current()->collection, "Samples");
        QVERIFY(bench.window().close());
    }

    void twoTablesOfOneNameStayOpenTogether() {
        const Workbench bench(noModel());
        for (const char* table : {"a/cases.csv", "b/cases.csv", "a/cases.csv"}) {
            test::writeFile(bench.path(table).toStdString(),
                            "image,question\n" + test::patient("another.dcm").toStdString() +
                                ",Why?");
            bench.open({bench.path(table)});
        }
        QCOMPARE(bench.find<QComboBox>("Collection")->count(), 3);
    }

    void unusualColumnsAreMappedAndMissingImagesLookedFor() {
        const Workbench bench(noModel());
        test::writeFile(bench.path("tables/list.csv").toStdString(),
                        "Aufnahme;Wortlaut\nQUIXLE2;Why?\nabsent;How?\n");
        bench.open({bench.path("tables/list.csv")});
        QVERIFY(bench.waitFor("First rows"));
        bench.find<QComboBox>("Image")->setCurrentText("Aufnahme");
        bench.find<QComboBox>("Question")->setCurrentText("Wortlaut");
        bench.click("Open");
        QTRY_VERIFY(bench.messages().contains("Rows left out: 2 of 2."));

        bench.click("Details…");
        bench.click("Look for the images in a folder…");
        bench.chooseFile(test::patient("QUIXLE"));
        QTRY_VERIFY(bench.messages().contains("Rows left out: 1 of 2."));
        QCOMPARE(bench.text("Question"), "Why?");
        QCOMPARE(middleValue(bench), 240);
    }

    void aHubDatasetIsFetchedOnlyOnceTheUserAgrees() {
        Workbench bench(noModel());
        bench.hub().addModel(
            "datasets/BoKelvin/SLAKE",
            {{"test.json", R"([{"qid": 7, "img_name": "xmlab1/source.jpg", "question": "Why?",
                                                   "answer": "No", "q_lang": "en", "answer_type": "CLOSED"}])"}});
        bench.trigger("SLAKE");
        bench.click("No");
        QCOMPARE(bench.hub().requestCount(), 0);
        bench.trigger("SLAKE");
        bench.click("Yes");
        // The mock has the list, but not its image.
        QTRY_VERIFY(bench.messages().contains("Rows left out: 1 of 1."));
        const int requests = bench.hub().requestCount();
        bench.trigger("SLAKE");
        QTRY_VERIFY(bench.messages().contains("Rows left out: 1 of 1."));
        QCOMPARE(bench.hub().requestCount(), requests);
    }

    void whatCannotBeOpenedIsExplained() {
        const Workbench bench(noModel());
        bench.waitForMessage();
        test::writeFile(bench.path("cut.zip").toStdString(), "PK\3\4 and no more");
        bench.open({bench.path("cut.zip")});
        VERIFY_CONTAINS(bench.messages(), "cut.zip");
        bench.open({bench.path("cut.zip"), test::patient("series")});
        VERIFY_CONTAINS(bench.messages(), "Files left out: 1.");
        QCOMPARE(middleValue(bench), 160);
        QDir().mkdir(bench.path("empty"));
        bench.open({bench.path("empty")});
        VERIFY_CONTAINS(bench.messages(), "empty has no image");
    }
};

const test::Suite<StudyTest, QApplication> studyTest;

} // namespace

#include "study_test.moc"
