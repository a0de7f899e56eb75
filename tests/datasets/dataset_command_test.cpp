#include "tests/app/with_hub.h"
#include "tests/support/support.h"

using namespace cebag;
using test::Finished;

namespace {

/// A hub, an empty cache and a table with two splits.
struct Setting : test::WithHub {
    test::Scratch folder;
    QString table = (folder / "q.csv").c_str();

    Setting() {
        test::writeFile(folder / "a.png", "");
        test::writeFile(folder / "q.csv", "image,\"Q, long\",answer,split\n"
                                          "a.png,Any?,yes,test\na.png | a.png,Where?,left,test\n"
                                          "a.png,Why?,,train\ngone.png,How?,no,train\n");
    }

    Finished list(const QStringList& options) const {
        return run(QStringList{"dataset", table, "--columns", "question=Q, long"} + options);
    }
};

class DatasetCommandTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void listsTheChosenCases() {
        const Setting setting;
        const nlohmann::json open = setting.list({"--json", "--mode", "open"}).json();
        QCOMPARE(open.at("cases").size(), 1U);
        const nlohmann::json& item = open.at("cases").at(0);
        const std::string image = (setting.folder / "a.png").string();
        QCOMPARE(item.at("id"), "3");
        QCOMPARE(item.at("image"), image + " | " + image);
        QCOMPARE(item.at("question"), "Where?");
        QCOMPARE(item.at("reference"), "left");
        QVERIFY(open.at("skipped").empty());

        const nlohmann::json train = setting.list({"--json", "--split", "Train"}).json();
        QVERIFY(train.at("cases").at(0).at("reference").is_null());
        QCOMPARE(train.at("skipped").at(0).at("row"), 5);
        QCOMPARE(train.at("skipped").at(0).at("reason"), "Its image 'gone.png' is missing.");

        const Finished all = setting.list({"--split", "all"});
        QCOMPARE(all.out.count('\n'), 3);
        VERIFY_CONTAINS(all.errors, "Row 5 is skipped");
    }

    void saysWhatToChange() {
        const Setting setting;
        const Finished split = setting.list({"--split", "dev"});
        QCOMPARE(split.status, 1);
        VERIFY_CONTAINS(split.errors, "Choose test, train, or all.");
        VERIFY_CONTAINS(setting.run({"dataset", setting.table}).errors, "--columns question=");
        QCOMPARE(setting.run({"dataset", setting.table, "--columns", "Q"}).status, 2);
    }

    void slakeIsEnglishUnlessAsked() {
        NEED_DATA("slake");
        const Setting setting;
        const auto count = [&](const QStringList& options) {
            const nlohmann::json listed =
                setting.run(QStringList{"dataset", test::data("slake").c_str(), "--json"} + options)
                    .json();
            return listed.at("cases").size() + listed.at("skipped").size();
        };
        QCOMPARE(count({}), 1061U);
        QCOMPARE(count({"--mode", "open"}), 645U);
        QCOMPARE(count({"--language", "zh"}), 1033U);
    }

    void aMistypedPathSendsNoRequest() {
        const Setting setting;
        VERIFY_CONTAINS(setting.run({"dataset", "patients/Doe_Jane"}).errors,
                        "cebag pull --dataset patients/Doe_Jane");
        for (const char* name : {"Doe_Jane", "patients/Doe_Jane.csv", "./a/b", "/no/such"}) {
            const Finished run = setting.run({"dataset", "--download", name});
            QCOMPARE(run.status, 1);
            VERIFY_CONTAINS(run.errors, "There is no file or folder");
        }
        QCOMPARE(setting.list({"--download"}).status, 0);
        QCOMPARE(setting.hub.requestCount(), 0);
    }

    void aHubDatasetIsFetchedOnceAndThenReadOffline() {
        Setting setting;
        for (const char* id : {"datasets/flaviagiammarino/vqa-rad", "datasets/lab/own"}) {
            setting.hub.addFolder(id, test::reference("datasets/unnamed"));
        }
        QCOMPARE(setting.run({"pull", "flaviagiammarino/vqa-rad"}).status, 0);
        QCOMPARE(setting.run({"pull", "--dataset", "lab/own"}).status, 0);
        const int requests = setting.hub.requestCount();
        const auto listed = setting.run({"dataset", "flaviagiammarino/vqa-rad", "--json"}).json();
        QCOMPARE(listed.at("name"), "VQA-RAD");
        QCOMPARE(listed.at("cases").at(1).at("id"), "test-2");
        QCOMPARE(setting.run({"dataset", "lab/own", "--download"}).out.count('\n'), 2);
        QCOMPARE(setting.hub.requestCount(), requests);

        setting.hub.addFolder("datasets/lab/new", test::reference("datasets/unnamed"));
        QCOMPARE(setting.run({"dataset", "lab/new", "--download"}).out.count('\n'), 2);
    }
};

const test::Suite<DatasetCommandTest> datasetCommandTest;

} // namespace

#include "dataset_command_test.moc"
