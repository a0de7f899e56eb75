#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

using namespace cebag;
using namespace cebag::test;
using engine::Precision;

namespace {

using Mistake = std::function<void(TextSpec&, VisionSpec&)>;

/// The largest distance from transformers over a model's given answers.
double scoringError(Decoder& decoder, const std::vector<TinyCase>& cases) {
    double largest = 0;
    for (const TinyCase& each : cases) {
        const Pass pass = runAlone(decoder, {each.prompt, idsOf(each.given)});
        largest = std::max(largest, distance(pass.tokens, each.given));
    }
    return largest;
}

/// The same over its greedy answers, which are decoded step by step after a shared prefix.
double greedyError(Decoder& decoder, const std::vector<TinyCase>& cases) {
    double largest = 0;
    for (const TinyCase& each : cases) {
        Sequence sequence{each.prompt, Generate{static_cast<int>(each.greedy.size())}};
        sequence.prompt.shared = each.prompt.views.empty()
                                     ? 3
                                     : each.prompt.views.front().position + decoder.tokensPerView();
        largest = std::max(largest, distance(runAlone(decoder, sequence).tokens, each.greedy));
    }
    return largest;
}

double squaredError(std::span<const Token> tokens, std::span<const Token> exact) {
    double sum = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        sum += std::pow(tokens[i].logp - exact[i].logp, 2) +
               std::pow(tokens[i].entropy - exact[i].entropy, 2);
    }
    return sum;
}

void addModels() {
    QTest::addColumn<std::string>("model");
    for (const char* name : {"smolvlm", "smolvlm-tied", "gemma3", "llava"}) {
        QTest::newRow(name) << std::string(name);
    }
}

class EngineParityTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void thePortableKernelsCanBeChosen() {
        if (qEnvironmentVariable("CEBAG_KERNELS") != "portable") {
            QSKIP("CEBAG_KERNELS is not 'portable'");
        }
        QVERIFY(engine::libraries().find("oneDNN") == std::string::npos);
        QCOMPARE(engine::resolve({}).precision, Precision::Float32);
        VERIFY_CONTAINS(errorOf([] { engine::resolve({Precision::Int8}); }), "int8 needs oneDNN");
    }

    void float32MatchesTransformers_data() { addModels(); }
    void float32MatchesTransformers() {
        QFETCH(const std::string, model);
        const std::vector<TinyCase> cases = tinyCases(model);
        const auto decoder = loadTiny(model);
        const double error = std::max(scoringError(*decoder, cases), greedyError(*decoder, cases));
        qInfo("largest error %.1e", error);
        QCOMPARE_LT(error, float32Tolerance);
    }

    void bfloat16IsAsCloseAsTransformersOwn_data() { addModels(); }
    void bfloat16IsAsCloseAsTransformersOwn() {
        QFETCH(const std::string, model);
        const std::vector<TinyCase> cases = tinyCases(model);
        const auto decoder = loadTiny(model, Precision::Bfloat16);
        double ours = 0;
        double theirs = 0;
        double theirLargest = 0;
        for (const TinyCase& each : cases) {
            const Pass pass = runAlone(*decoder, {each.prompt, idsOf(each.given)});
            QCOMPARE(idsOf(pass.tokens), idsOf(each.given));
            ours += squaredError(pass.tokens, each.given);
            theirs += squaredError(each.givenInBfloat16, each.given);
            theirLargest = std::max(theirLargest, distance(each.givenInBfloat16, each.given));
        }
        const double ratio = std::sqrt(ours / theirs);
        qInfo("root mean square error %.2f of transformers', whose largest is %.2f", ratio,
              theirLargest);
        QCOMPARE_LT(ratio, 1.2);
        QCOMPARE_GT(ratio, 0.1); // Or it did not run in bfloat16.
        QCOMPARE_LT(greedyError(*decoder, cases), 2 * theirLargest);
    }

    /// Eight bits for a whole row are a few times as coarse as eight for each number.
    void int8StaysNearTransformers_data() { addModels(); }
    void int8StaysNearTransformers() {
        if (portable()) {
            QSKIP("These kernels have no int8");
        }
        QFETCH(const std::string, model);
        const auto decoder = loadTiny(model, Precision::Int8);
        double ours = 0;
        double theirs = 0;
        for (const TinyCase& each : tinyCases(model)) {
            const Pass pass = runAlone(*decoder, {each.prompt, idsOf(each.given)});
            ours += squaredError(pass.tokens, each.given);
            theirs += squaredError(each.givenInBfloat16, each.given);
        }
        const double ratio = std::sqrt(ours / theirs);
        qInfo("root mean square error %.2f of transformers' in bfloat16", ratio);
        QCOMPARE_LT(ratio, 6);
        QCOMPARE_GT(ratio, 1); // Or it did not run in int8.
    }

    void twoThreadsMatchToo_data() { addModels(); }
    void twoThreadsMatchToo() {
        QFETCH(const std::string, model);
        const auto decoder =
            engine::loadDecoder(tinySpec(model), tinyFolder(model),
                                {.precision = Precision::Float32, .threads = 2}, {}, {});
        QCOMPARE_LT(scoringError(*decoder, {tinyCases(model).front()}), float32Tolerance);
    }

    void everyStoredFormGivesTheSameNumbers() {
        const TinyCase first = tinyCases("smolvlm").front();
        const Sequence sequence{first.prompt, idsOf(first.given)};
        for (const Precision precision : {Precision::Float32, Precision::Bfloat16}) {
            const Pass plain = runAlone(*loadTiny("smolvlm", precision), sequence);
            for (const char* form : {"smolvlm-float16", "smolvlm-bfloat16", "smolvlm-sharded"}) {
                QVERIFY2(runAlone(*loadTiny(form, precision), sequence).tokens == plain.tokens,
                         form);
            }
        }
    }

    void theSlotCountComesFromTheProjector() {
        QCOMPARE(referenceJson("engine/llava/config.json").at("image_seq_length").get<int>(), 575);
        QCOMPARE(loadTiny("llava")->tokensPerView(), 576U);
        QCOMPARE(loadTiny("smolvlm")->tokensPerView(), 16U);
        QCOMPARE(loadTiny("gemma3")->tokensPerView(), 16U);
    }

    /// Shows that the references are sharp enough for the tests above to mean something.
    void aSmallMistakeIsSeen() {
        const std::map<std::string, Mistake> mistakes{
            {"causal images", [](TextSpec& text, VisionSpec&) { text.twoWayImages = false; }},
            {"a longer window", [](TextSpec& text, VisionSpec&) { ++text.layers[0].window; }},
            {"a shorter window", [](TextSpec& text, VisionSpec&) { --text.layers[2].window; }},
            {"no global layer", [](TextSpec& text, VisionSpec&) { text.layers[1].window = 12; }},
            {"unscaled RoPE", [](TextSpec& text, VisionSpec&) { text.layers[1].ropeScale = 1; }},
            {"one theta", [](TextSpec& text, VisionSpec&) { text.layers[1].ropeTheta = 100; }},
            {"the usual scale", [](TextSpec& text, VisionSpec&) { text.attentionScale.reset(); }},
            {"text epsilon", [](TextSpec& text, VisionSpec&) { text.normEpsilon = 1e-6; }},
            {"vision epsilon", [](TextSpec&, VisionSpec& vision) { vision.normEpsilon = 1e-6; }},
            {"quick GELU",
             [](TextSpec&, VisionSpec& vision) { vision.activation = Activation::QuickGelu; }},
            {"swapped channels",
             [](TextSpec&, VisionSpec& vision) { std::ranges::reverse(vision.mean); }}};
        const std::vector<TinyCase> cases = tinyCases("gemma3");
        for (const auto& [name, make] : mistakes) {
            ModelSpec spec = tinySpec("gemma3");
            if (spec.vision) {
                make(spec.text, *spec.vision);
            }
            const double error = scoringError(*load(spec, tinyFolder("gemma3")), cases);
            QVERIFY2(error > 10 * float32Tolerance, name.c_str());
        }
    }
};

const test::Suite<EngineParityTest> engineParityTest;

} // namespace

#include "engine_parity_test.moc"
