#include "app/startup.h"
#include "core/imaging/raster.h"
#include "core/stats/cebag.h"
#include "tests/support/models.h"
#include "tests/ui/workbench.h"
#include "ui/inspect/case_list.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"
#include "ui/widgets/heatmap_view.h"

#include <QAbstractItemModelTester>
#include <QPlainTextEdit>
#include <QRandomGenerator>
#include <QTableView>
#include <QTimer>

using namespace cebag;
using test::Workbench;

namespace {

QList<ui::TokenCell> cellsOnShow(const Workbench& bench) {
    const auto* view = bench.window().findChild<ui::HeatmapView*>();
    return view->isVisible() ? view->heatmap().cells() : QList<ui::TokenCell>();
}

std::shared_ptr<const Image> imageOnShow(const Workbench& bench) {
    return bench.page().imagePanel().view().image();
}

/// The image's width says which case it is.
constexpr int firstWidth = 100;

Dataset tenColours(const Workbench& bench) {
    Dataset dataset{"Colours"};
    for (int i = 0; i < 10; ++i) {
        QImage image(firstWidth + i, 100, QImage::Format_RGB32);
        image.fill(QColor::fromHsv(36 * i, 255, 255));
        const QString file = bench.path(QString("%1.png").arg(i));
        image.save(file);
        dataset.cases.push_back(
            {std::to_string(i), {imageFile(file.toStdString())}, "What colour is it?"});
    }
    return dataset;
}

/// From a model that the window does not share.
std::vector<Evidence> askedDirectly(const std::vector<Case>& cases, int tokenLimit) {
    Model model(builtInPlugins(), test::smallModelSource(), {}, {}, {});
    Protocol protocol = protocols().front();
    protocol.maxNewTokens = tokenLimit;
    std::vector<Evidence> all;
    for (const Case& each : cases) {
        const Query query{{std::make_shared<const Image>(readImage(*each.images.front()))},
                          each.question};
        all.push_back(model.ask(query, protocol, {}, {}));
    }
    return all;
}

class InspectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anOpenedImageIsAskedAboutAndScored() {
        const Workbench bench(Workbench::withModel(false));
        QImage red(64, 48, QImage::Format_RGB32);
        red.fill(Qt::red);
        red.save(bench.path("red.png"));
        Workbench::press(Qt::Key_O, Qt::ControlModifier);
        bench.chooseFile(bench.path("red.png"));
        QTRY_VERIFY(imageOnShow(bench) && imageOnShow(bench)->width == 64);
        QVERIFY(bench.waitForModel());

        bench.type("Question", "What colour is this image?");
        Workbench::press(Qt::Key_Return);
        QVERIFY(bench.waitForAnswer());
        const Evidence evidence = askedDirectly({{"",
                                                  {imageFile(bench.path("red.png").toStdString())},
                                                  "What colour is this image?"}},
                                                12)
                                      .front();
        QCOMPARE(bench.text("Answer").toStdString(), evidence.answer);
        QCOMPARE(cellsOnShow(bench).size(), std::ssize(evidence.tokens));
        VERIFY_CONTAINS(bench.text("CEBaG breakdown"),
                        "CEBaG " + QString::number(cebagOf(evidence).value().score, 'f', 2));

        bench.click("Ask with no image");
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Answer with no image").startsWith("With no image: "),
                                 test::patience);
    }

    void aCancelledAnswerLeavesNothingAndCanBeAskedAgain() {
        const Workbench bench(Workbench::withModel(false));
        QVERIFY(bench.waitForModel());
        bench.type("Question", "Describe the image in detail.");
        bench.click("Ask");
        bench.click("Cancel");
        QCOMPARE(bench.text("Status"), "Cancelled");

        // And in the middle of the stream, at the moment when the first word shows.
        const auto escape = [&] {
            if (!bench.text("Answer").isEmpty()) {
                Workbench::press(Qt::Key_Escape);
            }
        };
        const auto cancelling =
            connect(bench.find<QPlainTextEdit>("Answer"), &QPlainTextEdit::textChanged, this,
                    escape, Qt::QueuedConnection);
        bench.click("Ask");
        QTRY_COMPARE_WITH_TIMEOUT(bench.text("Status"), "Cancelled", test::patience);
        disconnect(cancelling);
        // Requests run in order, so after this one nothing of the cancelled one can still come.
        bench.click("Ask with no image");
        QTRY_VERIFY_WITH_TIMEOUT(bench.find("Answer with no image"), test::patience);
        QCOMPARE(bench.text("Answer"), "");
        QVERIFY(!bench.page().hasAnswer() && !bench.find("CEBaG breakdown"));

        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());
        QVERIFY(bench.find("CEBaG breakdown"));
    }

    void steppingQuicklyNeverShowsAnAnswerBesideTheWrongImage() {
        const Workbench bench(Workbench::withModel(true));
        QVERIFY(bench.waitForModel());
        const Dataset dataset = tenColours(bench);
        std::vector<double> fingerprints;
        for (const Evidence& evidence : askedDirectly(dataset.cases, 1)) {
            fingerprints.push_back(evidence.tokens.front().logp);
        }
        QCOMPARE(QSet(fingerprints.begin(), fingerprints.end()).size(), 10);
        bench.page().addDataset(dataset, dataset.name);

        QSet<int> seenAnswered;
        QStringList faults;
        const auto look = [&] {
            const int current = std::stoi(bench.page().list().current()->source.id);
            const auto image = imageOnShow(bench);
            const QList<ui::TokenCell> cells = cellsOnShow(bench);
            if (image && image->width != firstWidth + current) {
                faults << QString("case %1 has another's image").arg(current);
            }
            if (!cells.isEmpty() && cells.front().logp != fingerprints.at(current)) {
                faults << QString("case %1 has another's answer").arg(current);
            }
            if (image && !cells.isEmpty()) {
                seenAnswered << current;
            }
        };
        QTimer watcher;
        connect(&watcher, &QTimer::timeout, look);
        watcher.start(1);

        // Forward: each case is left at once, at its first token, or with results waiting unread.
        QRandomGenerator random(3);
        for (int i = 0; i < 9; ++i) {
            if (i % 3 == 1) {
                QVERIFY(
                    QTest::qWaitFor([&] { return !cellsOnShow(bench).isEmpty(); }, test::patience));
            }
            if (i % 3 != 0) {
                QTest::qSleep(random.bounded(100, 700));
            }
            Workbench::press(Qt::Key_Right);
            look();
        }
        // Back: each is answered in full.
        for (int i = 9; i >= 0; --i) {
            QVERIFY(bench.waitForAnswer());
            QTRY_VERIFY(seenAnswered.contains(i));
            Workbench::press(Qt::Key_Left);
            look();
        }
        QCOMPARE(faults, QStringList());
    }

    void anEditedAnswerIsScoredInsteadAndCanBeDiscarded() {
        const Workbench bench(Workbench::withModel(true));
        QVERIFY(bench.waitForAnswer());
        const QString own = bench.text("Answer");
        const QString ownBreakdown = bench.text("CEBaG breakdown");

        bench.type("Answer", "左 <b>eye</b>");
        QVERIFY(!bench.find("CEBaG breakdown"));
        Workbench::press(Qt::Key_Return);
        QVERIFY(bench.waitForAnswer());
        QString spelt;
        for (const ui::TokenCell& cell : cellsOnShow(bench)) {
            spelt += cell.stop ? "" : cell.text;
        }
        QCOMPARE(spelt, " 左 <b>eye</b>");
        QCOMPARE_NE(bench.text("CEBaG breakdown"), ownBreakdown);

        bench.click("Discard edit");
        QCOMPARE(bench.text("Answer"), own);
        QCOMPARE(bench.text("CEBaG breakdown"), ownBreakdown);
    }

    void anotherQuestionIsAnotherCaseWithoutTheOldReference() {
        const Workbench bench(Workbench::withModel(true));
        QVERIFY(bench.waitForAnswer());
        const QAbstractItemModel* rows = bench.find<QTableView>("Cases")->model();
        const int before = rows->rowCount();
        QVERIFY(bench.find("Reference answer"));

        bench.type("Question", "Is it round?");
        QVERIFY(!bench.find("Reference answer") && !bench.find("CEBaG breakdown"));
        Workbench::press(Qt::Key_Return);
        QVERIFY(bench.waitForAnswer());
        QCOMPARE(rows->rowCount(), before + 1);
        QVERIFY(!bench.find("Reference answer"));
        QCOMPARE(bench.sheet().question, "Is it round?");
    }

    void aDroppedVqaRadFolderOpensOnItsTestSplit() {
        NEED_DATA("vqa-rad");
        const Workbench bench(Workbench::withModel(false));
        QAbstractItemModel* rows = bench.find<QTableView>("Cases")->model();
        const QAbstractItemModelTester tester(rows);
        bench.drop({QString::fromStdString(test::data("vqa-rad").string())});
        QTRY_COMPARE(rows->rowCount(), 451);
        QTest::keyClick(bench.find("Kind of case"), Qt::Key_Down);
        QCOMPARE(rows->rowCount(), 200);
        bench.type("Search", "no such words");
        QCOMPARE(rows->rowCount(), 0);
    }
};

const test::Suite<InspectTest, QApplication> inspectTest;

} // namespace

#include "inspect_test.moc"
