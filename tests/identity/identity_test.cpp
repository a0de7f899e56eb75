#include "core/files/file.h"
#include "core/identity/ids.h"
#include "core/identity/image_index.h"
#include "core/imaging/raster.h"
#include "core/runs/question_table.h"
#include "tests/support/support.h"

#include <array>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

fs::path slice(int number) {
    return test::reference("patient/QUIXLE/QUIXLE" + std::to_string(number));
}

std::string idOf(const Source& source) {
    return imageId(readImage(*source));
}

class IdentityTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anIdIsTheDocumentedHash() {
        // hashlib.sha256(b"2 1 1\n" + struct.pack("<2f", 1, 200)).hexdigest()[:24]
        const std::string expected = "img-a031d9e1427fcefec8e4d47e";
        QCOMPARE(imageId({2, 1, 1, std::vector<std::uint8_t>{1, 200}}), expected);
        QCOMPARE(imageId({2, 1, 1, std::vector<float>{1, 200}}), expected);
    }

    void anIdDependsOnThePixelsAlone() {
        const Source source = imageFile(slice(1));
        QCOMPARE(idOf(imageFile(test::reference("patient/another.dcm"))), idOf(source));
        QCOMPARE(idOf(withWindow(source, {{80, 40}})), idOf(source));
        QCOMPARE_NE(idOf(imageFile(slice(2))), idOf(source));
    }

    void theBoundsOfACasesPartsCount() {
        using namespace std::string_literals;
        QCOMPARE_NE(caseId(std::array{"ab"s, "c"s}), caseId(std::array{"a"s, "bc"s}));
    }

    void onlyTheOwnerCanReadTheIndex() {
        const test::Scratch scratch;
        ImageIndex(scratch / "index").add(imageFile(slice(0)));
        const auto others = fs::perms::group_all | fs::perms::others_all;
        QCOMPARE(fs::status(scratch / "index").permissions() & others, fs::perms::none);
        QCOMPARE(fs::directory_iterator(scratch / "index")->status().permissions() & others,
                 fs::perms::none);
    }

    void anImageIsFoundInAFolderInAZipOrWithNoPath() {
        const test::Scratch scratch;
        const ImageIndex index(scratch.path());
        const auto pathless =
            std::make_shared<const ImageSource>(ImageSource{"A cell", imageFile(slice(2))->read});
        for (const Source& source :
             {imageFile(slice(0)),
              fileAt(test::reference("patient/QUIXLE.zip/QUIXLE/QUIXLE1")).image(), pathless}) {
            const std::string id = index.add(source);
            QVERIFY(isImageId(id) && index.find(id));
            QCOMPARE(index.find(id)->read(), source->read());
        }
        QVERIFY(!index.find("img-" + std::string(24, '0')));
    }

    void aFileThatNowHoldsAnotherImageIsNotTakenForIt() {
        const test::Scratch scratch;
        const ImageIndex index(scratch / "index");
        const fs::path file = scratch / "IM1";
        fs::copy_file(slice(0), file);
        const std::string id = index.add(imageFile(file));
        const auto earlier = fs::last_write_time(file) - std::chrono::hours(1);
        fs::last_write_time(file, earlier);
        QVERIFY(index.find(id));

        fs::copy_file(slice(1), file, fs::copy_options::overwrite_existing);
        fs::last_write_time(file, earlier);
        QVERIFY(!index.find(id));
        fs::remove(file);
        QVERIFY(!index.find(id));
    }

    void aFileThatChangesAfterItWasOpenedIsRefused() {
        const test::Scratch scratch;
        fs::copy_file(slice(0), scratch / "IM1");
        const Source opened = imageFile(scratch / "IM1");
        fs::copy_file(slice(1), scratch / "IM1", fs::copy_options::overwrite_existing);
        fs::last_write_time(scratch / "IM1",
                            fs::file_time_type::clock::now() - std::chrono::hours(1));
        VERIFY_CONTAINS(test::errorOf([&] { readImage(*opened); }), "has changed");
        QVERIFY(!sameFrame(opened, imageFile(scratch / "IM1")));
    }

    void savingOverATableKeepsItsOtherRowsColumnsAndReferences() {
        const test::Scratch scratch;
        const ImageIndex index(scratch / "index");
        const fs::path file = scratch / "questions.csv";
        const AskedQuestion::Answer answer{"-ve", 0.25, "m", "s"};
        const AskedQuestion first{
            .source = {.images = {imageFile(slice(0))}, .question = "=Why?", .reference = "Yes"},
            .answer = answer};
        const AskedQuestion second{.source = {.images = {imageFile(slice(1))}, .question = "How?"},
                                   .answer = answer};
        QString table =
            QString::fromStdString(questionTable(std::array{first, second}, index, file));
        table.replace("cebag_format\r\n", "cebag_format,reader\r\n").replace(",1\r\n", ",1,AB\r\n");
        test::writeFile(file, table.toStdString());

        AskedQuestion again = first;
        again.source.reference.reset();
        again.answer = {"No", 0.5, "m", "s"};
        const AskedQuestion unreadable{
            .source = {.images = {imageFile(scratch / "gone")}, .question = "When?"}};
        const QStringList rows =
            QString::fromStdString(questionTable(std::array{again, unreadable}, index, file))
                .split("\r\n", Qt::SkipEmptyParts);
        QCOMPARE(rows.size(), 4);
        VERIFY_CONTAINS(rows[1], ",'=Why?,Yes,No,0.5,m,s,,1,AB");
        VERIFY_CONTAINS(rows[2], ",How?,,'-ve,0.25,m,s,,1,AB");
        VERIFY_CONTAINS(rows[3], ",,,When?,,,,,,,1,");
    }

    void anotherMachineFindsImagesByTheirPixelsOncePointedAtThem() {
        const test::Scratch scratch;
        const ImageIndex index(scratch.path());
        const std::string id = idOf(imageFile(slice(4)));
        QVERIFY(!index.finder({}, {})(id));
        const Source found = index.finder(test::reference("patient/QUIXLE.zip"), {})(id);
        QVERIFY(found && found->name.ends_with("QUIXLE4"));
        QVERIFY(index.finder({}, {})(id));
    }
};

const test::Suite<IdentityTest> identityTest;

} // namespace

#include "identity_test.moc"
