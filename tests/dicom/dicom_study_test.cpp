#include "core/imaging/raster.h"
#include "core/imaging/study.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

using namespace cebag;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

fs::path made(const std::string& name) {
    return test::reference("dicom/" + name);
}

json expected(const std::string& key) {
    return test::referenceJson("dicom/studies.json").at(key);
}

StudyIndex indexOf(const fs::path& root) {
    return indexStudies({&root, 1}, {}, {});
}

std::string below(const fs::path& root, const fs::path& path) {
    return path.lexically_relative(root).generic_string();
}

/// The files of each series, in order.
std::vector<Names> namesIn(const fs::path& root) {
    std::vector<Names> names;
    for (const Series& series : indexOf(root).series) {
        std::ranges::transform(series.slices, std::back_inserter(names.emplace_back()),
                               [&](const Slice& slice) { return below(root, slice.image->name); });
    }
    return names;
}

class DicomStudyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void slicesAreInOrder_data() {
        QTest::addColumn<Names>("order");
        const json orders = expected("orders");
        for (const auto& [name, order] : orders.items()) {
            QTest::newRow(name.c_str()) << order.get<Names>();
        }
    }

    void slicesAreInOrder() {
        QFETCH(const Names, order);
        QCOMPARE(namesIn(made("orders") / QTest::currentDataTag()), std::vector<Names>{order});
    }

    void theHeadIsInAnatomicalOrder() {
        NEED_DATA("dicom/series-ct-head");
        const json head = expected("head");
        QCOMPARE(namesIn(test::data("dicom/series-ct-head")),
                 std::vector<Names>{head.at("published").get<Names>()});
        for (const char* copy : {"head", "head.zip"}) {
            QCOMPARE(namesIn(made(copy)), std::vector<Names>{head.at("renamed").get<Names>()});
        }
        QCOMPARE(readImage(*indexOf(made("head.zip")).series.at(0).slices.at(9).image).samples,
                 readImage(*indexOf(made("head")).series.at(0).slices.at(9).image).samples);
    }

    void enhancedFramesGoByTheirOwnPositions() {
        const StudyIndex index = indexOf(made("enhanced.zip"));
        std::vector<std::pair<int, std::optional<double>>> frames;
        for (const Slice& slice : index.series.at(0).slices) {
            frames.emplace_back(slice.image->frame, slice.position);
        }
        QCOMPARE(frames, (decltype(frames){{1, -5}, {2, 0}, {0, 5}}));
    }

    void aDoseGridGoesByItsOffsets() {
        NEED_DATA("dicom/pydicom/rtdose.dcm");
        const std::vector<Slice> slices =
            indexOf(test::data("dicom/pydicom/rtdose.dcm")).series.at(0).slices;
        QCOMPARE(slices.at(3).position.value_or(0) - slices.at(1).position.value_or(0), 10);
    }

    void namesSurviveEveryCharacterSet() {
        const json names = expected("names");
        QVERIFY(!names.empty());
        for (const auto& [path, name] : names.items()) {
            QCOMPARE(indexOf(path).series.at(0).patientName, name.get<std::string>());
        }
    }

    void seriesGoByPatientDateAndNumber() {
        QCOMPARE(namesIn(made("mixed")),
                 (std::vector<Names>{
                     {"e-second"}, {"a"}, {"d-later"}, {"f-other"}, {"g/1", "g/2"}, {"h/1"}}));
        QCOMPARE(indexOf(made("mixed")).series.at(0).studyDate, "2024-02-29");
    }

    void whatIsNoImageIsSkippedWithAReason() {
        const StudyIndex index = indexOf(made("mixed"));
        QStringList lines;
        for (const SkippedFile& file : index.skipped) {
            lines << QString::fromStdString(below(made("mixed"), file.path) + ": " + file.reason);
            QCOMPARE(file.picture != nullptr, file.path.ends_with(".png"));
        }
        QCOMPARE(lines, (QStringList{"b-copy: It is another copy of an image that is listed.",
                                     ("c-cut: It is a DICOM file that is damaged or cut short: it "
                                      "has fewer pixels than its header says."),
                                     "i-plan: It is a DICOM file that holds no image (RT Plan).",
                                     "j.txt: It is not a DICOM file.",
                                     "k.png: It is a PNG picture, not a DICOM file.",
                                     "l.zip: It is not a zip, or is cut short or damaged.",
                                     "m-empty: It is empty."}));
        QCOMPARE(index.filesRead, 14U);
    }

    void aDicomdirGivesWhatItListsInAnyCase() {
        for (const char* path : {"disc/dicomdir", "disc.zip/disc/dicomdir"}) {
            const StudyIndex index = indexOf(made(path));
            QCOMPARE(index.series.at(0).slices.size(), 2U);
            QCOMPARE(index.skipped.size(), 1U);
            QCOMPARE(index.skipped[0].reason, "It is listed in the DICOMDIR, but is missing.");
        }
        QCOMPARE(indexOf(made("disc")).series.at(0).slices.size(), 3U);
    }

    void thePublicDicomdirGivesItsFolder() {
        NEED_DATA("dicom/dicomdir");
        const StudyIndex listed = indexOf(test::data("dicom/dicomdir/DICOMDIR"));
        const StudyIndex found = indexOf(test::data("dicom/dicomdir"));
        QVERIFY(listed.skipped.empty());
        QCOMPARE(listed.filesRead + 1, found.filesRead);
        QCOMPARE(listed.series.size(), found.series.size());
    }

    void aBadRootThrows() {
        VERIFY_CONTAINS(test::errorOf([] { indexOf(made("absent")); }), "absent cannot be read");
        VERIFY_CONTAINS(test::errorOf([] { indexOf(made("mixed/l.zip")); }), "not a zip");
    }

    void progressSharesItsSourcesAndCanStop() {
        const std::vector roots{made("names")};
        StudyIndex early;
        const StudyIndex whole =
            indexStudies(roots, [&](const StudyIndex& index) { early = index; }, {});
        QVERIFY(early.filesRead > 0 && early.filesRead < whole.filesRead);
        QVERIFY(std::ranges::any_of(whole.series, [&](const Series& series) {
            return series.slices[0].image == early.series.at(0).slices[0].image;
        }));

        std::stop_source stop;
        QVERIFY_THROWS_EXCEPTION(
            Cancelled,
            indexStudies(roots, [&](const StudyIndex&) { stop.request_stop(); }, stop.get_token()));
    }
};

const test::Suite<DicomStudyTest> dicomStudyTest;

} // namespace

#include "dicom_study_test.moc"
