#include "tests/datasets/reading.h"

using namespace cebag;
namespace fs = std::filesystem;

namespace {

constexpr const char* listName = "VQA_RAD Dataset Public.json";
constexpr const char* oneRow = R"([{"qid": 7, "image_name": "synpic1.jpg", "question": "Where?",
                                    "answer": "Left", "phrase_type": "test_para"}])";

struct RadFolder : test::Scratch {
    explicit RadFolder(const std::string& rows) {
        test::writeFile(path() / listName, rows);
        test::writeFile(path() / "VQA_RAD Image Folder/synpic1.jpg", "pixels");
    }

    Dataset read() const { return datasets::vqaRad()->read(path(), {}); }
    QString refusal() const {
        return test::errorOf([&] { read(); });
    }
};

class VqaRadTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsFieldsOfAnyType() {
        const RadFolder folder(R"([
            {"qid": "0", "image_name": "synpic1.jpg", "question": " Is it 5 µm? ", "answer": "YES\t",
             "phrase_type": "test_freeform"},
            {"qid": 1, "image_name": "synpic1.jpg", "question": "How many?", "answer": 4,
             "phrase_type": "para"},
            {"qid": 2, "image_name": "synpic1.jpg", "question": "Which?", "answer": "None",
             "answer_type": "CLOSED ", "phrase_type": "Test_Para"},
            {"qid": 3, "image_name": "synpic1.jpg", "question": "Why?", "answer": null}])");
        const std::vector<Case> cases = folder.read().cases;
        QCOMPARE(cases.size(), 4U);
        QCOMPARE(cases[0].id, "0");
        QCOMPARE(cases[0].question, "Is it 5 µm?");
        QCOMPARE(cases[0].reference, "YES");
        QCOMPARE(cases[0].closed, true);
        QCOMPARE(cases[0].split, "test");
        QCOMPARE(cases[1].id, "1");
        QCOMPARE(cases[1].reference, "4");
        QCOMPARE(cases[1].split, "train");
        QCOMPARE(cases[2].reference, "None");
        QCOMPARE(cases[2].closed, false);
        QCOMPARE(cases[2].split, "test");
        QVERIFY(!cases[3].reference && !cases[3].closed && cases[3].split.empty());
    }

    void findsRenamedFiles() {
        const test::Scratch scratch;
        const fs::path folder = scratch / "Röntgen 胸片";
        const fs::path list = folder / "vqa-rad_dataset_public.JSON";
        test::writeFile(list, std::string("\xEF\xBB\xBF") + oneRow + "\r\n");
        test::writeFile(folder / "vqa_rad_image_folder/SYNPIC1.JPG", "pixels");
        for (const fs::path& path : {folder, folder / "", list, fs::relative(list)}) {
            QVERIFY2(datasets::vqaRad()->recognises(path), path.c_str());
            QCOMPARE(datasets::vqaRad()->read(path, {}).cases.at(0).images.at(0)->read(), "pixels");
        }
    }

    void skipsBadRowsWithTheirReasons() {
        const Dataset dataset = RadFolder(R"([
            {"qid": 1, "image_name": "gone.jpg", "question": "Where?", "answer": 1, "phrase_type": ""},
            {"image_name": "synpic1.jpg", "question": " "},
            {"image_name": "synpic1.jpg", "question": "Where?"},
            null,
            {"question": "Where?"}])")
                                    .read();
        QCOMPARE(dataset.cases.size(), 1U);
        QCOMPARE(test::skippedIn(dataset),
                 QStringList({"1 Its image 'gone.jpg' is missing.", "2 It has no question.",
                              "4 It is not an object.", "5 It names no image."}));
    }

    void namesADamagedList() {
        for (const auto& [rows, cause] : {std::pair{"", "ends before"},
                                          {R"([{"qid": 1)", "ends before"},
                                          {"<html>", "not valid JSON"},
                                          {"[\"caf\xE9\"]", "not UTF-8"},
                                          {"{}", "no list of rows"},
                                          {R"([{"question": "Where?"}])", "has no 'qid'"}}) {
            const QString refusal = RadFolder(rows).refusal();
            VERIFY_CONTAINS(refusal, listName);
            VERIFY_CONTAINS(refusal, cause);
        }
    }

    void namesWhatIsMissing() {
        const RadFolder folder(oneRow);
        fs::remove_all(folder / "VQA_RAD Image Folder");
        QCOMPARE(test::skippedIn(folder.read()),
                 QStringList("1 Its image 'synpic1.jpg' is missing."));
        fs::remove(folder / listName);
        QVERIFY(!datasets::vqaRad()->recognises(folder.path()));
        QVERIFY(!datasets::vqaRad()->recognises(folder / "absent"));
        VERIFY_CONTAINS(folder.refusal(), "no list of VQA-RAD");
        VERIFY_CONTAINS(folder.refusal(), folder.path().c_str());
    }
};

const test::Suite<VqaRadTest> vqaRadTest;

} // namespace

#include "vqa_rad_test.moc"
