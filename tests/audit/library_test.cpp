#include "core/documents/document.h"
#include "core/library/index.h"
#include "core/library/passages.h"
#include "tests/audit/stand_in.h"
#include "tests/support/support.h"

#include <format>
#include <random>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

/// A folder of documents, and its index.
struct Shelf {
    test::Scratch files;
    test::Scratch index;
    test::StandIn helpers;

    std::shared_ptr<const Library> open(const fs::path& root = {},
                                        const std::stop_token& stop = {}) {
        helpers.embedded.clear();
        return openLibrary(
            root.empty() ? files.path() : root,
            {index.path(), "weights", [this]() -> Services& { return helpers; }, {}, stop});
    }
};

QString textsOf(const Library& library) {
    QString all;
    for (const Library::Passage& passage : library.passages) {
        all += QString::fromStdString(
            std::format("[{}] {}\n", passage.source, titled(passage.title, passage.text)));
    }
    return all;
}

QString skippedIn(const Library& library) {
    QString all;
    for (const Error& error : library.skipped) {
        all += QString::fromStdString(error.cause() + '\n');
    }
    return all;
}

std::string reportAt(const fs::path& file) {
    return withReports({}, {&file, 1});
}

class LibraryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyAChangedFileIsReadAgainAndOnlyItsNewPassagesAreEmbedded() {
        Shelf shelf;
        test::writeFile(shelf.files / "a.txt", "Aspirin thins the blood.");
        test::writeFile(shelf.files / "b.md", "# Gout\nIt hurts.\n# Flu\nIt passes.");
        test::writeFile(shelf.files / "c.txt", "Insulin lowers blood sugar.");
        const std::shared_ptr<const Library> first = shelf.open();
        QCOMPARE(first->filesRead, 3U);
        QCOMPARE(shelf.open()->digest, first->digest);
        QCOMPARE(shelf.open()->filesRead, 0U);
        QVERIFY(shelf.helpers.embedded.empty());

        test::writeFile(shelf.files / "b.md", "# Gout\nIt hurts.\n# Flu\nIt passes in a week.");
        fs::remove(shelf.files / "c.txt");
        const std::shared_ptr<const Library> second = shelf.open();
        QCOMPARE(second->filesRead, 1U);
        QCOMPARE(shelf.helpers.embedded, std::vector<std::string>{"Flu: It passes in a week."});
        QCOMPARE(textsOf(*second), "[a.txt] Aspirin thins the blood.\n[b.md] Gout: It hurts.\n"
                                   "[b.md] Flu: It passes in a week.\n");
        QVERIFY(second->digest != first->digest);
        QCOMPARE(searchFor("a week of flu", *second, shelf.helpers, {}).front().passage->title,
                 "Flu");
    }

    void aFileThatTurnsBadLosesItsOldPassages() {
        Shelf shelf;
        test::writeFile(shelf.files / "a.txt", "Aspirin thins the blood.");
        shelf.open();
        test::writeFile(shelf.files / "a.txt", "\xFF\x01");
        const std::shared_ptr<const Library> library = shelf.open();
        QVERIFY(library->passages.empty());
        VERIFY_CONTAINS(skippedIn(*library), "a.txt is not UTF-8");
    }

    void aStopKeepsWhatWasEmbedded() {
        Shelf shelf;
        std::string rows;
        for (int row = 0; row < 300; ++row) {
            rows += std::format("{{\"text\": \"Fact {}.\"}}\n", row);
        }
        test::writeFile(shelf.files / "rows.jsonl", rows);
        std::stop_source stop;
        shelf.helpers.beforeEmbedding = [&] { stop.request_stop(); };
        QVERIFY_THROWS_EXCEPTION(Cancelled, shelf.open({}, stop.get_token()));
        const std::size_t before = shelf.helpers.embedded.size();
        QCOMPARE(shelf.open()->passages.size(), 300U);
        QVERIFY(before > 0);
        QCOMPARE(before + shelf.helpers.embedded.size(), 300U);
    }

    void aPdfIsReadByColumnAndAcrossPagesAndABadOneIsNamed() {
        Shelf shelf;
        const std::shared_ptr<const Library> library = shelf.open(test::reference("audit/pdfs"));
        const QString texts = textsOf(*library).simplified();
        for (const char* part :
             {"[guideline.pdf, page 1] Fentanyl is given in doses of 50 µg for",
              "Children should not be given aspirin. [guideline.pdf, page 2] Rest",
              "Warfarin is taken daily.", "Insulin lowers blood sugar."}) {
            VERIFY_CONTAINS(texts, part);
        }
        QCOMPARE(library->skipped.size(), 4U);
        for (const char* part : {"locked.pdf is an encrypted PDF", "scan.pdf is a scanned PDF",
                                 "cut.pdf is not a PDF", "half-scan.pdf is read in part"}) {
            VERIFY_CONTAINS(skippedIn(*library), part);
        }
        VERIFY_CONTAINS(
            test::errorOf([] { reportAt(test::reference("audit/pdfs/half-scan.pdf")); }),
            "cannot be read whole");
    }

    void filesAreTakenAsPeopleSaveThem() {
        Shelf shelf;
        fs::create_directories(shelf.files / ".git");
        test::writeFile(shelf.files / ".git/notes.txt", "Hidden.");
        test::writeFile(shelf.files / "A.MD",
                        "# Drugs\r\n## Aspirin\r\n**Never** give [it](http://x) "
                        "~~to adults~~<!-- old -->to children.\r\n");
        test::writeFile(shelf.files / "b.TXT", std::string("\xFF\xFE\xB5\0g\0", 6));
        test::writeFile(shelf.files / "c.jsonl", "\xEF\xBB\xBF{\"Title\": \"Gout\", \"Content\": "
                                                 "\"It hurts.\", \"pmid\": 12}\r\n\r\n{broken\r\n");
        test::writeFile(shelf.files / "d.docx", "PK");
        const std::shared_ptr<const Library> library = shelf.open();
        QCOMPARE(textsOf(*library),
                 "[A.MD] Drugs, Aspirin: Never give it to children.\n[b.TXT] µg\n"
                 "[c.jsonl, row 1, pmid 12] Gout: It hurts.\n");
        VERIFY_CONTAINS(skippedIn(*library), "d.docx is not PDF");
        VERIFY_CONTAINS(skippedIn(*library), "Row 3 is left out");
        VERIFY_CONTAINS(test::errorOf([&] { shelf.open(shelf.files / "absent"); }), "no library");
    }

    void aDicomReportGivesItsFindingsAndNoName() {
        QCOMPARE(reportAt(test::reference("audit/study/report")),
                 "Findings:\n- Finding: Small left pleural effusion. Gave 50 µg of fentanyl.\n- "
                 "Finding: Nodule, Laterality: Right, Diameter: 12 mm");
        QCOMPARE(reportAt(test::reference("audit/wrapped.dcm")), "No pneumothorax.");
        VERIFY_CONTAINS(test::errorOf([] { reportAt(test::reference("audit/study/image")); }),
                        "holds no report");
        NEED_DATA("dicom");
        VERIFY_CONTAINS(QString::fromStdString(reportAt(test::data("dicom/pydicom/test-SR.dcm"))),
                        "A mass of");
    }

    void aLongListKeepsItsLeadInInEveryPassage() {
        std::string text = "Do not:\n";
        for (int item = 0; item < 80; ++item) {
            text += std::format("- Take drug {}. Or its kin.\n", item);
        }
        const std::vector<std::string> passages = passagesIn(text);
        QVERIFY(passages.size() > 3);
        for (const std::string& passage : passages) {
            QVERIFY2(passage.starts_with("Do not:\n- "), passage.c_str());
        }
    }

    void passagesHoldEverySentenceWhole() {
        for (unsigned seed = 0; seed < 50; ++seed) {
            std::mt19937 random(seed);
            std::vector<std::string> sentences;
            std::string text;
            for (int number = 0; number < 30; ++number) {
                std::string& sentence = sentences.emplace_back(std::format("No {}", number));
                for (auto left = random() % 50; left > 0; --left) {
                    sentence += random() % 2 == 0 ? " mass" : " µg";
                }
                text += (sentence += '.') + (random() % 5 == 0 ? "\n\n" : " ");
            }
            const std::vector<std::string> passages = passagesIn(text);
            for (const std::string& passage : passages) {
                QVERIFY(passage.starts_with("No ") && passage.ends_with('.') &&
                        passage.size() <= 480);
            }
            for (const std::string& sentence : sentences) {
                QVERIFY(std::ranges::any_of(passages, [&](const std::string& passage) {
                    return passage.find(sentence) != std::string::npos;
                }));
            }
        }
    }
};

const test::Suite<LibraryTest> libraryTest;

} // namespace

#include "library_test.moc"
