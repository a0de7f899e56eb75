#include "tests/hub/tiny_model.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <future>

using namespace cebag;
using namespace cebag::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

/// The files that were asked for, in order, separated by spaces.
QString fetched(const MockHub& server) {
    QStringList names;
    for (const MockHub::Request& request : server.requests("/resolve/")) {
        names << QString::fromStdString(request.target).section('/', 5);
    }
    return names.join(' ');
}

class HubDownloadTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void writesTheStandardLayout() {
        const TinyHub tiny;
        const fs::path folder = tiny.download();
        QCOMPARE(folder, tiny.repo / "snapshots" / tiny.commit);
        QCOMPARE(contents(tiny.repo / "refs/main"), tiny.commit);
        QCOMPARE(fs::read_symlink(folder / "config.json"), fs::path("../../blobs") / configHash);
        QCOMPARE(fs::read_symlink(folder / weightsName), fs::path("../../blobs") / weightsHash);
        QCOMPARE(contents(folder / "config.json"), tinyConfig);
        QVERIFY(contents(folder / weightsName) == tinyWeights());
        QVERIFY(!fs::exists(tiny.partial));
        QVERIFY(contents(tiny.cache / "CACHEDIR.TAG").starts_with("Signature: 8a477f59"));
        auto tree = nlohmann::json::parse(contents(tiny.repo / "trees" / (tiny.commit + ".json")));
        QVERIFY(tree["files"]["config.json"]["blob_id"] == configHash);
        QVERIFY(tree["files"][weightsName]["lfs_sha256"] == weightsHash);
        QCOMPARE(hub::findCached(tiny.settings, tinyId), folder);
        QCOMPARE(tiny.server.requestCount("/resolve/" + tiny.commit), 3);
    }

    void worksWithoutSymlinks() {
        TinyHub tiny;
        tiny.settings.symlinks = false;
        QVERIFY(tiny.downloadsWeights());
        QVERIFY(!fs::is_symlink(tiny.download() / weightsName));
        QVERIFY(tiny.isCached());
    }

    void fetchesOnlyWhatTheEngineReads_data() {
        QTest::addColumn<QString>("present");
        QTest::addColumn<QString>("wanted");
        QTest::newRow("single") << "README.md a#%.json chat.jinja config.json model.onnx "
                                   "model.safetensors onnx/config.json onnx/model.safetensors "
                                   "pytorch_model.bin t.model"
                                << "config.json a#%.json chat.jinja t.model model.safetensors";
        QTest::newRow("sharded") << "config.json consolidated.safetensors model-1.safetensors "
                                    "model-2.safetensors model.safetensors.index.json"
                                 << "config.json model.safetensors.index.json model-1.safetensors "
                                    "model-2.safetensors";
        QTest::newRow("other name") << "config.json pytorch_model.bin w.safetensors"
                                    << "config.json w.safetensors";
        QTest::newRow("pickle") << "config.json pytorch_model.bin training_args.bin"
                                << "config.json pytorch_model.bin";
    }

    void fetchesOnlyWhatTheEngineReads() {
        QFETCH(const QString, present);
        QFETCH(const QString, wanted);
        MockHub::Files files;
        for (const QString& name : present.split(' ')) {
            files[name.toStdString()] = name.toStdString();
        }
        TinyHub tiny;
        tiny.server.addModel(tinyId, files);
        tiny.server.setPageSize(2);
        tiny.download();
        QCOMPARE(fetched(tiny.server), wanted);
        QVERIFY(tiny.isCached());
    }

    void takesEmptyAndIdenticalFilesFromAFolder() {
        const Scratch source;
        writeFile(source / "config.json", tinyConfig);
        writeFile(source / "copy.json", tinyConfig);
        writeFile(source / "empty.json", "");
        writeFile(source / weightsName, std::string(5'000'000, 'w'));
        TinyHub tiny;
        tiny.server.addFolder(tinyId, source.path());
        const fs::path folder = tiny.download();
        for (const auto& entry : fs::directory_iterator(source.path())) {
            QVERIFY(contents(folder / entry.path().filename()) == contents(entry.path()));
        }
        QCOMPARE(fetched(tiny.server), "config.json model.safetensors");
    }

    void theConfigHookCanSpareTheRest() {
        const TinyHub tiny;
        const hub::DownloadHooks hooks{.onConfig = [](const fs::path& folder) {
            throw Error(contents(folder / "config.json"), "Choose another.");
        }};
        VERIFY_CONTAINS(errorOf([&] { tiny.download(hooks); }), tinyConfig);
        QCOMPARE(fetched(tiny.server), "config.json");
        QVERIFY(!tiny.isCached());
    }

    void progressRisesToTheTotal() {
        const TinyHub tiny;
        std::vector<hub::Progress> seen;
        tiny.download({[&](const hub::Progress& progress) { seen.push_back(progress); }});
        QVERIFY(std::ranges::is_sorted(seen, {}, &hub::Progress::done));
        QCOMPARE(seen.front().done, 0U);
        QCOMPARE(seen.front().total, 300'024U);
        QCOMPARE(seen.back().done, 300'024U);
        QCOMPARE(seen.back().file, weightsName);
    }

    void aPushDuringTheDownloadDoesNotMixVersions() {
        TinyHub tiny;
        const fs::path folder = tiny.download({.onConfig = [&](const fs::path&) {
            tiny.server.addModel(tinyId, {{"config.json", "{}"}, {weightsName, "newer"}});
        }});
        QVERIFY(contents(folder / weightsName) == tinyWeights());
    }

    void anUpdateFetchesOnlyWhatChanged() {
        TinyHub tiny;
        const fs::path before = tiny.download();
        QCOMPARE(tiny.download(), before);
        MockHub::Files files = tinyFiles();
        files["tokenizer.json"] = "[]";
        tiny.server.addModel(tinyId, files);
        QCOMPARE(contents(tiny.download() / "tokenizer.json"), "[]");
        QCOMPARE(fetched(tiny.server),
                 "config.json tokenizer.json model.safetensors tokenizer.json");
        QCOMPARE(contents(before / "tokenizer.json"), "{}");
    }

    void aCutUpdateLeavesTheOldCopyInUse() {
        TinyHub tiny;
        const fs::path before = tiny.download();
        tiny.server.addModel(tinyId, {{"config.json", "{}"}, {weightsName, "newer"}});
        tiny.server.cut(weightsName, 2);
        VERIFY_CONTAINS(tiny.error(), "stopped after");
        QCOMPARE(hub::findCached(tiny.settings, tinyId), before);
    }

    void mendsASnapshotThatLostABlob() {
        const TinyHub tiny;
        tiny.download();
        fs::remove(tiny.repo / "blobs" / weightsHash);
        QVERIFY(!tiny.isCached());
        QVERIFY(tiny.downloadsWeights());
    }

    void theCachedCopyStandsInWithoutRetries() {
        TinyHub tiny;
        const fs::path folder = tiny.download();
        // A retry would outlast the test's time limit.
        tiny.settings.firstRetryDelay = 1h;
        tiny.server.answer("/api/", {503}, 1);
        QCOMPARE(tiny.download(), folder);
        tiny.server.goDown();
        QCOMPARE(tiny.download(), folder);
        tiny.server.heal();
        tiny.server.goSilent();
        tiny.settings.metadataTimeout = 20ms;
        QCOMPARE(tiny.download(), folder);
    }

    void offlineModeSendsNothing() {
        TinyHub tiny;
        tiny.settings.offline = true;
        VERIFY_CONTAINS(tiny.error(), "offline mode is on. Unset HF_HUB_OFFLINE");
        QCOMPARE(tiny.server.requestCount(), 0);

        const fs::path folder =
            hub::download(tiny.server.settings(tiny.cache.path()), tinyId, {}, {});
        const int sent = tiny.server.requestCount();
        fs::path checked;
        QCOMPARE(tiny.download({.onConfig = [&](const fs::path& path) { checked = path; }}),
                 folder);
        QCOMPARE(checked, folder);
        QCOMPARE(tiny.server.requestCount(), sent);
    }

    void hugeTimeoutsDoNotWrapAround() {
        TinyHub tiny;
        tiny.settings.metadataTimeout = tiny.settings.downloadTimeout = 1'500'000'000s;
        QTest::failOnWarning();
        QVERIFY(tiny.downloadsWeights());
    }

    void workerThreadsShareOneDownload() {
        const TinyHub tiny;
        std::vector<std::future<bool>> workers(3);
        for (auto& worker : workers) {
            worker = std::async(std::launch::async, [&] { return tiny.downloadsWeights(); });
        }
        for (auto& worker : workers) {
            QVERIFY(worker.get());
        }
        QCOMPARE(tiny.server.requestCount(weightsName), 1);
    }
};

const test::Suite<HubDownloadTest> hubDownloadTest;

} // namespace

#include "hub_download_test.moc"
