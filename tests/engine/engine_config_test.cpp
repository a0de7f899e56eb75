#include "plugins/models/families.h"
#include "tests/engine/model_copy.h"
#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <random>

using namespace cebag;
using namespace cebag::test;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

constexpr const char* configFile = "config.json";
constexpr const char* processorFile = "preprocessor_config.json";

ModelDescription descriptionOf(const ModelCopy& model) {
    return models::smolVlm()->describe(model.path());
}

/// What was read, under the keys of transformers' own configuration.
json underTheirKeys(const TextSpec& text, const VisionSpec& vision) {
    return {{"/tie_word_embeddings", text.tied},
            {"/scale_factor", std::get<projector::Shuffle>(vision.projector.front()).block},
            {"/text_config/vocab_size", text.vocabulary},
            {"/text_config/max_position_embeddings", text.context},
            {"/text_config/hidden_size", text.width},
            {"/text_config/intermediate_size", text.feedForward},
            {"/text_config/num_attention_heads", text.heads},
            {"/text_config/num_key_value_heads", text.keyValueHeads},
            {"/text_config/head_dim", text.headSize},
            {"/text_config/num_hidden_layers", text.layers.size()},
            {"/text_config/hidden_act", text.activation == Activation::Silu ? "silu" : "other"},
            {"/text_config/rms_norm_eps", text.normEpsilon},
            {"/text_config/rope_parameters/rope_theta", text.layers.back().ropeTheta},
            {"/text_config/rope_parameters/factor", text.layers.back().ropeScale},
            {"/vision_config/image_size", vision.imageSize},
            {"/vision_config/patch_size", vision.patchSize},
            {"/vision_config/hidden_size", vision.width},
            {"/vision_config/intermediate_size", vision.feedForward},
            {"/vision_config/num_attention_heads", vision.heads},
            {"/vision_config/num_hidden_layers", vision.layers},
            {"/vision_config/hidden_act",
             vision.activation == Activation::GeluTanh ? "gelu_pytorch_tanh" : "other"},
            {"/vision_config/layer_norm_eps", vision.normEpsilon}};
}

class EngineConfigTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sparseConfigsAreCompletedAsTransformersDoes() {
        const ModelCopy model;
        const json configs = referenceJson("engine/configs.json");
        QVERIFY(!configs.empty());
        for (const json& config : configs) {
            json full = config.at("full").flatten();
            full.emplace("/text_config/rope_parameters/factor", 1);
            for (const json& form : {config.at("sparse"), config.at("full")}) {
                model.write(configFile, form.dump());
                const ModelSpec spec = descriptionOf(model).network;
                const json read = underTheirKeys(spec.text, spec.vision.value_or(VisionSpec()));
                for (const auto& [key, value] : read.items()) {
                    QVERIFY2(value == full.at(key), (key + " of " + form.dump()).c_str());
                }
            }
        }
    }

    void aSparseProcessorIsCompletedToo() {
        const json full = referenceJson("engine/processor.json");
        const ModelCopy model;
        for (const json& form : {json::object(), full}) {
            model.write(processorFile, form.dump());
            const ModelDescription read = descriptionOf(model);
            const VisionSpec vision = read.network.vision.value_or(VisionSpec());
            QCOMPARE(read.recipe.filter, Filter::Lanczos);
            QVERIFY(json(read.recipe.side) == full.at("max_image_size").at("longest_edge"));
            QVERIFY(json(read.recipe.longEdge) == full.at("size").at("longest_edge"));
            QVERIFY(json(vision.mean) == full.at("image_mean"));
            QVERIFY(json(vision.deviation) == full.at("image_std"));
        }
    }

    void theProcessorAndTheTemplateAreFoundInEitherPlace() {
        const ModelCopy model;
        model.write("processor_config.json", R"({"image_processor": {"resample": 2}})");
        fs::remove(model / processorFile);
        const json chat{{"chat_template", model.read("chat_template.jinja")}};
        fs::remove(model / "chat_template.jinja");
        for (const char* file : {"chat_template.json", "tokenizer_config.json"}) {
            model.write(file, chat.dump());
            QCOMPARE(descriptionOf(model).recipe.filter, Filter::Bilinear);
            fs::remove(model / file);
        }
        VERIFY_CONTAINS(model.refusal(), "no chat template");
        model.write("chat_template.jinja", "<|begin_of_text|>{{ text }}<end_of_utterance>");
        VERIFY_CONTAINS(model.refusal(), "another chat template");
    }

    void stopIdsAreOneOrAList() {
        const ModelCopy model;
        model.set(configFile, "/text_config/eos_token_id", 2);
        model.set(configFile, "/eos_token_id", 5);
        QCOMPARE(descriptionOf(model).turn.stopIds, Ids{5});
        model.set("generation_config.json", "/eos_token_id", {7, 9});
        QCOMPARE(descriptionOf(model).turn.stopIds, Ids({7, 9}));
    }

    void anUnknownArchitectureIsRefusedByName() {
        const ModelCopy model;
        model.set(configFile, "/architectures/0", "Qwen2VLForConditionalGeneration");
        VERIFY_CONTAINS(model.refusal(), "is Qwen2VLForConditionalGeneration");
        VERIFY_CONTAINS(model.refusal(), "families: Gemma 3, LLaVA, SmolVLM");
        fs::remove(model / configFile);
        VERIFY_CONTAINS(model.refusal(), "has no config.json");
    }

    void aBadValueIsNamed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* file, const char* pointer, const char* value,
                            const char* message) {
            QTest::newRow(pointer) << file << value << message;
        };
        row(configFile, "/text_config", "[]", "text_config must be an object");
        row(configFile, "/text_config/model_type", R"("qwen2")", R"(model_type is "qwen2")");
        row(configFile, "/text_config/hidden_act", R"("relu")", R"(hidden_act is "relu")");
        row(configFile, "/text_config/hidden_size", R"("48")",
            "text_config.hidden_size must be a number");
        row(configFile, "/text_config/num_attention_heads", "0", "heads must be a whole number");
        row(configFile, "/text_config/num_key_value_heads", "3", "cannot share 3 key heads");
        row(configFile, "/text_config/num_hidden_layers", "1e9", "layers must be a whole number");
        row(configFile, "/text_config/rms_norm_eps", "-1", "rms_norm_eps must be above 0");
        row(configFile, "/text_config/rope_parameters/rope_theta", "0", "theta must be above 0");
        row(configFile, "/text_config/rope_scaling/type", R"("yarn")",
            R"(rope_scaling.type is "yarn")");
        row(configFile, "/vision_config/num_attention_heads", "5", "heads (5) does not divide 32");
        row(configFile, "/scale_factor", "3", "block (3) does not divide 8");
        row(processorFile, "/resample", "0", "resample is 0");
        row(processorFile, "/do_normalize", "false", "do_normalize is false");
        row(processorFile, "/image_mean", "[0.5, 0.5]", "image_mean is");
        row(processorFile, "/image_std", "0", "image_std is 0");
        row("generation_config.json", "/eos_token_id", "[2, 2.5]", "must be whole numbers");
    }
    void aBadValueIsNamed() {
        QFETCH(const QString, file);
        QFETCH(const QString, value);
        QFETCH(const QString, message);
        const ModelCopy model;
        model.set(file.toStdString(), QTest::currentDataTag(), json::parse(value.toStdString()));
        VERIFY_CONTAINS(model.refusal(), message);
        VERIFY_CONTAINS(model.refusal(), file);
    }

    void aDamagedFileIsNamed() {
        for (const char* file : {configFile, processorFile, "generation_config.json"}) {
            const ModelCopy model;
            const std::string intact = model.read(file);
            const auto refusalOf = [&](const std::string& text) {
                model.write(file, text);
                return model.refusal();
            };
            for (std::size_t size = 0; size <= intact.rfind('}'); size += 17) {
                VERIFY_CONTAINS(refusalOf(intact.substr(0, size)),
                                file + QString(" ends before its JSON does"));
            }
            VERIFY_CONTAINS(refusalOf("{]"), file + QString(" is not valid JSON at byte 2"));
            VERIFY_CONTAINS(refusalOf("[]"), file + QString(" does not hold a JSON object"));
            VERIFY_CONTAINS(refusalOf(R"({"a": 1e999})"), file + QString(" holds a number"));
        }
    }

    /// Anything but an Error with a cause and a next step fails this test.
    void anyValueIsRefusedOrGivesAWorkingModel() {
        const json values = json::parse(R"([null, true, "", [], {}, [1], -1, 0, 0.5, 1, 2, 3, 7, 25,
                                            4096, 16777216, 4294967297, 1e300])");
        const ModelCopy model;
        const Prompt prompt = tinyCases("smolvlm").front().prompt;
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases every run
        int refused = 0;
        int answered = 0;
        for (int trial = 0; trial < 200; ++trial) {
            const char* file = trial % 4 == 0 ? processorFile : configFile;
            const std::string intact = model.read(file);
            const json leaves = json::parse(intact).flatten();
            const auto index = static_cast<std::ptrdiff_t>(random() % leaves.size());
            model.set(file, std::next(leaves.begin(), index).key(),
                      values[random() % values.size()]);
            const QString refusal = errorOf([&] {
                runAlone(*load(specIn(model.path()), model.path()), {prompt, Generate{1}});
                ++answered;
            });
            refused += refusal.isEmpty() ? 0 : 1;
            QCOMPARE(refused + answered, trial + 1);
            model.write(file, intact);
        }
        QVERIFY(refused > 20 && answered > 20);
    }
};

const test::Suite<EngineConfigTest> engineConfigTest;

} // namespace

#include "engine_config_test.moc"
