#include "tests/app/program.h"
#include "tests/imaging/references.h"

using namespace cebag;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

QString text(const fs::path& path) {
    return QString::fromStdString(path.string());
}

QString madePath(const std::string& name) {
    return text(test::reference("dicom/" + name));
}

test::Finished run(const QStringList& arguments) {
    return test::runProgram(arguments, {});
}

class DicomCommandsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void studyPrintsTheContractsKeys() {
        const test::Finished done =
            run({"study", madePath("enhanced.zip"), madePath("mixed/j.txt"), "--json"});
        QCOMPARE(done.errors, "");
        const json series = done.json().at("series").at(0);
        const json expected{{"patient", "Doe^Jane"},
                            {"study_uid", "2.25.0.1"},
                            {"series_uid", "2.25.0.2"},
                            {"modality", "OT"},
                            {"frames", 3}};
        for (const auto& [key, value] : expected.items()) {
            QCOMPARE(series.at(key), value);
        }
        QCOMPARE(series.at("slices").at(0),
                 (json{{"path", madePath("enhanced.zip/inner/cine").toStdString()},
                       {"frame", 2},
                       {"position", -5}}));
        QCOMPARE(done.json().at("skipped").at(0),
                 (json{{"path", madePath("mixed/j.txt").toStdString()},
                       {"reason", "It is not a DICOM file."}}));
    }

    void studyPrintsATree() {
        const test::Finished done = run({"study", madePath("mixed"), madePath("names")});
        VERIFY_CONTAINS(done.out,
                        "Patient  Doe^Jane  P1\n  Study  2024-02-29\n    Series 2  OT  1 image\n");
        VERIFY_CONTAINS(done.out, "山田^太郎");
        VERIFY_CONTAINS(done.out, "Skipped\n");
        QCOMPARE(run({"study", madePath("absent")}).status, 1);
    }

    void renderWritesTheFrameThroughTheWindow() {
        const test::Scratch folder;
        const test::Finished done =
            run({"render", madePath("enhanced.zip/inner/cine"), "--frame", "2", "--window",
                 "100,-20", "--out", text(folder / "a.png"), "--stored", text(folder / "a.raw")});
        QCOMPARE(done.errors, "");
        const std::string file = readFile(test::reference("dicom/enhanced"), imageFileLimit);
        QCOMPARE(readFile(folder / "a.raw", imageFileLimit),
                 file.substr(file.size() - std::size_t{3} * 128 * 128));

        const std::string png = readFile(folder / "a.png", imageFileLimit);
        const Image frame = readImage(*withFrame(imageFile(test::reference("dicom/enhanced")), 1));
        QCOMPARE(render(test::decoded(png), {}), render(frame, {100, -20}));
        QCOMPARE(png.substr(37, 4), "IDAT"); // Straight after the header.
    }

    void renderTakesPictures() {
        const test::Scratch folder;
        QCOMPARE(run({"render", madePath("mixed/k.png"), "--out", text(folder / "a.png")}).status,
                 0);
        QCOMPARE(readImage(*imageFile(folder / "a.png")).samples,
                 readImage(*imageFile(test::reference("dicom/mixed/k.png"))).samples);
    }

    void renderSparesItsInputAndWritesNothingOnFailure() {
        const test::Scratch folder;
        fs::copy_file(test::reference("dicom/enhanced.zip"), folder / "a.zip");
        const QString input = text(folder / "a.zip/inner/cine");
        const QString out = text(folder / "a.png");
        VERIFY_CONTAINS(run({"render", input, "--out", text(folder / "./a.zip")}).errors,
                        "would replace");
        QCOMPARE(run({"render", input, "--out", out, "--window", "0,40"}).status, 2);
        QCOMPARE(run({"render", input}).status, 2);
        QCOMPARE(run({"render", madePath("refused/jpeg-hole"), "--out", out}).status, 1);
        QCOMPARE(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    }
};

const test::Suite<DicomCommandsTest> dicomCommandsTest;

} // namespace

#include "dicom_commands_test.moc"
