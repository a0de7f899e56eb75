#include "core/domain/bytes.h"
#include "core/domain/paper.h"
#include "plugins/labellers/green.h"
#include "tests/ui/workbench.h"
#include "ui/benchmark/benchmark_page.h"

#include <QComboBox>
#include <QLineEdit>
#include <QTableWidget>

#include <format>

using namespace cebag;
using test::patience;
using test::Workbench;

namespace {

std::filesystem::path standIn(const std::string& name) {
    return test::reference("checkpoints/" + name);
}

/// With a made-up prompt in place of GREEN's, and the figures of Python's len() and hashlib.
Registry pluginsWithOwnPrompt() {
    Registry plugins = builtInPlugins();
    std::erase_if(plugins.labellers, [](const auto& one) { return one->info().name == "green"; });
    plugins.labellers.push_back(labellers::greenWith(
        {51, "6403875d3fe9096283693f3379040526cf646b3e6c5f19e96163addf728baac7"}));
    return plugins;
}

/// On one thread, because the stand-ins are too small to gain from more.
QVariantMap withThinker() {
    return {{"model/name", QString::fromStdString(standIn("thinker").string())},
            {"model/threads", 1},
            {"view/answer_on_opening", false}};
}

void stock(test::MockHub& hub) {
    for (const auto& [id, name] : {std::pair(paper::medGemma, "thinker"),
                                   {paper::llavaMed, "llava-med-hf"},
                                   {paper::nli, "deberta"},
                                   {paper::judge, "stern-green"}}) {
        hub.addFolder(id, standIn(name));
    }
    hub.gate(paper::medGemma, "secret");
    std::string rows;
    for (int number = 0; number < 2; ++number) {
        rows += std::format(
            R"({}{{"qid": {}, "img_name": "xmlab1/source.jpg", "question": "Which organ is number {}?",
            "answer": "Liver", "q_lang": "en", "answer_type": "OPEN"}})",
            number == 0 ? "[" : ",", number, number);
    }
    hub.addModel("datasets/BoKelvin/SLAKE",
                 {{"test.json", rows + "]"},
                  {"imgs/xmlab1/source.jpg", readFile(standIn("wide.tif"), 1'000'000)}});
}

class PaperTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { NEED_DATA("checkpoints"); }
    void init() { qputenv("CEBAG_MEMORY", "100"); }

    void thePresetChecksDownloadsRunsAndShowsThePublishedMeans() {
        Workbench bench(withThinker(), pluginsWithOwnPrompt());
        stock(bench.hub());
        QVERIFY(bench.waitForModel());
        bench.trigger("Reproduce the paper…");
        QTRY_VERIFY_WITH_TIMEOUT(bench.text("Outlook").contains("would take roughly"), patience);
        VERIFY_CONTAINS(bench.text("Outlook"), "16 runs, with about 64.");
        auto* table = bench.find<QTableWidget>("Models and datasets");
        for (const int row : {1, 3, 6, 8}) {
            table->item(row, 0)->setCheckState(Qt::Unchecked);
        }
        VERIFY_CONTAINS(bench.text("Outlook"), "2 runs");
        QVERIFY(bench.hub().requests().empty());

        const auto press = [&](const char* button) {
            bench.click(button);
            return QTest::qWaitFor([&] { return !bench.text("Obstacles").isEmpty(); })
                       ? bench.text("Obstacles")
                       : QString();
        };
        VERIFY_CONTAINS(press("Download and run"), "GREEN's prompt");
        test::writeFile(bench.path("prompt.txt").toStdString(),
                        "Mark the pupil's report.\n  Truth: {text1}\n  Pupil: {text2}\n");
        bench.type("GREEN's prompt", bench.path("prompt.txt"));
        VERIFY_CONTAINS(press("Check access"), paper::medGemma);
        QCOMPARE(table->item(0, 3)->text(), "No access");
        QCOMPARE(table->item(2, 3)->text(), "Access confirmed");
        QCOMPARE(bench.hub().requestCount(".safetensors") + bench.hub().requestCount("Huatuo"), 0);

        bench.type("Hub token", "secret");
        bench.click("Download and run");
        const ui::BenchmarkPage& page = *bench.window().findChild<ui::BenchmarkPage*>();
        const auto labelled = [](const ui::RunPointer& run) {
            return run->report->counts.hallucinated == 2;
        };
        QTRY_VERIFY2_WITH_TIMEOUT(
            page.selected().size() == 2 && std::ranges::all_of(page.selected(), labelled),
            qUtf8Printable(bench.text("Obstacles") + bench.messages() + bench.text("Counts")),
            60'000);
        const Run& run = *page.selected().front()->report->run;
        QCOMPARE(run.header.protocol, "vase");
        QCOMPARE(run.header.settings.at("NLI model"), paper::nli);
        QCOMPARE(run.trials.front().seen->perturbedDraws.size(), 10U);
        QCOMPARE(labelOf(run.header, run.trials.front()).value_or(Label()).score, 0.5);
        QCOMPARE(run.header.dataset, "SLAKE");
        QTRY_VERIFY(bench.find("Beside the paper"));
        QCOMPARE(bench.find<QTableWidget>("Beside the paper")->item(0, 3)->text(), "0.679");
        VERIFY_CONTAINS(bench.text("Notes"), "does not compare");
    }

    void thePresetSaysWhatDoesNotFitInEachPrecision() {
        qputenv("CEBAG_MEMORY", "20");
        const Workbench bench(withThinker());
        bench.trigger("Reproduce the paper…");
        const auto* table = bench.find<QTableWidget>("Models and datasets");
        bench.find<QComboBox>("Precision")->setCurrentText("float32");
        QTRY_COMPARE(table->item(5, 3)->text(), "Too large for the memory");
        bench.find<QComboBox>("Precision")->setCurrentText("bfloat16");
        QTRY_COMPARE(table->item(5, 3)->text(), "Not downloaded");
    }

    void theModelDialogWeighsAModelBeforeItIsDownloaded() {
        qputenv("CEBAG_MEMORY", "12");
        Workbench bench;
        bench.type("Hub id or folder", paper::medGemma);
        const auto precisionIs = [&](int index) {
            bench.find<QComboBox>("Precision")->setCurrentIndex(index);
        };
        precisionIs(2);
        QTRY_VERIFY(bench.text("Memory").startsWith("It needs about 9."));
        precisionIs(1);
        QTRY_VERIFY(bench.text("Memory").contains("Choose the precision bfloat16"));
        bench.click("Download and load");
        VERIFY_CONTAINS(bench.waitForMessage(), "needs about 18.");
        QVERIFY(bench.hub().requests().empty());
    }

    void anAdapterIsChosenAndRemembered() {
        const Workbench bench({{"view/answer_on_opening", false}});
        const QString adapter = QString::fromStdString(standIn("dora").string());
        bench.type("Adapter", adapter);
        bench.loadModel(QString::fromStdString(standIn("llava-med-hf").string()));
        QVERIFY(bench.waitForModel());
        VERIFY_CONTAINS(bench.text("Model"), "llava-med-hf + dora");
        bench.click("Model");
        QCOMPARE(bench.text("Adapter"), adapter);
    }

    void thinkingIsShownApart() {
        const Workbench bench(withThinker());
        QVERIFY(bench.waitForModel());
        QCOMPARE(bench.ask("Which organ?").answer, "the liver");
        QCOMPARE(bench.text("Answer"), "the liver");
        QCOMPARE(bench.text("Thinking"), "Thinking, not scored: lung left");
    }
};

const test::Suite<PaperTest, QApplication> paperTest;

} // namespace

#include "paper_test.moc"
