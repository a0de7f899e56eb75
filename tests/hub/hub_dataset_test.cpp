#include "tests/hub/tiny_model.h"

using namespace cebag;
namespace fs = std::filesystem;

namespace {

constexpr const char* shard = "data/test-00000-of-00001.parquet";

struct DatasetHub : test::TinyHub {
    explicit DatasetHub(const QString& names) {
        test::MockHub::Files files;
        for (const QString& name : names.split(' ')) {
            files[name.toStdString()] = "bytes of " + name.toStdString();
        }
        server.addModel("datasets/lab/tiny", files);
    }

    fs::path fetch() const {
        return hub::download(settings, test::tinyId, {}, {}, hub::Kind::Dataset);
    }
    std::optional<fs::path> find() const {
        return hub::findCached(settings, test::tinyId, hub::Kind::Dataset);
    }
    QString refusal() const {
        return test::errorOf([this] { fetch(); });
    }
};

class HubDatasetTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void fetchesOnlyWhatIsRead_data() {
        QTest::addColumn<QString>("offered");
        QTest::addColumn<QString>("expected");
        QTest::newRow("parquet") << ".gitattributes README.md data/a.parquet i.json p/a.png s/b.py"
                                 << "README.md data/a.parquet";
        QTest::newRow("zip") << "KG.zip imgs.zip imgs/a.jpg mask.txt test.json"
                             << "imgs.zip test.json";
        QTest::newRow("loose") << ".x/b.png a/b/c.JPG a/b/d.json q.csv" << "a/b/c.JPG q.csv";
    }

    void fetchesOnlyWhatIsRead() {
        QFETCH(const QString, offered);
        const DatasetHub tiny(offered);
        const fs::path folder = tiny.fetch();
        QStringList fetched;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            if (const std::string name = entry.path().lexically_relative(folder).generic_string();
                entry.is_regular_file()) {
                QCOMPARE(test::contents(entry.path()), "bytes of " + name);
                fetched << name.c_str();
            }
        }
        fetched.sort();
        QTEST(fetched.join(' '), "expected");
    }

    void isCachedApartFromTheModelOfThatName() {
        const DatasetHub tiny(shard);
        const fs::path folder = tiny.fetch();
        QCOMPARE(folder.parent_path(), tiny.cache / "datasets--lab--tiny/snapshots");
        QCOMPARE(tiny.find(), folder);
        QVERIFY(!tiny.isCached());
        QVERIFY(hub::cachedModels(tiny.settings).empty());

        // Older Python clients record no listing.
        fs::remove_all(tiny.cache / "datasets--lab--tiny/trees");
        QCOMPARE(tiny.find(), folder);
        fs::remove(folder / shard);
        QVERIFY(!tiny.find());
    }

    void aCutDownloadIsNotCachedAndResumes() {
        DatasetHub tiny(QString(shard) + " data/a.parquet");
        tiny.server.cut(shard, 5);
        VERIFY_CONTAINS(tiny.refusal(), "stopped after");
        QVERIFY(!tiny.find());
        tiny.server.heal();
        QCOMPARE(test::contents(tiny.fetch() / shard), std::string("bytes of ") + shard);
        QCOMPARE(tiny.server.requests(shard).back().range, "bytes=5-");
    }

    void refusalsSpeakOfADataset() {
        VERIFY_CONTAINS(DatasetHub("README.md load.py").refusal(), "has no table");
        DatasetHub tiny(shard);
        tiny.server.gate("datasets/lab/tiny", "hf_secret");
        VERIFY_CONTAINS(tiny.refusal(), "is a gated dataset");
        VERIFY_CONTAINS(tiny.refusal(), (tiny.server.endpoint() + "/datasets/lab/tiny").c_str());
    }
};

const test::Suite<HubDatasetTest> hubDatasetTest;

} // namespace

#include "hub_dataset_test.moc"
