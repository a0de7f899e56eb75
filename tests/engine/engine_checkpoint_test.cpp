#include "tests/engine/model_copy.h"
#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <algorithm>
#include <random>

using namespace cebag;
using namespace cebag::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* weightsFile = "model.safetensors";
constexpr const char* indexFile = "model.safetensors.index.json";
constexpr const char* someTensor = "model.text_model.layers.1.self_attn.k_proj.weight";

/// Where the weights start in the bytes of a safetensors file.
std::size_t weightsStart(const ModelCopy& model) {
    std::size_t start = model.read(weightsFile).size();
    for (const auto& [name, tensor] : model.tensors()) {
        start -= tensor.bytes.size();
    }
    return start;
}

std::vector<Token> answerOf(const fs::path& folder) {
    return runAlone(*load(specIn(folder), folder), {Prompt{{1, 2, 3}}, Generate{3}}).tokens;
}

class EngineCheckpointTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aMissingTensorIsNamed() {
        for (const QString name : {someTensor, "lm_head.weight"}) {
            const ModelCopy model;
            StoredTensors tensors = model.tensors();
            tensors.erase(name.toStdString());
            model.store(tensors);
            VERIFY_CONTAINS(model.refusal(), "lacks the tensor " + name);
        }
    }

    void anExtraTensorIsNamed() {
        const ModelCopy model;
        model.set("config.json", "/text_config/num_hidden_layers", 2);
        VERIFY_CONTAINS(model.refusal(), "holds the tensor model.text_model.layers.2.");
    }

    void aWrongShapeIsNamedWithBothShapes() {
        const ModelCopy model;
        StoredTensors tensors = model.tensors();
        std::ranges::reverse(tensors.at(someTensor).shape);
        model.store(tensors);
        VERIFY_CONTAINS(model.refusal(),
                        someTensor +
                            QString(" is 48 x 24, but the configuration makes it 24 x 48"));
    }

    void aWrongTypeOrLengthIsNamed() {
        const ModelCopy model;
        StoredTensors tensors = model.tensors();
        tensors.at(someTensor).type = "I8";
        model.store(tensors);
        VERIFY_CONTAINS(model.refusal(), someTensor + QString(" is of type I8"));
        tensors.at(someTensor).type = "F16";
        model.store(tensors);
        VERIFY_CONTAINS(model.refusal(), someTensor + QString(" the wrong length"));
    }

    void aStoredHeadIsUsedEvenIfTheConfigurationTiesIt() {
        const ModelCopy model;
        model.set("config.json", "/tie_word_embeddings", true);
        QVERIFY(answerOf(model.path()) == answerOf(tinyFolder("smolvlm")));
    }

    void absentWeightsAreExplained() {
        const ModelCopy model;
        model.write(weightsFile, "version https://git-lfs.github.com/spec/v1\n");
        VERIFY_CONTAINS(model.refusal(), "git lfs pull");
        fs::remove(model / weightsFile);
        VERIFY_CONTAINS(model.refusal(), "has no model.safetensors");
        fs::create_directory(model / weightsFile);
        VERIFY_CONTAINS(model.refusal(), "model.safetensors cannot be read");
    }

    void aDamagedShardIsNamedBeforeAnyWeightIsRead() {
        const ModelCopy model("smolvlm-sharded");
        const auto index = nlohmann::json::parse(model.read(indexFile));
        const std::string shard = index.at("weight_map").at(someTensor);
        fs::resize_file(model / shard, fs::file_size(model / shard) - 1);
        bool started = false;
        const QString refusal = errorOf([&] {
            engine::loadDecoder(specIn(model.path()), model.path(), {},
                                [&](double) { started = true; }, {});
        });
        VERIFY_CONTAINS(refusal, QString::fromStdString(shard) + " is truncated");
        QVERIFY(!started);
        fs::remove(model / shard);
        VERIFY_CONTAINS(model.refusal(), QString::fromStdString(shard) + " is missing");
    }

    void aDamagedIndexIsNamed() {
        const ModelCopy model("smolvlm-sharded");
        for (const char* text : {"", "{", "[]", R"({"weight_map": {"a": 1}})"}) {
            model.write(indexFile, text);
            VERIFY_CONTAINS(model.refusal(), indexFile);
        }
    }

    void aDamagedHeaderIsNamed() {
        const ModelCopy model;
        for (const char* header :
             {"", "[1]", "7", R"({"a": {}})", R"({"a": {"dtype": "F32", "shape": [1]}})",
              R"({"a": {"dtype": "F32", "shape": [1], "data_offsets": [4, 0]}})",
              R"({"a": {"dtype": "F32", "shape": [1], "data_offsets": [0, -1]}})"}) {
            model.write(weightsFile, safetensors(header, "1234"));
            VERIFY_CONTAINS(model.refusal(), weightsFile);
        }
        model.write(weightsFile, "<!DOCTYPE html><title>Sign in</title>");
        VERIFY_CONTAINS(model.refusal(), "is not a safetensors file");
    }

    void shiftedWeightsAreRefused() {
        const ModelCopy model;
        const std::string intact = model.read(weightsFile);
        const std::size_t start = weightsStart(model);
        const std::string header = intact.substr(8, start - 8);

        // Headers are padded with spaces, so one whose length is understated still parses.
        model.write(weightsFile, safetensors(header, "    " + intact.substr(start)));
        VERIFY_CONTAINS(model.refusal(), "is longer than its header says");

        auto moved = nlohmann::json::parse(header);
        for (nlohmann::json& offset : moved.at(someTensor).at("data_offsets")) {
            offset = offset.get<int>() - 4;
        }
        model.write(weightsFile, safetensors(moved.dump(), intact.substr(start)));
        VERIFY_CONTAINS(model.refusal(), "overlap or leave a gap");
    }

    void everyTruncationIsCalledOne() {
        const ModelCopy model;
        const std::string intact = model.read(weightsFile);
        const std::size_t start = weightsStart(model);
        for (const std::size_t size : std::vector<std::size_t>{0, 1, 7, 8, 9, start - 1, start,
                                                               start + 1, intact.size() - 1}) {
            model.write(weightsFile, intact.substr(0, size));
            VERIFY_CONTAINS(model.refusal(), "model.safetensors is truncated");
        }
    }

    void aChangedByteInTheHeaderIsRefusedOrHarmless() {
        const ModelCopy model;
        const std::string intact = model.read(weightsFile);
        const std::size_t start = weightsStart(model);
        const std::vector<Token> sound = answerOf(model.path());
        const std::string_view alphabet = "0123456789-.e,:\"[]{} x\xff";
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases every run
        for (int trial = 0; trial < 150; ++trial) {
            std::string bytes = intact;
            bytes[random() % (trial < 20 ? 8 : start)] = alphabet[random() % alphabet.size()];
            model.write(weightsFile, bytes);
            if (const QString refusal = model.refusal(); refusal.isEmpty()) {
                QVERIFY(answerOf(model.path()) == sound);
            } else {
                VERIFY_CONTAINS(refusal, QString::fromStdString(model.path()));
            }
        }
    }

    void progressRisesToOneThoughTensorsAreLeftOver() {
        std::vector<double> shares;
        engine::loadDecoder(tinySpec("llava"), tinyFolder("llava"), {},
                            [&](double share) { shares.push_back(share); }, {});
        QCOMPARE_GT(shares.size(), 10U);
        QVERIFY(std::ranges::is_sorted(shares));
        QCOMPARE(shares.back(), 1.0);
    }

    void loadingCanBeStopped() {
        std::stop_source stop;
        double reached = 0;
        const auto stopHalfway = [&](double share) {
            reached = share;
            if (share > 0.5) {
                stop.request_stop();
            }
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 engine::loadDecoder(tinySpec("smolvlm"), tinyFolder("smolvlm"), {},
                                                     stopHalfway, stop.get_token()));
        QCOMPARE_LT(reached, 0.7);
    }

    void anAbsentDeviceIsNamed() {
        for (const QString device : {"gpu", "cuda:99", "meta", ""}) {
            VERIFY_CONTAINS(errorOf([&] { engine::resolve({.device = device.toStdString()}); }),
                            "The device '" + device + "' is not available");
        }
    }
};

const test::Suite<EngineCheckpointTest> engineCheckpointTest;

} // namespace

#include "engine_checkpoint_test.moc"
