#include "core/domain/bytes.h"
#include "tests/support/models.h"
#include "tests/ui/workbench.h"
#include "ui/benchmark/plot_view.h"
#include "ui/inspect/evidence_panel.h"
#include "ui/risk/risk_page.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QPainter>
#include <QSlider>
#include <QTableWidget>

#include <format>

using namespace cebag;
using test::patience;
using test::Workbench;

namespace {

ui::RiskPage& riskPageOf(const Workbench& bench) {
    return *bench.window().findChild<ui::RiskPage*>();
}

void declineModel(const Workbench& bench) {
    bench.click("Cancel");
    bench.activate();
}

/// Of 200 answers, so many have a label. `mine` foretells it, or with `sign` -1 does the opposite.
void openAnswers(const Workbench& bench, const QString& name, int labelled, int sign) {
    std::string table = "id,question,answer,label,<b>mine</b>\n";
    for (int number = 0; number < 200; ++number) {
        table += std::format("{0},Question {0}?,Yes,{1},{2}\n", number,
                             number < labelled ? std::to_string(number % 2) : "",
                             sign * (number % 2 - 0.5) + std::sin(number));
    }
    test::writeFile(bench.path(name).toStdString(), table);
    const ui::RunPointer before = riskPageOf(bench).current();
    bench.trigger("Open runs or results…");
    bench.chooseFile(bench.path(name));
    QTRY_VERIFY(riskPageOf(bench).current() != before && riskPageOf(bench).current()->report);
    bench.trigger("Risk");
}

/// Says 7 in 10 of any answer by that model.
std::string writeRiskModel(const test::Scratch& scratch, const std::string& model) {
    const RiskModel risk{.origin = {.model = model},
                         .inputs = {"cebag"},
                         .stack = {nullptr, {{"CEBaG", 0, 1, 0, 100}}, {{0}, 0.85}},
                         .band = {{{0}, {0.6}}, {{0}, {0.8}}},
                         .threshold = 0.5};
    saveRiskModel(risk, scratch / "risk");
    return (scratch / "risk").string();
}

/// White, with a red square in the top right ninth.
QString writeImage(const Workbench& bench) {
    QImage image(96, 96, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter(&image).fillRect(68, 4, 24, 24, Qt::red);
    image.save(bench.path("square.png"));
    return bench.path("square.png");
}

class RiskTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tooFewLabelsLeadToReviewAndTheCountFalls() {
        const Workbench bench;
        declineModel(bench);
        bench.trigger("Risk");
        VERIFY_CONTAINS(bench.text("What a fit needs"), "no run to learn from");
        openAnswers(bench, "few.csv", 99, 1);
        VERIFY_CONTAINS(bench.text("What a fit needs"),
                        "99 answers are labelled. A fit needs at least 1 more.");
        QVERIFY(!bench.find("Fit")->isEnabled());
        bench.click("Review its answers");
        QTRY_VERIFY(bench.text("Risk of this answer").contains("at least 1 more"));
        bench.page().step(150);
        bench.click("Correct (C)");
        QTRY_VERIFY(bench.text("Risk of this answer").contains("enough for a fit"));
        bench.click("Risk…");
        QVERIFY(bench.find("Fit")->isEnabled());
    }

    void aModelIsFittedTunedExportedAndHeldAgainstAnotherRun() {
        const Workbench bench;
        declineModel(bench);
        openAnswers(bench, "source.csv", 200, 1);
        bench.click("Fit");
        QTRY_VERIFY(riskPageOf(bench).assessment());
        VERIFY_CONTAINS(bench.text("Figures of the risk model"), "30 labelled cases, held out");
        QCOMPARE(bench.find<QTableWidget>("Calibrators")->rowCount(), 4);
        QCOMPARE(bench.find<ui::PlotView>("Coverage")->plot().series.size(), 3U);

        const double frozen = riskPageOf(bench).assessment()->model->threshold;
        bench.find<QSlider>("Move the threshold")->setValue(0);
        bench.click("Use this threshold");
        QCOMPARE_LT(riskPageOf(bench).assessment()->model->threshold, frozen);
        bench.click("Save as…");
        bench.chooseFile(bench.path("mine.cebag-risk"));
        QTRY_COMPARE_WITH_TIMEOUT(bench.text("Status"), "Saved mine.cebag-risk", patience);
        QCOMPARE(readRiskModel(bench.path("mine.cebag-risk").toStdString()).threshold,
                 riskPageOf(bench).assessment()->model->threshold);

        bench.click("Export…");
        bench.find<QComboBox>("Into")->setCurrentText("A folder");
        bench.click("Save");
        QVERIFY(QDir().mkdir(bench.path("out")));
        bench.chooseFile(bench.path("out"));
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Status").startsWith("Exported"), patience);
        QCOMPARE(std::ranges::count(
                     readFile(bench.path("out/risk_cases.csv").toStdString(), 100'000), '\n'),
                 31);

        const int withheld = bench.text("Wrong, withheld").section('\n', 0, 0).toInt();
        QCOMPARE_GT(withheld, 10);
        bench.click("Wrong, withheld");
        QTRY_VERIFY(bench.text("Risk of this answer").contains("answers like this were wrong"));
        QVERIFY(bench.find("Decision"));

        openAnswers(bench, "target.csv", 200, -1);
        QTRY_VERIFY(
            bench.text("Figures of the risk model").contains("not shown to do better than chance"));
        const auto* transfer = bench.find<QTableWidget>("Transfer");
        QCOMPARE(transfer->item(transfer->rowCount() - 1, 0)->text(), "<b>mine</b>");
        QCOMPARE(transfer->item(transfer->rowCount() - 1, 3)->text(), "changed");
    }

    void inspectGivesTheRiskAndShowsWhereTheEvidenceLies() {
        const test::Scratch scratch;
        QVariantMap preferences = Workbench::withModel(false);
        const ModelSource sharp = locateModel(test::smallModel, hub::Settings::fromEnvironment());
        preferences["model/name"] = QString::fromStdString(sharp.folder.string());
        preferences["risk/model"] =
            QString::fromStdString(writeRiskModel(scratch, sharp.folder.filename()));
        const Workbench bench(preferences);
        bench.open({writeImage(bench)});
        QVERIFY(bench.waitForModel());
        QVERIFY(bench.ask("What colour is the square?").answer.starts_with("Red"));
        QTRY_COMPARE(bench.text("Risk of this answer"),
                     "About 7 in 10 answers like this were wrong (95% interval 60% to 80%).");
        VERIFY_CONTAINS(bench.sheet().risk, "Abstain. About 7 in 10");

        bench.trigger("Evidence");
        const auto& panel = *bench.window().findChild<ui::EvidencePanel*>();
        bench.find<QComboBox>("Regions")->setCurrentText("3 × 3");
        bench.click("Map");
        QTRY_COMPARE_WITH_TIMEOUT(panel.marks().size(), 9, patience);
        for (qsizetype cell = 0; cell < 9; ++cell) {
            QCOMPARE(panel.marks()[cell].label.endsWith("0.00"), cell != 2);
        }
        VERIFY_CONTAINS(bench.sheet().imageCaption, "when each region is hidden");

        bench.click("Hide by hand");
        const QRect view = bench.view().rect();
        bench.drag("Image", view.topLeft() + QPoint(1, 1), view.bottomRight() - QPoint(1, 1));
        QTRY_VERIFY_WITH_TIMEOUT(
            bench.text("What the evidence shows").contains("times less likely"), patience);
        QVERIFY(!bench.view().display().window);

        bench.type("Question", "Another question?");
        QVERIFY(panel.marks().isEmpty() && !bench.find("Risk of this answer"));

        writeRiskModel(scratch, "another/model");
        bench.trigger("Risk");
        bench.click("Open a risk model…");
        bench.chooseFile(preferences["risk/model"].toString());
        bench.trigger("Inspect");
        bench.ask("Is it red?");
        QTRY_VERIFY(
            bench.text("Risk of this answer").contains("fitted on answers by another/model"));
        QVERIFY(!bench.find("Decision"));
    }

    void aCaseWithOnlyEvidenceIsShownAndAnswered() {
        const Workbench bench(Workbench::withModel(true));
        test::writeFile(bench.path("texts.csv").toStdString(),
                        "question,evidence\nWhat colour is the car?,<b>Ann</b> has a green car.\n");
        QVERIFY(bench.waitForModel());
        bench.open({bench.path("texts.csv")});
        QTRY_COMPARE(bench.text("Evidence text"), "<b>Ann</b> has a green car.");
        QVERIFY(bench.waitForAnswer());
        QVERIFY(QString::fromStdString(bench.sheet().evidence.answer)
                    .contains("green", Qt::CaseInsensitive));
        VERIFY_CONTAINS(QString::fromStdString(bench.ask("Who has a car?").answer), "Ann");
        VERIFY_CONTAINS(bench.text("CEBaG breakdown"), "What the evidence contributed");

        const QByteArray saved = bench.exported("questions.csv", Qt::Key_S);
        QVERIFY(saved.contains("Who has a car?") && !saved.contains("green car"));
        bench.open({bench.path("questions.csv")});
        QTRY_COMPARE(bench.text("Question"), "Who has a car?");
        QCOMPARE(bench.text("Evidence text"), "<b>Ann</b> has a green car.");
        bench.trigger("Hide identifiers");
        QVERIFY(!bench.text("Evidence text").contains("Ann"));
    }
};

const test::Suite<RiskTest, QApplication> riskTest;

} // namespace

#include "risk_test.moc"
