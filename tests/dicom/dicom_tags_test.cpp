#include "core/imaging/tags.h"
#include "tests/support/support.h"

#include <format>

using namespace cebag;

namespace {

/// A line for each tag, after those that it lies in. A star marks one that is identifying.
QStringList linesOf(const std::vector<Tag>& tags, const std::string& above = "") {
    QStringList lines;
    for (const Tag& tag : tags) {
        lines << QString::fromStdString(std::format("{}{} {} {} {}{}", above, tag.number, tag.name,
                                                    tag.vr, tag.value, tag.identifying ? "*" : ""))
              << linesOf(tag.children, above + tag.name + '/');
    }
    return lines;
}

QStringList linesOf(const std::string& name) {
    return linesOf(readTags(*imageFile(test::reference("dicom/" + name))));
}

class DicomTagsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void plantedIdentifiersAreAllMarked() {
        for (const char* name : {"planted", "planted-implicit"}) {
            const QStringList lines = linesOf(name);
            const QStringList planted =
                lines.filter("secret") + lines.filter("19870605") + lines.filter("2.25.");
            QCOMPARE_GT(planted.size(), 1000);
            for (const QString& line : planted) {
                QVERIFY2(line.endsWith('*'), qUtf8Printable(line));
            }
        }
    }

    void tagsReadAsPeopleKnowThem() {
        for (const char* name : {"planted", "planted-implicit"}) {
            const QStringList lines = linesOf(name);
            for (const char* line :
                 {"(0010,0010) Patient Name PN Doe^Jane*", "(0010,0020) Patient ID LO P1*",
                  "(0008,0060) Modality CS CT", "(0018,0050) Slice Thickness DS 2.5",
                  "(0028,0010) Rows US 37", "(0008,1140) Referenced Image Sequence SQ 1 item",
                  "Referenced Image Sequence/Item 1/(0028,0010) Rows US 7",
                  "Referenced Image Sequence/Item 1/(0010,0010) Patient Name PN secret^Пётр*"}) {
                QVERIFY2(lines.contains(line), line);
            }
            QVERIFY(lines.contains("(0008,0016) SOP Class UID UI 1.2.840.10008.5.1.4.1.1.7 "
                                   "(Secondary Capture Image Storage)"));
            VERIFY_CONTAINS(lines.back(), "(7FE0,0010) Pixel Data");
        }
    }

    void longValuesAreSummarised() {
        QCOMPARE(linesOf("made/long-header").filter("ICC"),
                 QStringList("(0028,2000) ICC Profile OB 100 kB*"));
    }

    void onlyDicomHasTags() {
        QVERIFY(linesOf("mixed/k.png").empty());
        QVERIFY(!linesOf("mixed/i-plan").empty());
        VERIFY_CONTAINS(test::errorOf([] { linesOf("refused/nested"); }), "nested over the limit");
    }
};

const test::Suite<DicomTagsTest> dicomTagsTest;

} // namespace

#include "dicom_tags_test.moc"
