#include "core/files/file.h"
#include "core/identity/ids.h"
#include "core/identity/image_index.h"
#include "core/imaging/raster.h"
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

} // namespace

QTEST_GUILESS_MAIN(IdentityTest)
#include "identity_test.moc"
