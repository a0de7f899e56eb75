
#include "app/startup.h"
#include "core/imaging/raster.h"
#include "core/inference/chat_model.h"
#include "core/inference/model.h"
#include "core/inference/nli.h"
#include "core/inference/thought.h"
#include "core/stats/cebag.h"
#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <cmath>

using namespace cebag;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

constexpr double tolerance = 0.001;

fs::path standIn(const std::string& name) {
    return test::reference("checkpoints/" + name);
}

engine::Options exact() {
    return {engine::Precision::Float32, test::device()};
}

ModelSource sourceOf(const std::string& name) {
    return locateModel(standIn(name).string(), {});
}

std::shared_ptr<const Image> imageIn(const fs::path& file) {
    return std::make_shared<const Image>(readImage(*imageFile(file)));
}

using Mistake = std::function<void(TextSpec&, VisionSpec&)>;

/// A family that reads the network wrongly.
class Mistaken : public ModelFamily {
public:
    Mistaken(const ModelFamily& right, Mistake mistake)
        : right_(&right), mistake_(std::move(mistake)) {}

    std::string name() const override { return right_->name(); }
    std::vector<std::string> architectures() const override { return right_->architectures(); }
    std::string caveat() const override { return {}; }
    ImageRecipe recipeOf(const fs::path& folder) const override { return right_->recipeOf(folder); }
    TurnFormat turnFormatOf(const fs::path& folder) const override {
        return right_->turnFormatOf(folder);
    }
    ModelSpec networkOf(const fs::path& folder) const override {
        ModelSpec spec = right_->networkOf(folder);
        if (spec.vision) {
            mistake_(spec.text, *spec.vision);
        }
        return spec;
    }

private:
    const ModelFamily* right_;
    Mistake mistake_;
};

/// The largest difference from transformers in either pass; infinite if any id differs.
double errorOn(Model& model, const json& expected) {
    Query query{.question = expected.at("question")};
    for (const json& file : expected.at("images")) {
        query.images.push_back(imageIn(file.get<std::string>()));
    }
    if (expected.at("answer").is_string()) {
        query.answer = expected.at("answer");
    }
    const Evidence evidence =
        model.ask(query,
                  {.system = expected.at("system"),
                   .instruction = expected.at("instruction"),
                   .imageFirst = expected.at("image_first"),
                   .squashTo = expected.at("squash_to"),
                   .maxNewTokens = static_cast<int>(expected.at("ids").size())},
                  {}, {});
    Ids ids;
    std::ranges::transform(evidence.tokens, std::back_inserter(ids), &AnswerToken::id);
    for (const auto& [key, ours] : {std::pair("prompt_ids", evidence.promptIds),
                                    {"text_prompt_ids", evidence.textPromptIds},
                                    {"ids", ids}}) {
        if (expected.at(key).get<Ids>() != ours) {
            qInfo("%s differ: %s", key,
                  json::diff(expected.at(key), ours).dump().substr(0, 300).c_str());
            return std::numeric_limits<double>::infinity();
        }
    }
    double error = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        error = std::max(
            {error, std::abs(evidence.tokens[i].logp - expected["logp"][i].get<double>()),
             std::abs(evidence.tokens[i].logpText - expected["logp_text"][i].get<double>())});
    }
    return error;
}

int greyLevelsBetween(const Bitmap& ours, const fs::path& file) {
    const Bitmap theirs = renderSquare(*imageIn(file));
    int largest = ours.width == theirs.width && ours.height == theirs.height ? 0 : 255;
    for (std::size_t i = 0; largest < 255 && i < std::size_t{3} * ours.width * ours.height; ++i) {
        largest = std::max(largest, std::abs(ours.pixels[ours.channels == 3 ? i : i / 3] -
                                             theirs.pixels[theirs.channels == 3 ? i : i / 3]));
    }
    return largest;
}

class StandInsTest : public QObject {
    Q_OBJECT

    Registry registry_ = builtInPlugins();
    json cases_;

    Bitmap viewOf(const std::string& model, const Image& image,
                  const Protocol& protocol = {}) const {
        const ImageRecipe recipe = registry_.familyOf(standIn(model)).recipeOf(standIn(model));
        return *viewsOf(image, recipe, protocol).squares.back();
    }

private Q_SLOTS:
    void initTestCase() {
        NEED_DATA("checkpoints");
        cases_ = test::referenceJson("checkpoints/cases.json");
    }

    /// An adapter's folder names its own base.
    void bothPassesAreThoseOfTransformers_data() {
        QTest::addColumn<std::string>("name");
        for (const auto& [name, cases] : cases_.at("answers").items()) {
            QTest::newRow(name.c_str()) << name;
        }
    }
    void bothPassesAreThoseOfTransformers() {
        QFETCH(const std::string, name);
        Model model(registry_, sourceOf(name), exact(), {}, {});
        double largest = 0;
        for (const json& expected : cases_.at("answers").at(name)) {
            largest = std::max(largest, errorOn(model, expected));
        }
        qInfo("largest error %.1e", largest);
        QCOMPARE_LT(largest, tolerance);
    }

    void aMistakeWouldBeSeen_data() {
        QTest::addColumn<std::string>("name");
        QTest::addColumn<Mistake>("mistake");
        const auto row = [](const std::string& name, const char* what, const Mistake& mistake) {
            QTest::addRow("%s: %s", name.c_str(), what) << name << mistake;
        };
        const auto inLayers = [](auto change) {
            return [change](TextSpec& text, VisionSpec&) {
                std::ranges::for_each(text.layers, change);
            };
        };
        const std::string gemma = "medgemma-4b-it";
        row(gemma, "a causal image mask",
            [](TextSpec& text, VisionSpec&) { text.twoWayImages = false; });
        row(gemma, "no window", inLayers([](LayerSpec& layer) { layer.window = 0; }));
        row(gemma, "unscaled RoPE", inLayers([](LayerSpec& layer) { layer.ropeScale = 1; }));
        row(gemma, "one theta", inLayers([](LayerSpec& layer) { layer.ropeTheta = 1e6; }));
        row(gemma, "norms without their 1",
            [](TextSpec& text, VisionSpec&) { text.normOffset = 0; });
        row(gemma, "the usual scale",
            [](TextSpec& text, VisionSpec&) { text.attentionScale.reset(); });
        for (const std::string name : {"llava-med-hf", "llava-med", "huatuo", "llava-1.5"}) {
            row(name, "a two-way image mask",
                [](TextSpec& text, VisionSpec&) { text.twoWayImages = true; });
            row(name, "another theta", inLayers([](LayerSpec& layer) { layer.ropeTheta *= 2; }));
            row(name, "norms with a 1", [](TextSpec& text, VisionSpec&) { text.normOffset = 1; });
        }
        row("llava-med-hf", "a final norm",
            [](TextSpec&, VisionSpec& vision) { vision.finalNorm = "post_layernorm"; });
        row("llava-med-hf", "exact GELU",
            [](TextSpec&, VisionSpec& vision) { vision.activation = Activation::Gelu; });
    }
    void aMistakeWouldBeSeen() {
        QFETCH(const std::string, name);
        QFETCH(const Mistake, mistake);
        const Registry wrong{
            {std::make_shared<Mistaken>(registry_.familyOf(standIn(name)), mistake)}};
        Model model(wrong, sourceOf(name), exact(), {}, {});
        // Gemma's second case is the one that passes its window.
        const double error =
            errorOn(model, cases_["answers"][name][name.starts_with("med") ? 1 : 0]);
        qInfo("error %.1e", error);
        QVERIFY(std::isfinite(error));
        QCOMPARE_GT(error, 3 * tolerance);
    }

    void withoutItsAdapterAModelDiffers() {
        for (const char* name : {"lora", "lora-on-a-tied-table", "rslora", "dora"}) {
            Model base(registry_, {"", sourceOf(name).folder}, exact(), {}, {});
            QCOMPARE_GT(errorOn(base, cases_["answers"][name][0]), 10 * tolerance);
        }
    }

    void viewsAreWithinAGreyLevelOfTheProcessors() {
        for (const std::string model : {"medgemma-1.5-4b-it", "llava-med-hf"}) {
            for (const std::string image : {"wide.tif", "tall.tif", "radiograph.tif"}) {
                const int levels = greyLevelsBetween(viewOf(model, *imageIn(standIn(image))),
                                                     standIn(std::format("{}.{}", model, image)));
                qInfo("%s, %s: %d", model.c_str(), image.c_str(), levels);
                QCOMPARE_LE(levels, 1);
            }
        }
        const Image strip{200'000, 1, 1, std::vector<std::uint8_t>(200'000)};
        QCOMPARE(viewOf("llava-med", strip).pixels.front(), 122);
    }

    void onlyMedGemma15SeesCtInThreeWindowsUnlessTold() {
        const Source file = imageFile(standIn("ct.dcm"));
        const Image ct = readImage(*file);
        const Bitmap three = viewOf("medgemma-1.5-4b-it", ct);
        QCOMPARE_LE(greyLevelsBetween(three, standIn("medgemma-1.5-4b-it.ct.tif")), 1);
        QVERIFY(viewOf("medgemma-4b-it", ct, {.ct = CtInput::ThreeWindows}) == three);
        QCOMPARE(viewOf("medgemma-4b-it", ct).channels, 1);
        QCOMPARE(viewOf("medgemma-1.5-4b-it", ct, {.ct = CtInput::OneWindow}).channels, 1);
        QCOMPARE(viewOf("medgemma-1.5-4b-it", readImage(*withWindow(file, {{400, 40}}))).channels,
                 1);
        QCOMPARE(viewOf("medgemma-1.5-4b-it", *imageIn(standIn("tall.tif"))).channels, 1);
    }

    void thinkingIsNeitherScoredNorPartOfTheAnswer() {
        Model model(registry_, sourceOf("thinker"), exact(), {}, {});
        const Query query{{imageIn(standIn("wide.tif"))}, "Which organ?"};
        std::string streamed;
        const Evidence evidence = model.ask(
            query, {}, [&](const AnswerToken& token) { streamed += token.scored ? "s" : "-"; }, {});
        QCOMPARE(streamed, "----sss");
        QCOMPARE(evidence.answer, "the liver");
        QCOMPARE(thoughtOf(evidence.tokens), "lung left");
        const Cebag terms = cebagOf(evidence).value();
        QCOMPARE(terms.length, 3);
        const auto& tokens = evidence.tokens;
        QCOMPARE_LT(std::abs(3 * terms.mean - tokens[4].logp - tokens[5].logp - tokens[6].logp),
                    1e-6);
        const DrawQuery drawn{{viewsOf(*query.images[0], model.info().recipe, Protocol())},
                              query.question};
        QCOMPARE(model.draw(std::vector{drawn}, {}, {}).front().value().text, "the liver");

        const Evidence unclosed = model.ask(query, {.maxNewTokens = 3}, {}, {});
        QCOMPARE(unclosed.answer, "");
        VERIFY_CONTAINS(QString(cebagOf(unclosed).error().what()), "only its thinking");

        const Evidence typed = model.ask({query.images, "?", "<unused94>No"}, {}, {}, {});
        QCOMPARE(typed.answer, "<unused94>No");
        QVERIFY(std::ranges::all_of(typed.tokens, &AnswerToken::scored));
    }

    void greenIsPromptedAsItsOwnCodeDoes() {
        const json& expected = cases_.at("judge");
        const ModelFamily& llama = registry_.familyOf(standIn("green"));
        ChatModel green(llama, sourceOf("green"), exact(), {},
                        registry_.labeller("green").info().turn);
        const Chat chat{.user = expected.at("text"), .maxNewTokens = 6};
        QCOMPARE(green.promptOf(chat).ids, expected.at("prompt_ids").get<Ids>());
        const Pass pass = green.passOf(chat, {});
        QCOMPARE(test::idsOf(pass.tokens), expected.at("ids").get<Ids>());
        for (std::size_t i = 0; i < pass.tokens.size(); ++i) {
            QCOMPARE_LT(std::abs(pass.tokens[i].logp - expected["logp"][i].get<double>()),
                        tolerance);
        }
        VERIFY_CONTAINS(test::errorOf([&] { ChatModel(llama, sourceOf("green"), exact(), {}); }),
                        "GREEN goes with the labeller 'green'");
    }

    void debertaIsReadFromEitherFormOfPyTorchsFile() {
        for (const char* name : {"deberta", "deberta-unzipped"}) {
            NliModel model(sourceOf(name), exact(), {});
            QVERIFY(!cases_.at("pairs").empty());
            for (const json& expected : cases_.at("pairs")) {
                const std::vector<TextPair> pair{{expected["pair"][0], expected["pair"][1]}};
                const Entailment found = model.entail(pair, {}).front().value();
                QCOMPARE_LT(
                    std::abs(std::log(found.entailment / expected["entailment"].get<double>())),
                    tolerance);
                QCOMPARE_LT(std::abs(std::log(found.neutral / expected["neutral"].get<double>())),
                            tolerance);
            }
        }
    }
};

const test::Suite<StandInsTest> standInsTest;

} // namespace

#include "stand_ins_test.moc"
