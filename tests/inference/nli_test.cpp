#include "core/inference/helpers.h"
#include "core/inference/nli.h"
#include "core/text/unigram.h"
#include "tests/engine/model_copy.h"

#include <algorithm>
#include <cmath>
#include <random>

using namespace cebag;
using engine::Precision;
using nlohmann::json;

namespace {

std::vector<TextPair> pairsOf(const json& cases) {
    std::vector<TextPair> pairs;
    pairs.reserve(cases.size());
    for (const json& each : cases) {
        pairs.push_back({each.at("pair").at(0), each.at("pair").at(1)});
    }
    return pairs;
}

std::array<float, 3> valuesOf(const Result<Entailment>& result) {
    return {result.value().entailment, result.value().neutral, result.value().contradiction};
}

/// The largest difference from transformers' probabilities.
double errorOn(const json& cases, const std::filesystem::path& folder, Precision precision) {
    const auto results =
        loadHelpers({}, {.nli = {{"", folder}}}, {precision}, {})->entail(pairsOf(cases), {});
    double largest = cases.empty() ? 1 : 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const auto [entailment, neutral, contradiction] = valuesOf(results.at(i));
        largest = std::max({largest, std::abs(entailment - cases[i].at("entailment").get<double>()),
                            std::abs(neutral - cases[i].at("neutral").get<double>()),
                            std::abs(contradiction - cases[i].at("contradiction").get<double>())});
    }
    return largest;
}

/// A tiny NLI model to be edited.
struct NliCopy : test::ModelCopy {
    NliCopy() : ModelCopy(test::reference("nli/plain").string()) {}

    NliModel load() const { return {{"", path()}, {Precision::Float32}, {}}; }
    QString whyNot() const {
        return test::errorOf([this] { load(); });
    }
};

class NliTest : public QObject {
    Q_OBJECT

    json cases_ = test::referenceJson("nli/cases.json");

    std::filesystem::path realFolder() const {
        return locateModel(cases_.at("model"), hub::Settings::fromEnvironment()).folder;
    }

private Q_SLOTS:
    void tokensAreThoseOfTransformers() {
        const UnigramTokenizer tokenizer(realFolder());
        QCOMPARE_GT(cases_.at("tokens").size(), 2000U);
        for (const json& each : cases_.at("tokens")) {
            const Ids ids = tokenizer.encodePair(each.at("pair").at(0).get<std::string>(),
                                                 each.at("pair").at(1).get<std::string>());
            QVERIFY2(ids == each.at("ids").get<Ids>(), each.dump(-1, ' ', true).c_str());
            QCOMPARE(std::ranges::count(ids, ids.back()), 2);
        }
        QCOMPARE(tokenizer.encodePair("a\xFF", "\xE5"), tokenizer.encodePair("a\uFFFD", "\uFFFD"));
    }

    void realWeightsGiveTransformersProbabilities() {
        const double exact = errorOn(cases_.at("real"), realFolder(), Precision::Float32);
        const double halved = errorOn(cases_.at("real"), realFolder(), Precision::Bfloat16);
        qInfo("Largest difference: %g in float32, %g in bfloat16", exact, halved);
        QCOMPARE_LT(exact, 1e-4);
        QCOMPARE_LT(halved, 0.05);
    }

    void everyVariantOfTheNetworkMatches() {
        QCOMPARE(cases_.at("tiny").size(), 3U);
        for (const auto& [kind, cases] : cases_.at("tiny").items()) {
            const std::filesystem::path folder = test::reference("nli/" + kind);
            QCOMPARE_LT(errorOn(cases, folder, Precision::Float32), 2e-5);
            QCOMPARE_LT(errorOn(cases, folder, Precision::Bfloat16), 0.05);
        }
    }

    void neitherOrderNorRepeatsNorEarlierCallsChangeABit() {
        const std::vector<TextPair> pairs = pairsOf(cases_.at("tiny").at("convolution"));
        for (const Precision precision : {Precision::Float32, Precision::Bfloat16}) {
            NliModel model({"", test::reference("nli/convolution")}, {precision}, {});
            const auto first = model.entail(pairs, {});
            std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
            for (std::size_t trial = 0; trial < 5; ++trial) {
                model.entail(std::span(pairs).first(trial), {});
                std::vector<TextPair> mixed = pairs;
                mixed.push_back(pairs[trial]);
                std::ranges::shuffle(mixed, random);
                const auto again = model.entail(mixed, {});
                for (std::size_t i = 0; i < mixed.size(); ++i) {
                    const auto original = std::ranges::find(pairs, mixed[i]) - pairs.begin();
                    QCOMPARE(valuesOf(again[i]), valuesOf(first[original]));
                }
            }
        }
    }

    void aPairOverTheContextFailsAlone() {
        const std::vector<TextPair> pairs{{std::string(37, 'a'), ""}, {std::string(36, 'a'), ""}};
        const auto results = NliCopy().load().entail(pairs, {});
        VERIFY_CONTAINS(test::errorOf([&] { results[0].value(); }),
                        "41 tokens, but the model's context holds 40");
        QVERIFY(results[1].ok());
    }

    void aValueThatIsNotFiniteFailsOnlyItsPair() {
        const NliCopy copy;
        test::StoredTensors tensors = copy.tensors();
        std::string& table = tensors.at("deberta.embeddings.word_embeddings.weight").bytes;
        table.replace(table.size() - 4, 4, 4, '\xFF'); // In the row of "b".
        copy.store(tensors);
        const std::vector<TextPair> pairs{{"aaaa", "a"}, {"b", ""}, {"", ""}};
        const auto results = copy.load().entail(pairs, {});
        VERIFY_CONTAINS(test::errorOf([&] { results[1].value(); }), "not a finite number");
        QVERIFY(results[0].ok() && results[2].ok());
    }

    void aStopRequestLeavesItUsable() {
        NliModel model = NliCopy().load();
        const std::vector<TextPair> pairs{{"a", "b"}};
        std::stop_source stop; // NOLINT(misc-const-correctness): only libstdc++ allows const
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, model.entail(pairs, stop.get_token()));
        QVERIFY(model.entail(pairs, {}).front().ok());
    }

    void whatItCannotRunIsRefusedByName() {
        const json trials = json::parse(R"([
            ["config", "/architectures", ["BertModel"], "its architecture is BertModel"],
            ["config", "/id2label", {"0": "entailment", "1": "other"}, "are entailment, other,"],
            ["config", "/id2label/1", "LABEL_1", "LABEL_1"],
            ["config", "/id2label/3", "unsure", "unsure"],
            ["config", "/id2label", null, "unnamed"],
            ["config", "/position_biased_input", true, "position_biased_input"],
            ["config", "/share_att_key", false, "share_att_key"],
            ["config", "/pos_att_type", ["c2p"], "pos_att_type"],
            ["config", "/position_buckets", -1, "position_buckets"],
            ["config", "/type_vocab_size", 2, "type_vocab_size"],
            ["config", "/num_attention_heads", 5, "num_attention_heads"],
            ["config", "/hidden_act", "relu", "hidden_act"],
            ["config", "/conv_kernel_size", 3, "conv_act"],
            ["config", "/num_hidden_layers", 4, "lacks the tensor deberta.encoder.layer.3."],
            ["config", "/num_hidden_layers", 2, "holds the tensor deberta.encoder.layer.2."],
            ["tokenizer_config", "/do_lower_case", true, "do_lower_case"],
            ["tokenizer", "/model/type", "WordPiece", "WordPiece"],
            ["tokenizer", "/model/vocab", [], "whole tokenizer"],
            ["tokenizer", "/added_tokens", [], "lacks the token [CLS]"],
            ["tokenizer", "/added_tokens/0/special", false, "the added word"]])");
        for (const json& trial : trials) {
            const NliCopy copy;
            copy.set(trial[0].get<std::string>() + ".json", trial[1], trial[2]);
            VERIFY_CONTAINS(copy.whyNot(), trial[3].get<std::string>().c_str());
        }
    }

    void anOlderFormatIsFoundBeforeLoading() {
        for (const char* file : {"tokenizer.json", "model.safetensors"}) {
            const NliCopy copy;
            std::filesystem::remove(copy / file);
            const QString error =
                test::errorOf([&] { checkHelpers({}, {.nli = {{"", copy.path()}}}); });
            VERIFY_CONTAINS(error, file);
            VERIFY_CONTAINS(error, QRegularExpression("Download (or copy )?the model again"));
        }
    }

    void itCannotBeAJudge() {
        const HelperSources sources{.judge = {{"tiny", test::reference("nli/plain")}}};
        VERIFY_CONTAINS(test::errorOf([&] { checkHelpers({}, sources); }), "must be a chat model");
    }
};

const test::Suite<NliTest> nliTest;

} // namespace

#include "nli_test.moc"
