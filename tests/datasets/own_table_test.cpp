#include "tests/datasets/reading.h"

#include <format>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

/// Each file holds its own name, so a case shows which was found.
struct Folder : test::Scratch {
    explicit Folder(const std::vector<std::string>& images = {"a.png", "b.png"}) {
        for (const std::string& name : images) {
            test::writeFile(path() / name, name);
        }
    }

    Dataset read(const std::string& text, const DatasetOptions& options = {},
                 const std::string& name = "q.csv") const {
        test::writeFile(path() / name, text);
        return test::readDataset(path() / name, options);
    }

    /// For each name, the file that was found or why none was.
    QStringList find(const std::vector<std::string>& names,
                     const DatasetOptions& options = {}) const {
        std::string text = "image\tquestion\n";
        for (const std::string& name : names) {
            text += name + "\tWhere?\n";
        }
        const Dataset dataset = read(text, options);
        QStringList found(std::ssize(names));
        for (const Case& item : dataset.cases) {
            found[std::stoi(item.ownId) - 2] = item.images.at(0)->read().c_str();
        }
        for (const SkippedRow& row : dataset.skipped) {
            found[static_cast<qsizetype>(row.row) - 2] = row.reason.c_str();
        }
        return found;
    }
};

QStringList casesOf(const Dataset& dataset) {
    QStringList cases = test::skippedIn(dataset);
    for (const Case& item : dataset.cases) {
        cases << std::format("{}/{}/{}/{}", item.images.at(0)->read(), item.question,
                             item.reference.value_or("-"), item.closed == true)
                     .c_str();
    }
    return cases;
}

QStringList cleanCases() {
    return {"a.png/Is it 5 µm, or more?/NA/false", "b.png/Any effusion?/Yes/true"};
}

class OwnTableTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theIdOfSavedEvidenceIsNeverTakenForItsText() {
        const std::string known = "text-" + std::string(24, 'a');
        const auto passageById = [&](const std::string& id) { return id == known ? "Clear." : ""; };
        const Dataset dataset =
            Folder().read(std::format("question,evidence\nOne?,{}\nTwo?,text-{}\nThree?,text-a\n",
                                      known, std::string(24, 'b')),
                          {.passageById = passageById});
        QCOMPARE(dataset.cases.size(), 2U);
        QCOMPARE(dataset.cases[0].passage, "Clear.");
        QCOMPARE(dataset.cases[1].passage, "text-a");
        VERIFY_CONTAINS(test::skippedIn(dataset).join(""), "3 Its evidence is named by an id");
    }

    void readsPatientsTypesAndGivenAnswers() {
        const Folder folder;
        const std::string text = "image,question,answer,Patient Name,Patient ID,Type\n"
                                 "a.png,Where?,NA,Quixle,7.0,Position\nb.png,What?,,,NA,\n";
        const std::vector<Case> cases = folder.read(text).cases;
        QVERIFY(cases.at(0).patient == "7" && cases.at(1).patient.empty());
        QVERIFY(cases[0].type == "Position" && cases[0].imageName.empty());
        QVERIFY(cases[0].reference == "NA" && !cases[0].answer);
        for (const DatasetOptions& options :
             {DatasetOptions{{{"answer", "Answer"}}},
              DatasetOptions{{{"answer", "answer"}, {"reference", "answer"}}}}) {
            const std::vector<Case> given = folder.read(text, options).cases;
            QVERIFY(given.at(0).answer == "NA" && !given[0].reference);
            QCOMPARE(given.at(1).answer, "");
        }
    }

    void aMessyTableGivesTheCasesOfTheCleanOne_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("text");
        const QByteArray rows = "a.png,\"Is it 5 µm, or more?\",NA\nb.png,Any effusion?,Yes\n";
        const QByteArray clean = "image,question,reference\n" + rows;
        const auto row = [](const char* tag, const QByteArray& text, const char* name = "q.csv") {
            QTest::newRow(tag) << name << text;
        };
        const auto changed = [&](const char* from, const char* to) {
            return QByteArray(clean).replace(from, to);
        };
        row("clean", clean);
        row("semicolons", "image;question;reference\na.png;Is it 5 µm, or more?;NA\n"
                          "b.png;Any effusion?;Yes");
        row("byte-order mark", "\xEF\xBB\xBF" + clean);
        row("letter case", "Image Path, QUESTION ,Ground_Truth\n" + rows, "Q.CSV");
        row("letter case of images", changed(".png", ".PNG"));
        row("title", "Questions\nExported by,me,today\n\n" + clean);
        row("empty rows", changed("\n", "\r\n,,\r\n\r\n"));
        row("Windows paths", changed("a.png", R"(C:\Users\me\a.png)").replace("b.png", ".\\b.png"));
        row("no extensions", changed(".png", ""));
        row("all at once", "\xEF\xBB\xBFOur study; 2024;\r\n\r\n;FILE NAME;;Question;Answer\r\n"
                           ";D:\\x\\A.PNG;; Is it 5 µm, or more? ;NA\r\n;;;;\r\n"
                           ";\\\\server\\share\\B;;Any effusion?;Yes\r\n");
        const QByteArray first =
            R"({"Image": "a.png", "question": "Is it 5 \u00b5m, or more?", "answer": "NA"})";
        const QByteArray second =
            R"({"Image": ["b.png"], "question": "Any effusion?", "answer": "Yes"})";
        row("JSON", "[" + first + "," + second + "]", "q.json");
        row("JSON Lines", first + "\n" + second, "q.jsonl");
    }

    void aMessyTableGivesTheCasesOfTheCleanOne() {
        QFETCH(const QString, name);
        QFETCH(const QByteArray, text);
        const Folder folder;
        QCOMPARE(casesOf(folder.read(text.toStdString(), {}, name.toStdString())), cleanCases());
        QCOMPARE(test::readerOf(folder.path()), "your own table");
        QCOMPARE(casesOf(test::readDataset(folder.path())), cleanCases());
    }

    void readsWorkbooksZipsAndEmbeddedImages() {
        for (const char* name : {"messy.xlsx", "own.zip", "own.zip/top/messy.xlsx",
                                 "unnamed/data/train-00000-of-00001-e5bc3d20.parquet"}) {
            QCOMPARE(test::readerOf(test::laidOut(name)), "your own table");
            QCOMPARE(casesOf(test::readDataset(test::laidOut(name))), cleanCases());
        }
        const fs::path two = test::laidOut("two-sheets.xlsx");
        VERIFY_CONTAINS(test::errorOf([&] { test::readDataset(two); }), "'Cases' and 'More'");
        QCOMPARE(casesOf(test::readDataset(two, {.sheet = "cases"})), cleanCases());
    }

    void reportsBadRowsAndLoadsTheRest() {
        const Folder folder;
        const Dataset dataset =
            folder.read("Title\nimage,question,id,split\ngone.png,Where?,,Val\n\n"
                        "a.png,,\n,Where?\na.png,Where?,P7,TEST\nb.png,Where?\n");
        QCOMPARE(test::skippedIn(dataset),
                 QStringList({"3 Its image 'gone.png' is missing.", "5 It has no question.",
                              "6 It names no image."}));
        QCOMPARE(dataset.skipped[0].split, "validation");
        QCOMPARE(dataset.cases.at(0).ownId, "P7");
        QCOMPARE(dataset.cases[0].split, "test");
        QCOMPARE(dataset.cases.at(1).ownId, "8");
        QVERIFY(dataset.cases[0].id.empty() && !dataset.cases[0].reference &&
                !dataset.cases[0].closed);
        QCOMPARE(casesOf(folder.read("image,question\nx,Q\n")),
                 QStringList("2 Its image 'x' is missing."));
    }

    void findsImagesWhereverTheyMovedTo() {
        const Folder folder({"top.png", "Images/sub.png", "p1/IM1", "p2/IM1", "Ro\u0308ntgen.png"});
        const Folder elsewhere({"far.png", "top.png", "old/only.png"});
        fs::copy_file(test::laidOut("images.zip"), folder / "scans.zip");
        const std::string own = folder.path().filename().string();
        QCOMPARE(folder.find({"sub", "/home/me/study/p2/IM1", R"(E:\P1\im1)", "röntgen.PNG",
                              (elsewhere / "far.png").string(), "../" + own + "/top.png",
                              own + "/top.png", "scans.zip/images/a.png", "scans/b.png"}),
                 QStringList({"Images/sub.png", "p2/IM1", "p1/IM1", "Ro\u0308ntgen.png", "far.png",
                              "top.png", "top.png", "a.png", "b.png"}));
        test::writeFile(elsewhere / "top.png", "chosen");
        QCOMPARE(folder.find({"top.png", "was/far.png", "p1/IM1"}, {.images = elsewhere.path()}),
                 QStringList({"chosen", "far.png", "p1/IM1"}));
    }

    void neverGuessesBetweenTwoFiles() {
        const Folder folder({"a.png", "a.jpg", "a.json", "1.png", "p3/2.png"});
        const QStringList found = folder.find(
            {"a", "p9/1.png", R"(C:\p3\1.png)", R"(C:\p1\1.png)", R"(C:\p2\1.png)", "1.png", "p3"});
        VERIFY_CONTAINS(found[0], "could be any of 'a.jpg' and 'a.png'");
        QCOMPARE(found[1], "Its image 'p9/1.png' is missing.");
        QCOMPARE(found[2], R"(Its image 'C:\p3\1.png' is missing.)");
        VERIFY_CONTAINS(found[3], R"(either of 'C:\p1\1.png' and 'C:\p2\1.png')");
        VERIFY_CONTAINS(found[4], "either of");
        QCOMPARE(found[5], "1.png");
        VERIFY_CONTAINS(found[6], "is a folder");
    }

    void asksForKnownImagesFirst() {
        const Folder folder;
        const auto findById = [&](const std::string& name) {
            return name == "a.png" ? imageFile(folder / "b.png") : nullptr;
        };
        const QStringList found =
            folder.find({"a.png", "img-" + std::string(24, 'c')}, {.findById = findById});
        QCOMPARE(found[0], "b.png");
        VERIFY_CONTAINS(found[1], "is not known on this machine. Point at the folder");
    }

    void givesEachImageItsFrameAndWindow() {
        const Folder folder;
        const Dataset dataset = folder.read("image;question;frame;window\n"
                                            "a.png | b.png;Q;3;80, 40 |\n"
                                            "a.png | b.png;Q;| 2.0;400,-50\n"
                                            "a.png;Q;;\na.png;Q;1;\n"
                                            "a.png;Q;0;\na.png;Q;1 | 2;\na.png;Q;;lung\n");
        QStringList settings;
        for (const Case& item : dataset.cases) {
            for (const Source& image : item.images) {
                settings << std::format("{} {} {}", image->read(), image->frame,
                                        image->window ? toText(*image->window) : "-")
                                .c_str();
            }
        }
        QCOMPARE(settings, QStringList({"a.png 2 80, 40", "b.png 2 -", "a.png 0 400, -50",
                                        "b.png 1 400, -50", "a.png 0 -", "a.png 0 -"}));
        QCOMPARE(dataset.cases[2].images, dataset.cases[3].images);
        const QStringList skipped = test::skippedIn(dataset);
        VERIFY_CONTAINS(skipped.value(0), "6 Its frame '0' is not a whole number from 1");
        VERIFY_CONTAINS(skipped.value(1), "7 It has 2 frames");
        VERIFY_CONTAINS(skipped.value(2), "8 Its window 'lung'");
    }

    void choosesTheReferenceWithCare() {
        const auto reference = [](const std::string& headers, const DatasetOptions& options = {}) {
            const std::string text = "image,question," + headers + "\na.png,Q,first,second\n";
            return Folder().read(text, options).cases.at(0).reference.value_or("-");
        };
        QCOMPARE(reference("answer,reference"), "second");
        QCOMPARE(reference("model_answer,answer"), "second");
        QCOMPARE(reference("Model Answer,prediction"), "-");
        QCOMPARE(reference("answer,gt", {{{"reference", "GT"}}}), "second");
        QCOMPARE(reference("answer,gt", {{{"reference", ""}}}), "-");
        const auto refusal = [&](const std::string& headers, const DatasetOptions& options = {}) {
            return test::errorOf([&] { reference(headers, options); });
        };
        VERIFY_CONTAINS(refusal("answer,gt"), "any of 'answer' and 'gt'");
        VERIFY_CONTAINS(refusal("answer,answer"), "several columns are called 'answer'");
        VERIFY_CONTAINS(refusal("x,y", {{{"reference", "z"}}}), "no column 'z'");
        VERIFY_CONTAINS(refusal("x,y", {{{"colour", "x"}}}), "cannot have the role 'colour'");
    }

    void unclearColumnsComeWithAPreview() {
        const Folder folder;
        const std::string text = "Bild;Frage;answer\na.png;Wo?\n";
        try {
            folder.read(text);
            QFAIL("The columns were guessed.");
        } catch (const UnclearColumns& unclear) {
            VERIFY_CONTAINS(unclear.nextStep().c_str(), "--columns image=HEADER,question=HEADER");
            QCOMPARE(unclear.preview().headers.at(1), "Frage");
            QCOMPARE(unclear.preview().rows.at(0), (std::vector<std::string>{"a.png", "Wo?", ""}));
            QCOMPARE(unclear.preview().guesses.at("reference"), "answer");
        }
        const DatasetOptions mapped{{{"image", "bild"}, {"question", "Frage"}}};
        QCOMPARE(casesOf(test::readDataset(folder.path(), mapped)),
                 QStringList("a.png/Wo?/-/false"));
    }

    void aStudyIsNotATable() {
        const Folder folder({"a.png", "DICOMDIR", "DICOM/IM1", "x.dcm", "broken.zip"});
        test::writeFile(folder / "index.csv", "patient,file\nA,IM1\n");
        test::writeFile(folder / "DICOM/q.csv", "image,question\nIM1,Where?\n");
        for (int index = 0; index < 100; ++index) {
            test::writeFile(folder / std::format("{}.json", index), "{}");
        }
        for (const fs::path& path :
             {folder.path(), folder / "a.png", folder / "x.dcm", folder / "DICOMDIR",
              folder / "broken.zip", folder / "absent.csv", test::laidOut("pacs.zip")}) {
            QCOMPARE(test::readerOf(path), "");
        }
        VERIFY_CONTAINS(test::errorOf([&] { test::readDataset(folder.path()); }),
                        "no table with a question");
        VERIFY_CONTAINS(test::errorOf([] { test::readDataset(test::laidOut("escaping.zip")); }),
                        "outside itself");

        test::writeFile(folder / "q.csv", "image,question\na.png,Where?\n");
        QCOMPARE(test::readDataset(folder.path()).cases.size(), 1U);
        test::writeFile(folder / "r.csv", "image,question\na.png,O\xF9?\n");
        QCOMPARE(test::readerOf(folder.path()), "your own table");
        VERIFY_CONTAINS(test::errorOf([&] { test::readDataset(folder.path()); }),
                        "'q.csv' and 'r.csv'");
    }
};

const test::Suite<OwnTableTest> ownTableTest;

} // namespace

#include "own_table_test.moc"
