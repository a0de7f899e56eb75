#include "tests/datasets/reading.h"

#include <QCryptographicHash>

#include <nlohmann/json.hpp>

#include <map>
#include <set>

using namespace cebag;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

/// Compares every field of every case, and the bytes of its image, with what Python read.
void compare(const fs::path& path, const std::string& reader, const std::string& expectedName) {
    QCOMPARE(test::readerOf(path), reader);
    const Dataset dataset = test::readDataset(path);
    const json expected = test::referenceJson("datasets/" + expectedName);
    QCOMPARE(dataset.cases.size(), expected.at("cases").size());
    QCOMPARE(dataset.skipped.size(), expected.at("skipped").get<std::size_t>());
    std::map<Source, std::string> digests;
    for (std::size_t index = 0; const Case& item : dataset.cases) {
        std::string& digest = digests[item.images.at(0)];
        if (digest.empty()) {
            digest = QCryptographicHash::hash(item.images[0]->read(), QCryptographicHash::Sha1)
                         .toHex()
                         .toStdString();
        }
        const json actual{{"id", item.id},
                          {"image", digest},
                          {"question", item.question},
                          {"reference", item.reference.value_or("")},
                          {"split", item.split},
                          {"closed", item.closed == true},
                          {"language", item.language}};
        QCOMPARE(actual.dump(), expected.at("cases").at(index++).dump());
    }
    QCOMPARE_LT(digests.size(), dataset.cases.size() / 2);
}

/// The test split's cases, in English, and the open ones among them.
std::pair<int, int> testCounts(const fs::path& path) {
    std::pair<int, int> counts;
    for (const Case& item : test::readDataset(path).cases) {
        if (item.split == "test" && item.language != "zh") {
            ++counts.first;
            counts.second += item.closed == false ? 1 : 0;
        }
    }
    return counts;
}

class PublishedTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void casesHaveTheirTypesAndImageNames() {
        NEED_DATA("vqa-rad");
        NEED_DATA("slake");
        for (const char* list : {"VQA_RAD Dataset Public.json", "VQA_RAD Dataset Public.xlsx"}) {
            const std::vector<Case> cases = test::readDataset(test::data("vqa-rad") / list).cases;
            QCOMPARE(cases.at(0).imageName, "synpic54610.jpg");
            QCOMPARE(cases[0].type, "Presence");
            std::set<std::string> types;
            std::ranges::transform(cases, std::inserter(types, types.end()), &Case::type);
            QCOMPARE(types.size(), 11U); // As many as its authors define.
        }
        const Case first = test::readDataset(test::data("slake/test.json")).cases.at(0);
        QCOMPARE(first.imageName, "xmlab102/source.jpg");
        QCOMPARE(first.type, "Modality");
    }

    void vqaRadIsTheSameInEachLayout() {
        NEED_DATA("vqa-rad");
        const fs::path folder = test::data("vqa-rad");
        const std::map<fs::path, std::string> layouts{
            {folder, "vqa-rad.json"},
            {folder / "VQA_RAD Dataset Public.json", "vqa-rad.json"},
            {folder / "VQA_RAD Dataset Public.xlsx", "vqa-rad-xlsx.json"},
            {test::laidOut("download.zip"), "vqa-rad.json"},
            {test::laidOut("vqa-rad"), "vqa-rad-hub.json"},
            {test::laidOut("hub.zip"), "vqa-rad-hub.json"}};
        const auto testSplitOf = [](const std::string& name) {
            json cases = json::array();
            const json expected = test::referenceJson("datasets/" + name);
            for (json item : expected.at("cases")) {
                item.erase("id");
                if (item.at("split") == "test") {
                    cases.push_back(item);
                }
            }
            return cases;
        };
        for (const auto& [path, expected] : layouts) {
            compare(path, "VQA-RAD", expected);
            QCOMPARE(testCounts(path), std::pair(451, 200));
            QVERIFY2(testSplitOf(expected) == testSplitOf("vqa-rad.json"), path.c_str());
        }
    }

    void slakeIsTheSameInEachLayout() {
        NEED_DATA("slake");
        const std::map<fs::path, std::string> layouts{
            {test::data("slake"), "slake.json"},
            {test::data("slake/test.json"), "slake-test.json"},
            {test::laidOut("slake"), "slake.json"},
            {test::laidOut("slake.zip"), "slake.json"}};
        for (const auto& [path, expected] : layouts) {
            compare(path, "SLAKE", expected);
            QCOMPARE(testCounts(path), std::pair(1061, 645));
        }
        const SkippedRow skipped = test::readDataset(test::laidOut("slake")).skipped.at(0);
        QCOMPARE(skipped.file, "validation.json");
        QCOMPARE(skipped.split, "validation");
    }

    void pathVqaIsTheSameInEachLayout() {
        NEED_DATA("path-vqa");
        compare(test::data("path-vqa"), "PathVQA", "path-vqa.json");
        compare(test::data("path-vqa/derived/test_vqa_sample.json"), "PathVQA", "path-vqa.json");
        compare(test::data("path-vqa/official/pvqa_test.json"), "PathVQA",
                "path-vqa-official.json");
        compare(test::laidOut("path-vqa"), "PathVQA", "path-vqa-hub.json");
    }

    void parquetIsPublishedOnlyIfSomethingNamesIt() {
        const test::Scratch scratch;
        const auto copyTo = [&](const std::string& name) {
            fs::create_directories(scratch / name);
            fs::copy(test::laidOut("unnamed"), scratch / name, fs::copy_options::recursive);
            return scratch / name;
        };
        QCOMPARE(test::readerOf(copyTo("Path_VQA")), "PathVQA");
        QCOMPARE(test::readerOf(copyTo("datasets--flaviagiammarino--vqa-rad/snapshots/1")),
                 "VQA-RAD");
        QCOMPARE(test::readerOf(copyTo("datasets--lab--vqa-rad/snapshots/1")), "your own table");
        QCOMPARE(test::readerOf(copyTo("like-vqa-rad")), "your own table");

        const fs::path folder = copyTo("copy");
        test::writeFile(folder / "README.md", "# Our data\nIn the manner of VQA-RAD.\n");
        const Case own = test::readDataset(folder).cases.at(1);
        QCOMPARE(own.id, "");
        QCOMPARE(own.ownId, "test-2");
        QCOMPARE(own.images.at(0)->read(), "b.png");
        test::writeFile(folder / "README.md", "---\r\npretty_name: VQA-RAD\r\n---\r\n");
        QCOMPARE(test::readDataset(folder).cases.at(2).id, "train-1");
    }

    void aShardBringsItsSplitAndAMissingOneIsReported() {
        const test::Scratch scratch;
        fs::copy(test::laidOut("unnamed"), scratch / "vqa-rad", fs::copy_options::recursive);
        const fs::path second = scratch / "vqa-rad/data/test-00001-of-00002-e5bc3d20.parquet";
        QCOMPARE(test::readDataset(second).cases.size(), 2U);
        fs::remove(scratch / "vqa-rad/data/test-00000-of-00002-e5bc3d20.parquet");
        const Dataset part = test::readDataset(second);
        QCOMPARE(part.cases.at(0).id, "test-1-1");
        QCOMPARE(test::skippedIn(part),
                 QStringList("0 Only 1 of the 2 shards of the split 'test' are here."));
    }

    void anotherDatasetsListIsNotTakenForOne() {
        const test::Scratch scratch;
        test::writeFile(scratch / "test.json", R"([{"img_name": "a.jpg", "question": "Where?"}])");
        test::writeFile(scratch / "val.json", R"([{"img_id": "COCO_1", "sent": "Where?"}])");
        QCOMPARE(test::readerOf(scratch.path()), "your own table");
    }
};

const test::Suite<PublishedTest> publishedTest;

} // namespace

#include "published_test.moc"
