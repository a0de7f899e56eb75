#include "core/hub/hub.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

constexpr const char* commit = "0123456789abcdef0123456789abcdef01234567";
constexpr const char* shardIndex =
    R"({"weight_map": {"a": "model-1.safetensors", "b": "model-2.safetensors"}})";

/// A model with two shards, as the Python client leaves it.
struct PythonCache {
    test::Scratch cache;
    hub::Settings settings{.cache = cache.path()};
    fs::path repo = cache / "models--lab--tiny";
    fs::path snapshot = repo / "snapshots" / commit;
    fs::path tree = repo / "trees" / (std::string(commit) + ".json");

    explicit PythonCache(bool withTree) {
        test::writeFile(repo / "refs/main", commit);
        fs::create_directories(snapshot);
        nlohmann::json files;
        for (const std::string name :
             {"config.json", "tokenizer.json", "preprocessor_config.json",
              "model.safetensors.index.json", "model-1.safetensors", "model-2.safetensors"}) {
            const std::string bytes =
                name.ends_with("index.json") ? shardIndex : R"({"vision_config": {}})";
            test::writeFile(repo / "blobs" / name, bytes);
            fs::create_symlink("../../blobs/" + name, snapshot / name);
            files[name] = {{"size", bytes.size()}};
        }
        for (const char* notFetched : {"README.md", "chat_template.jinja", "tokenizer.model",
                                       "consolidated.safetensors", "onnx/config.json"}) {
            files[notFetched] = {{"size", 1}};
        }
        if (withTree) {
            test::writeFile(tree, nlohmann::json{{"format_version", 1}, {"files", files}}.dump());
        }
    }

    std::optional<fs::path> find() const { return hub::findCached(settings, "lab/tiny"); }
};

class HubCacheTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void modelIds() {
        for (const char* id : {"gpt2", "a/b", "HuggingFaceTB/SmolVLM-256M-Instruct", "a_1/b.2"}) {
            QVERIFY2(hub::isModelId(id), id);
        }
        for (const char* id : {"", "a/", "/a", "a/b/c", "../a", "a/..", "a..b", "a--b", "a b", "-a",
                               "a.", "a/b\n", "a\\b", "a/b.git", "a/b?c", "C:a", "é"}) {
            QVERIFY2(!hub::isModelId(id), id);
        }
        QVERIFY(hub::isModelId("a/" + std::string(96, 'b')));
        QVERIFY(!hub::isModelId("a/" + std::string(97, 'b')));
    }

    void findsWhatPythonFetchedByPatterns() {
        for (const bool withTree : {true, false}) {
            const PythonCache python(withTree);
            QCOMPARE(python.find(), python.snapshot);
        }
    }

    void anyMissingFileMakesItPartial() {
        for (const bool withTree : {true, false}) {
            for (const char* name : {"config.json", "tokenizer.json", "preprocessor_config.json",
                                     "model.safetensors.index.json", "model-2.safetensors"}) {
                const PythonCache python(withTree);
                fs::remove(python.repo / "blobs" / name);
                QVERIFY2(!python.find(), name);
                fs::remove(python.snapshot / name);
                QVERIFY2(!python.find(), name);
            }
        }
    }

    void aTextModelNeedsNoProcessorAndAnyTokenizerWillDo() {
        for (const std::vector<const char*>& files :
             {std::vector{"tokenizer.model"}, {"spm.model"}, {"vocab.json", "merges.txt"}}) {
            const PythonCache python(false);
            test::writeFile(python.snapshot / "config.json", "{}");
            fs::remove(python.snapshot / "tokenizer.json");
            fs::remove(python.snapshot / "preprocessor_config.json");
            for (const char* name : files) {
                QVERIFY(!python.find());
                test::writeFile(python.snapshot / name, "x");
            }
            QCOMPARE(python.find(), python.snapshot);
        }
    }

    void aShortFileMakesItPartial() {
        const PythonCache python(true);
        fs::resize_file(python.repo / "blobs/model-1.safetensors", 1);
        QVERIFY(!python.find());
    }

    void aDamagedTreeIsIgnored() {
        const PythonCache python(true);
        for (const char* text : {"{", "[]", R"({"format_version": 1, "files": {"a": 1}})"}) {
            test::writeFile(python.tree, text);
            QCOMPARE(python.find(), python.snapshot);
        }
    }

    void aRefMustBeACommit() {
        const PythonCache python(false);
        test::writeFile(python.repo / "refs/main", std::string("../snapshots/") + commit);
        QVERIFY(!python.find());
    }

    void listsCompleteModelsInOrder() {
        const PythonCache python(true);
        for (const char* name : {"models--solo", "models--Zoo--b", "datasets--lab--tiny"}) {
            fs::copy(python.repo, python.cache / name, fs::copy_options::recursive);
        }
        test::writeFile(python.cache / "models--lab--partial/refs/main", commit);
        QCOMPARE(hub::cachedModels(python.settings),
                 std::vector<std::string>({"Zoo/b", "lab/tiny", "solo"}));
    }

    void aMissingCacheIsEmptyAndStaysMissing() {
        const test::Scratch scratch;
        const hub::Settings settings{.cache = scratch / "none"};
        QVERIFY(hub::cachedModels(settings).empty());
        QVERIFY(!hub::findCached(settings, "lab/tiny"));
        QVERIFY(!fs::exists(settings.cache));
    }
};

const test::Suite<HubCacheTest> hubCacheTest;

} // namespace

#include "hub_cache_test.moc"
