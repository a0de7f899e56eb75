#include "core/inference/catalogue.h"
#include "tests/support/models.h"
#include "tests/ui/workbench.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"

#include <QRegularExpression>
#include <QTreeWidget>

#include <nlohmann/json.hpp>

using namespace cebag;
using test::Workbench;

namespace {

/// Each failure gives its cause and the next step, and the window carries on.
class FailuresTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theFirstStartOffersTheStarterBelowThePapersModels() {
        Workbench bench;
        const auto* models = bench.find<QTreeWidget>("Models");
        QVERIFY(models);
        QCOMPARE(models->topLevelItem(0)->child(0)->text(0), "MedGemma 4B");
        QCOMPARE(models->topLevelItem(0)->child(0)->text(1).trimmed(), "8.6 GB");
        QCOMPARE(bench.text("Hub id or folder"), starterModel);
        VERIFY_CONTAINS(models->currentItem()->text(0), "not a medical model");
        bench.click("Cancel");
        QVERIFY(bench.find("Choose a model…"));
        QCOMPARE(bench.hub().requestCount(), 0);
    }

    void aMistypedNameIsNotSentUnlessTheUserSaysYes() {
        Workbench bench({{"model/name", "patients/Doe_Jane"}});
        VERIFY_CONTAINS(bench.waitForMessage(), "neither a folder nor");
        bench.click("Model");
        bench.type("Hub id or folder", "patients/Doe_Jane");
        bench.click("Download and load");
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
        QVERIFY(bench.find("Hub id or folder"));

        bench.loadModel("./patients/Doe_Jane");
        VERIFY_CONTAINS(bench.waitForMessage(), "no model folder");
        QCOMPARE(bench.hub().requestCount(), 0);

        bench.loadModel("lab/absent");
        VERIFY_CONTAINS(bench.waitForMessage(), "lab/absent");
        QCOMPARE_GT(bench.hub().requestCount(), 0);
    }

    void aBadModelIsExplained() {
        const Workbench bench(Workbench::withModel(false));
        QVERIFY(bench.waitForModel());
        test::linkSmallModel(bench.path("other").toStdString(), [](nlohmann::json& config) {
            config["architectures"] = {"Qwen2VLForConditionalGeneration"};
        });
        test::linkTruncatedModel(bench.path("truncated").toStdString());

        bench.loadModel(bench.path("absent"));
        VERIFY_CONTAINS(bench.waitForMessage(), "no model folder");
        bench.loadModel(bench.path("other"));
        VERIFY_CONTAINS(bench.waitForMessage(), "Qwen2VLForConditionalGeneration");
        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());

        bench.loadModel(bench.path("truncated"));
        VERIFY_CONTAINS(bench.waitForMessage(), "model.safetensors");
        bench.loadModel(Workbench::withModel(false)["model/name"].toString());
        QVERIFY(bench.waitForModel());
        QCOMPARE(bench.messages(), "");
        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());
    }

    void aDownloadCutHalfWayIsResumed() {
        Workbench bench(QVariantMap{{"protocol/max_new_tokens", 4}});
        const std::filesystem::path folder = test::smallModelSource().folder;
        const std::uintmax_t half = file_size(folder / "model.safetensors") / 2;
        bench.hub().addFolder("lab/small", folder);
        bench.hub().cut("model.safetensors", half);
        bench.loadModel("lab/small");
        const QString message = bench.waitForMessage();
        VERIFY_CONTAINS(message, "The download of lab/small stopped after");
        VERIFY_CONTAINS(message, "again continues from there");

        bench.hub().heal();
        bench.loadModel("lab/small");
        QVERIFY(bench.waitForAnswer());
        QCOMPARE(bench.hub().requests("model.safetensors").back().range,
                 "bytes=" + std::to_string(half) + "-");
    }

    void badWordsAndABrokenImageGetNoScore() {
        const Workbench bench(Workbench::withModel(false));
        QVERIFY(bench.waitForModel());
        bench.type("Question", "  ");
        bench.click("Ask");
        VERIFY_CONTAINS(bench.messages(), "The question is empty. Type a question");

        bench.type("Question", QString(" lung").repeated(9000));
        bench.click("Ask");
        VERIFY_CONTAINS(bench.waitForMessage(), QRegularExpression("9,?\\d{3}.*8,?192"));
        QVERIFY(!bench.page().hasAnswer());

        test::writeFile(bench.path("broken.png").toStdString(), "\x89PNG\r\n\x1a\n and no more");
        bench.drop({bench.path("broken.png")});
        QTRY_VERIFY(bench.page().imagePanel().view().message().contains("broken.png"));
        bench.type("Question", "What is it?");
        bench.click("Ask");
        VERIFY_CONTAINS(bench.waitForMessage(), "broken.png");
        QVERIFY(!bench.page().hasAnswer() && !bench.find("CEBaG breakdown"));

        QTest::keyClick(bench.find("Collection"), Qt::Key_Up);
        bench.click("Ask");
        QVERIFY(bench.waitForAnswer());
        QCOMPARE(bench.messages(), "");
    }
};

const test::Suite<FailuresTest, QApplication> failuresTest;

} // namespace

#include "failures_test.moc"
