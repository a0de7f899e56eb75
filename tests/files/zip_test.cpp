#include "core/files/contents.h"
#include "core/files/file.h"
#include "tests/support/support.h"

using namespace cebag;
namespace fs = std::filesystem;

namespace {

fs::path zipNamed(const std::string& name) {
    return test::reference("zip/" + name);
}

/// Each file's path below `base`, or its error.
QStringList listing(const fs::path& root, const fs::path& base) {
    QStringList lines;
    forEachFile(
        root,
        [&](const File& file) {
            lines << QString::fromStdString(file.path().lexically_relative(base).generic_string());
        },
        [&](const fs::path& /*path*/, const Error& error) { lines << error.what(); }, {});
    return lines;
}

class ZipTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsWhatPythonWrites_data() {
        QTest::addColumn<QStringList>("names");
        QTest::newRow("plain.zip") << QStringList{"b", "dir/a", "dir/c", "dirt"};
        QTest::newRow("stored.zip") << QStringList{"a", "b"};
        QTest::newRow("zip64.zip") << QStringList{"a", "b"};
        QTest::newRow("empty.zip") << QStringList();
        QTest::newRow("backslashes.zip") << QStringList{"dir/a"};
        QTest::newRow("unicode.zip") << QStringList{"Röntgen/胸片"};
        QTest::newRow("code-page.zip") << QStringList{"Röntgen/a", "Rüntgen/a"};
        QTest::newRow("nested.zip") << QStringList{"dir/inner.ZIP/a"};
    }

    void readsWhatPythonWrites() {
        QFETCH(const QStringList, names);
        const fs::path zip = zipNamed(QTest::currentDataTag());
        QCOMPARE(listing(zip, zip), names);
        for (const QString& name : names) {
            const std::string expected = name.section('/', -1).repeated(100).toStdString();
            const File file = fileAt(zip / name.toStdString());
            QCOMPARE(file.read(1000), expected);
            QCOMPARE(file.readStart(7), expected.substr(0, 7));
            QCOMPARE(file.open()->read(91, 1000), expected.substr(91));
            VERIFY_CONTAINS(test::errorOf([&] { file.read(99); }), "over the limit");
        }
    }

    void aFolderInAZipIsAFolder() {
        const fs::path zip = zipNamed("plain.zip");
        QCOMPARE(listing(zip / "dir", zip), (QStringList{"dir/a", "dir/c"}));
        VERIFY_CONTAINS(test::errorOf([&] { listing(zip / "di", zip); }), "has no file di");
    }

    void refusedWhole_data() {
        QTest::addColumn<QString>("cause");
        for (const char* name :
             {"parent.zip", "parent-backslash.zip", "absolute.zip", "drive.zip"}) {
            QTest::newRow(name) << "names a path outside itself";
        }
        QTest::newRow("bomb.zip") << "expands past the limit";
        QTest::newRow("cut.zip") << "cut short";
        QTest::newRow("too-deep.zip") << "within two other zips";
        QTest::newRow("absent.zip") << "cannot be read";
    }

    void refusedWhole() {
        QFETCH(const QString, cause);
        const QStringList lines = listing(zipNamed(QTest::currentDataTag()), {});
        QCOMPARE(lines.size(), 1);
        VERIFY_CONTAINS(lines.front(), QTest::currentDataTag());
        VERIFY_CONTAINS(lines.front(), cause);
    }

    void refusedMember_data() {
        QTest::addColumn<QString>("cause");
        QTest::newRow("damaged.zip") << "b is damaged";
        QTest::newRow("understated.zip") << "b is damaged";
        QTest::newRow("password.zip") << "b needs a password";
        QTest::newRow("lzma.zip") << "other than Deflate";
    }

    void refusedMember() {
        QFETCH(const QString, cause);
        const File file = fileAt(zipNamed(QTest::currentDataTag()) / "b");
        VERIFY_CONTAINS(test::errorOf([&] { file.read(1000); }), cause);
        VERIFY_CONTAINS(test::errorOf([&] { file.open()->read(1, 1); }), cause);
    }

    void aDamagedMemberSparesTheRest() {
        QCOMPARE(fileAt(zipNamed("damaged.zip") / "a").read(1000), std::string(100, 'a'));
    }

    void aZipThatWasReplacedIsNotMisread() {
        const test::Scratch folder;
        fs::copy_file(zipNamed("stored.zip"), folder / "a.zip");
        const File file = fileAt(folder / "a.zip/a");
        fs::copy_file(zipNamed("plain.zip"), folder / "a.zip",
                      fs::copy_options::overwrite_existing);
        VERIFY_CONTAINS(test::errorOf([&] { file.read(1000); }), "has changed");
    }

    void aWalkSurvivesLoopsAndBrokenLinks() {
        const test::Scratch folder;
        for (const char* name : {"b/2", "b/1", "a", "Thumbs.db"}) {
            test::writeFile(folder / name, "x");
        }
        fs::create_directory_symlink(folder.path(), folder / "b/up");
        fs::create_symlink(folder / "nothing", folder / "c");
        const QStringList lines = listing(folder.path(), folder.path());
        QCOMPARE(lines.first(lines.size() - 1), (QStringList{"a", "b/1", "b/2"}));
        VERIFY_CONTAINS(lines.back(), "broken link");
    }
};

const test::Suite<ZipTest> zipTest;

} // namespace

#include "zip_test.moc"
