#include "app/startup.h"
#include "core/domain/bytes.h"
#include "core/engine/encoder.h"
#include "core/inference/model.h"
#include "core/inference/nli.h"
#include "tests/engine/model_copy.h"

#include <fstream>
#include <random>

using namespace cebag;
using nlohmann::json;
using test::ModelCopy;

namespace {

std::string standInName(const std::string& name) {
    return test::reference("checkpoints/" + name).string();
}

QString refusalOf(const std::string& model) {
    return test::errorOf([&] { Model(builtInPlugins(), locateModel(model, {}), {}, {}, {}); });
}

/// Without the tokenizer, which would take most of the time.
QString refusalOfWeights(const ModelCopy& copy) {
    return test::errorOf(
        [&] { engine::loadEncoder(describeNli(copy.path()).network, copy.path(), {}, {}); });
}

/// What is refused among the files of the paper's models, and in which words.
class WeightsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { NEED_DATA("checkpoints"); }

    void aPickleThatWouldRunCodeIsRefusedAndRunsNone() {
        const ModelCopy copy(standInName("deberta"));
        copy.write("pytorch_model.bin", readFile(standInName("intruder.bin"), 100'000));
        VERIFY_CONTAINS(refusalOfWeights(copy), "would have Python run posix.mkdir");
        QVERIFY(!std::filesystem::exists(standInName("intruded")));
    }

    void aTruncatedPyTorchFileIsNamed() {
        for (const char* name : {"deberta", "deberta-unzipped"}) {
            const ModelCopy copy(standInName(name));
            const std::string whole = copy.read("pytorch_model.bin");
            for (const std::size_t size :
                 {std::size_t{0}, std::size_t{300}, std::size_t{2000}, whole.size() / 2}) {
                copy.write("pytorch_model.bin", whole.substr(0, size));
                VERIFY_CONTAINS(refusalOfWeights(copy), "pytorch_model.bin is truncated");
            }
            copy.write("pytorch_model.bin", "version https://git-lfs");
            VERIFY_CONTAINS(refusalOfWeights(copy), "Git LFS pointer");
        }
    }

    /// Anything but an Error, or a load, fails the test by itself.
    void aDamagedListOfTensorsIsAnError() {
        const ModelCopy copy(standInName("deberta-unzipped"));
        std::fstream file(copy / "pytorch_model.bin",
                          std::ios::in | std::ios::out | std::ios::binary);
        const std::string list = copy.read("pytorch_model.bin").substr(0, 6000);
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
        int refused = 0;
        for (int round = 0; round < 400; ++round) {
            std::string damaged = list;
            for (int count = 0; count <= round % 3; ++count) {
                damaged[random() % damaged.size()] = static_cast<char>(random());
            }
            file.seekp(0).write(damaged.data(), std::ssize(damaged)).flush();
            refused += refusalOfWeights(copy).isEmpty() ? 0 : 1;
        }
        QCOMPARE_GT(refused, 300);
    }

    void settings_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("pointer");
        QTest::addColumn<std::string>("value");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* model, const char* pointer, const char* value,
                            const char* cause) {
            QTest::addRow("%s %s = %s", model, pointer, value)
                << std::string(model) << std::string(pointer) << std::string(value) << cause;
        };
        const char* gemma = "medgemma-4b-it";
        row(gemma, "/text_config/final_logit_softcapping", "30", "final_logit_softcapping");
        row(gemma, "/text_config/layer_types/0", R"("linear_attention")", "layer_types");
        row(gemma, "/text_config/num_hidden_layers", "6", "layer_types");
        row(gemma, "/text_config/rope_scaling/rope_type", R"("yarn")", "yarn");
        row(gemma, "/mm_tokens_per_image", "255", "mm_tokens_per_image");
        row(gemma, "/text_config/head_dim", "32", "but the configuration makes it");
        row("llava-med-hf", "/vision_config/model_type", R"("siglip_vision_model")", "siglip");
        row("llava-med-hf", "/text_config/model_type", R"("gemma")", "text_config.model_type");
        row("llava-med-hf", "/vision_feature_layer", "[-2, -1]", "vision_feature_layer");
        row("llava-med-hf", "/vision_config/num_hidden_layers", "2", "has no place");
        row("llava-med", "/mm_vision_tower", R"("google/siglip")", "mm_vision_tower");
        row("llava-med", "/architectures/0", R"("LlavaQwen2ForCausalLM")", "LlavaQwen2ForCausalLM");
        row("dora", "/peft_type", R"("IA3")", "IA3");
        row("dora", "/init_lora_weights", R"("pissa")", "pissa");
        row("dora", "/fan_in_fan_out", "true", "fan_in_fan_out");
        row("dora", "/use_dora", "false", "not part of a LoRA");
        row("dora", "/alpha_pattern", R"({"*": 1})", "alpha_pattern");
        row("dora", "/base_model_name_or_path", R"("/gone")",
            "'/gone', which is not on this machine");
    }
    void settings() {
        QFETCH(const std::string, model);
        QFETCH(const std::string, pointer);
        QFETCH(const std::string, value);
        QFETCH(const QString, cause);
        const ModelCopy copy(standInName(model));
        copy.set(model == "dora" ? "adapter_config.json" : "config.json", pointer,
                 json::parse(value));
        VERIFY_CONTAINS(refusalOf(copy.path().string()), cause);
    }

    void mistralsWindowDependsOnWhetherItsKeyIsNullOrAbsent() {
        const ModelCopy copy(standInName("llava-med"));
        const Registry registry = builtInPlugins();
        const auto window = [&] {
            return registry.familyOf(copy.path()).networkOf(copy.path()).text.layers[0].window;
        };
        QCOMPARE(window(), 0);
        json config = json::parse(copy.read("config.json"));
        config.erase("sliding_window");
        copy.write("config.json", config.dump());
        QCOMPARE(window(), 4096);
    }

    void anAdapterForAnotherModelIsRefused() {
        VERIFY_CONTAINS(
            refusalOf(withAdapter(standInName("medgemma-4b-it"), standInName("rslora"))),
            "The adapter in");
        VERIFY_CONTAINS(refusalOf(withAdapter(standInName("llava-1.5"), standInName("dora"))),
                        "in another shape");
        VERIFY_CONTAINS(refusalOf(withAdapter(standInName("huatuo"), standInName("green"))),
                        "not the folder of a PEFT adapter");
    }

    void anAdapterSavedBesideWeightsIsNeitherLostNorGuessedAt() {
        const ModelCopy both(standInName("llava-med-hf"));
        std::filesystem::copy(standInName("dora"), both.path());
        const std::string folder = both.path().string();
        VERIFY_CONTAINS(refusalOf(folder), "both a model and an adapter");
        const auto logp = [](const std::string& name) {
            const Query query{
                {std::make_shared<const Image>(1, 1, 1, std::vector<std::uint8_t>(1))}, "?", "No"};
            return Model(builtInPlugins(), locateModel(name, {}), {}, {}, {})
                .ask(query, {}, {}, {})
                .tokens[0]
                .logp;
        };
        QCOMPARE(logp(withAdapter(folder, folder)), logp(standInName("dora")));
    }

    void aModelAndItsAdapterAreFoundAgainWhateverTheirNames() {
        const test::Scratch scratch;
        std::filesystem::copy(standInName("dora"), scratch / "a + b");
        std::filesystem::create_directory(scratch / "c + d");
        const ModelSource source = locateModel(
            withAdapter((scratch / "c + d").string(), (scratch / "a + b").string()), {});
        QCOMPARE(source.name, "c + d + a + b");
        QVERIFY(locateModel(locationOf(source), {}) == source);
    }
};

const test::Suite<WeightsTest> weightsTest;

} // namespace

#include "weights_test.moc"
