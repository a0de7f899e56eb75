#include "tests/app/program.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <QRegularExpression>

#include <clocale>

using namespace cebag;
using test::Finished;

namespace {

Finished ask(const QStringList& arguments, const QStringList& variables = {}) {
    const QString cache = QString::fromStdString(hub::Settings::fromEnvironment().cache.string());
    return test::runProgram(QStringList("ask") + arguments,
                            variables + QStringList{"HF_HUB_CACHE=" + cache, "HF_HUB_OFFLINE=1"});
}

QString quickModel() {
    return QString::fromStdString(test::smallModelSource().folder.string());
}

class AskTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    QString path(const std::string& name) const {
        return QString::fromStdString((scratch_ / name).string());
    }

private Q_SLOTS:
    void initTestCase() {
        test::linkTruncatedModel(scratch_ / "truncated");
        test::linkSmallModel(scratch_ / "other", [](nlohmann::json& config) {
            config["architectures"] = {"Qwen2VLForConditionalGeneration"};
        });
        for (const std::string file : {"model.safetensors", "tokenizer.json", "config.json"}) {
            test::linkSmallModel(scratch_ / ("no " + file));
            std::filesystem::remove(scratch_ / ("no " + file) / file);
        }
        test::writeFile(scratch_ / "broken.png", "\x89PNG\r\n\x1a\n and no more");
    }

    void theJsonHasTheContractsKeysAndAgreesWithItself() {
        const Finished run =
            ask({"--model", test::smallModel, "--sample", "--json", "--without-image"});
        QCOMPARE(run.status, 0);
        const nlohmann::json json = run.json();
        for (const char* key :
             {"answer", "prompt_ids", "text_prompt_ids", "answer_without_image"}) {
            QVERIFY2(!json.at(key).empty(), key);
        }
        QCOMPARE(json.at("caveat"), "not a medical model");
        QCOMPARE(json.at("stop_reason"), "stop_token");
        QCOMPARE(json.at("tokens").back().at("text"), "<end_of_utterance>");
        double gain = 0;
        for (const nlohmann::json& token : json.at("tokens")) {
            QVERIFY(token.at("scored") == true && token.at("id") >= 0 && token.at("entropy") >= 0);
            gain += token.at("logp").get<double>() - token.at("logp_text").get<double>();
        }
        const auto term = [&](const char* key) { return json.at(key).get<double>(); };
        QCOMPARE(json.at("length"), json.at("tokens").size());
        QCOMPARE(term("gain"), gain);
        QCOMPARE(term("evidence"), std::abs(gain) / term("length"));
        QCOMPARE(term("cebag"), term("sigma") * (1 + term("evidence")));
    }

    void aGermanLocaleChangesNoNumber() {
        const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(&freelocale)> german(
            newlocale(LC_ALL_MASK, "de_DE.UTF-8", nullptr), freelocale);
        if (!german) {
            QVERIFY2(!qEnvironmentVariableIsSet("CI"), "de_DE.UTF-8 is not installed");
            QSKIP("de_DE.UTF-8 is not installed");
        }
        const QStringList arguments{"--model", quickModel(), "--sample", "--answer", "3 µm."};
        const Finished plain = ask(arguments);
        VERIFY_CONTAINS(plain.out, QRegularExpression("CEBaG +\\d+\\.\\d\\d = "));
        VERIFY_CONTAINS(plain.out, "3 µm.");
        VERIFY_CONTAINS(plain.out, "not a medical model");
        QCOMPARE(ask(arguments, {"LC_ALL=de_DE.UTF-8"}).out, plain.out);
    }

    void anAnswerThatCannotBeScoredGetsNullAndAReason() {
        const Finished run = ask({"--model", quickModel(), "--sample", "--json", "--protocol",
                                  "vase", "--answer", "Yes"});
        QCOMPARE(run.status, 0);
        QVERIFY(run.json().at("cebag").is_null());
        VERIFY_CONTAINS(QString::fromStdString(run.json().at("unscored")), "too short");
    }

    void aSliceIsChosenFromAFileOrFromItsSeries() {
        const auto slice = [](const std::string& name, const QStringList& options) {
            return ask(
                QStringList{"--model", quickModel(), "--json", "--question", "Why?", "--answer",
                            "Yes", "--image",
                            QString::fromStdString(test::reference("patient/" + name).string())} +
                options);
        };
        const nlohmann::json own = slice("QUIXLE/QUIXLE2", {}).json();
        QCOMPARE(slice("QUIXLE.zip/QUIXLE/QUIXLE2", {"--window", "500,50"}).json(), own);
        QCOMPARE_NE(slice("QUIXLE/QUIXLE2", {"--window", "1500,-600"}).json().at("gain"),
                    own.at("gain"));

        const nlohmann::json last = slice("series", {"--frame", "6"}).json();
        QCOMPARE(last.at("tokens"), own.at("tokens"));
        QCOMPARE(last.at("images_seen"), 1);
        QCOMPARE(last.at("images_given"), 6);
        VERIFY_CONTAINS(slice("series", {}).errors, "--frame, from 1 to 6");
        VERIFY_CONTAINS(slice("QUIXLE", {"--frame", "1"}).errors, "2 series");
        QCOMPARE(slice("QUIXLE/QUIXLE2", {"--frame", "2"}).status, 1);
        QCOMPARE(slice("QUIXLE/QUIXLE2", {"--window", "0,40"}).status, 2);
    }

    void aFailureGivesItsCauseAndNoResult_data() {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("pattern");
        const auto row = [](const char* name, const QString& model, const QStringList& others,
                            int status, const char* pattern) {
            QTest::newRow(name) << QStringList{"--json", "--model", model} + others << status
                                << pattern;
        };
        const QString good = quickModel();
        row("missing model", path("absent"), {"--sample"}, 1, "no model folder .*absent");
        row("truncated model", path("truncated"), {"--sample"}, 1,
            "model.safetensors.*(cut|truncated)");
        row("unsupported model", path("other"), {"--sample"}, 1, "Qwen2VLForConditionalGeneration");
        row("no weights", path("no model.safetensors"), {"--sample"}, 1, "safetensors");
        row("no tokenizer", path("no tokenizer.json"), {"--sample"}, 1,
            "json has no tokenizer.json");
        row("no config", path("no config.json"), {"--sample"}, 1, "config.json.*config.json");
        row("broken image", good, {"--image", path("broken.png"), "--question", "Why?"}, 1,
            "broken.png");
        row("missing image", good, {"--image", path("absent.png"), "--question", "Why?"}, 1,
            "absent.png");
        row("past the context", good, {"--sample", "--question", QString(" lung").repeated(9000)},
            1, "8,?192");
        row("no such device", good, {"--sample", "--device", "abacus"}, 1, "abacus");
        row("empty question", good, {"--sample", "--question", " "}, 2, "question is empty");
        row("empty answer", good, {"--sample", "--answer", ""}, 2, "answer to score is empty");
        row("no image", good, {"--question", "Why?"}, 2, "needs an image");
        row("float16", good, {"--sample", "--precision", "float16"}, 2, "float16");
        row("no tokens", good, {"--sample", "--max-new-tokens", "0"}, 2, "max-new-tokens");
    }

    void aFailureGivesItsCauseAndNoResult() {
        QFETCH(const QStringList, arguments);
        const Finished run = ask(arguments);
        QTEST(run.status, "status");
        QCOMPARE(run.out, "");
        QFETCH(const QString, pattern);
        VERIFY_CONTAINS(run.errors, QRegularExpression(pattern + ".*\n.+\n$"));
    }
};

const test::Suite<AskTest> askTest;

} // namespace

#include "ask_test.moc"
