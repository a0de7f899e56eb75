#include "core/inference/helpers.h"
#include "core/risk/signals.h"
#include "core/text/sentences.h"
#include "core/text/wordpiece.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <random>

using namespace cebag;
using nlohmann::json;
using Texts = std::vector<std::string>;

namespace {

ModelSource located(const std::string& model) {
    return locateModel(model, hub::Settings::fromEnvironment());
}

/// On real weights.
class SignalsTest : public QObject {
    Q_OBJECT

    json cases_ = test::referenceJson("signals/cases.json");
    std::unique_ptr<Services> helpers_ = loadHelpers(
        {},
        {.nli = located("cross-encoder/nli-deberta-v3-small"), .embedder = located(usualEmbedder)},
        {engine::Precision::Float32}, {});

private Q_SLOTS:
    void tokensAreTransformers() {
        const WordPieceTokenizer tokenizer(located(usualEmbedder).folder);
        QCOMPARE_GT(cases_["tokens"].size(), 2000U);
        for (const json& each : cases_["tokens"]) {
            QVERIFY2(tokenizer.encode(each["text"].get<std::string>()) == each["ids"].get<Ids>(),
                     each["text"].dump(-1, ' ', true).c_str());
        }
    }

    void embeddingsAreTransformersAndALongTextFailsAlone() {
        Texts texts;
        for (const json& each : cases_["embeddings"]) {
            texts.push_back(each["text"]);
        }
        texts.emplace_back(600, ',');
        const std::vector<Result<Embedding>> found = helpers_->embed(texts, {});
        VERIFY_CONTAINS(found.back().error().what(), "602 tokens");
        for (std::size_t i = 0; const json& each : cases_["embeddings"]) {
            QVERIFY(std::ranges::equal(found[i++].value(), each["vector"].get<Embedding>(),
                                       [](float a, float b) { return std::abs(a - b) < 1e-5; }));
        }
    }

    void signalsFollowTheirDefinitions() {
        std::vector<SignalQuery> queries;
        for (const json& each : cases_["signals"]) {
            queries.push_back({each["question"], each["answer"], {}, each["passage"]});
            for (const json& draw : each["draws"]) {
                queries.back().draws.push_back({draw[0], std::nullopt, draw[1].get<double>()});
            }
        }
        const std::vector<Signals> found = signalsOf(queries, *helpers_, {});
        QCOMPARE(found.size(), 2U);
        for (std::size_t i = 0; i < found.size(); ++i) {
            for (const auto& [name, value] : {std::pair("disagreement", found[i].disagreement),
                                              {"semantic_entropy", found[i].semanticEntropy},
                                              {"support", found[i].support}}) {
                QCOMPARE_LT(std::abs(value.value_or(9) - cases_["signals"][i][name].get<double>()),
                            1e-4);
            }
        }
    }

    void aFailureNeverBecomesASignal() {
        const std::vector<Draw> draws{{"Yes.", -1, -1}, {"No.", -1, -1}};
        const std::vector<Signals> found =
            signalsOf(std::array{SignalQuery{"Is it?", "Yes.", {}, "It is."},
                                 SignalQuery{"Is it?", "", draws, "It is."},
                                 SignalQuery{"Is it?", std::string(600, ','), draws},
                                 SignalQuery{"Is it?", "Yes.", draws}},
                      *helpers_, {});
        QVERIFY(!found[0].disagreement && !found[0].semanticEntropy && found[0].support);
        QVERIFY(!found[1].disagreement && !found[1].support && found[1].hasPassage);
        QVERIFY(!found[2].disagreement && found[2].failure.starts_with("The texts have"));
        QVERIFY(found[3].disagreement && !found[3].hasPassage && found[3].failure.empty());
    }

    void sentencesEndWhereReadersEndThem() {
        QCOMPARE(sentencesOf(
                     " Mr. Lee saw a 2.5 cm mass. It is new!\n\nNo effusion\n左肺正常。右肺异常。"),
                 (Texts{"Mr. Lee saw a 2.5 cm mass.", "It is new!", "No effusion", "左肺正常。",
                        "右肺异常。"}));
    }

    void chunksKeepEveryCharacterWithinTheirLimit() {
        const Texts pieces{"Word", "µg", " ", ". ", "\n", "肺", "𝛼", "Averyveryverylongword"};
        const auto letters = [](const std::string& text) {
            return QString::fromStdString(text).simplified().remove(' ');
        };
        for (unsigned seed = 0; seed < 300; ++seed) {
            std::mt19937 random(seed);
            std::string text;
            for (auto left = random() % 40; left > 0; --left) {
                text += pieces[random() % pieces.size()];
            }
            const int most = 1 + static_cast<int>(random() % 30);
            QString joined;
            for (const std::string& chunk : chunksOf(text, most)) {
                QCOMPARE_LE(QString::fromStdString(chunk).toUcs4().size(), most);
                joined += letters(chunk);
            }
            QCOMPARE(joined, letters(text));
        }
    }
};

const test::Suite<SignalsTest> signalsTest;

} // namespace

#include "signals_test.moc"
