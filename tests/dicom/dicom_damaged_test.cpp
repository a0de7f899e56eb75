#include "core/imaging/tags.h"
#include "tests/imaging/references.h"
#include "tests/imaging/stderr_listener.h"

#include <random>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

std::string bytesOf(const fs::path& path) {
    return readFile(path, imageFileLimit);
}

QString refusalOf(const std::string& bytes) {
    return test::errorOf([&] { test::decoded(bytes); });
}

/// CEBAG_TRIALS sets how many damaged copies of each file are tried.
void tryDamaged(const fs::path& file, int& refused) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const std::string whole = bytesOf(file);
    const int trials = std::max(qEnvironmentVariableIntValue("CEBAG_TRIALS"), 60);
    for (int trial = 0; trial < trials; ++trial) {
        std::string bytes = whole;
        // The headers, the codestream's too, come first.
        for (const std::size_t reach : {std::min<std::size_t>(bytes.size(), 1200), bytes.size()}) {
            bytes[random() % reach] = static_cast<char>(trial % 4 == 0 ? 0xFF : random());
        }
        const ImageSource source{"scan 7", [&] { return bytes; }};
        const auto outcome = attempt([&] {
            readTags(source);
            const Image image = readImage(source);
            return std::visit([](const auto& samples) { return samples.size(); }, image.samples) ==
                   render(image, image.window).pixels.size();
        });
        refused += outcome.ok() ? 0 : 1;
        QVERIFY2(outcome.ok() ? outcome.value() : outcome.error().cause().starts_with("scan 7 "),
                 std::format("{}, trial {}: {}", file.string(), trial,
                             outcome.ok() ? "" : outcome.error().what())
                     .c_str());
    }
}

/// Every test also checks that no library wrote to stderr.
class DicomDamagedTest : public QObject {
    Q_OBJECT

    test::StderrListener listener_;

private Q_SLOTS:
    void init() { QVERIFY(listener_.start()); }
    void cleanup() { QCOMPARE(listener_.stop(), ""); }

    void refusals_data() {
        QTest::addColumn<QString>("cause");
        QTest::newRow("huge") << "has 60000 x 50000 pixels, over the limit of 100 million";
        QTest::newRow("frames") << "more frames than the limit";
        QTest::newRow("native-frames") << "fewer pixels than its header says";
        for (const char* codec : {"rle", "jpeg", "jpeg-ls", "j2k"}) {
            QTest::addRow("%s-cut", codec) << "do not decode";
            QTest::addRow("%s-hole", codec) << "do not decode";
            QTest::addRow("%s-size", codec) << (codec[0] == 'r' ? "do not decode" : "disagree");
            QTest::addRow("%s-frames", codec) << "fewer frames than its header says";
        }
        QTest::newRow("j2k-tile") << "do not decode";
        QTest::newRow("video") << "video (MPEG-4";
        QTest::newRow("palette") << "palette is incomplete";
        QTest::newRow("report") << "holds no image (Basic Text SR)";
        QTest::newRow("nested") << "nested over the limit";
        QTest::newRow("bomb") << "expands past the limit of 250 MB";
    }

    void refusals() {
        QFETCH(const QString, cause);
        const QString refusal =
            refusalOf(bytesOf(test::reference("dicom/refused") / QTest::currentDataTag()));
        VERIFY_CONTAINS(refusal, cause);
        QVERIFY(refusal.startsWith("scan 7 ") && !refusal.contains("Doe"));
    }

    void everyCutIsRefused() {
        for (const char* name : {"linear", "implicit", "deflated", "enhanced", "rle-frames",
                                 "jpeg-fragments", "jpeg-ls-colour", "j2k-tiles"}) {
            const std::string bytes = bytesOf(test::reference("dicom/made") / name);
            // The last few are a delimiter or padding, whose loss does no harm.
            for (std::size_t size = 400; size + 8 < bytes.size(); size += 7) {
                VERIFY_CONTAINS(refusalOf(bytes.substr(0, size)),
                                "scan 7 is a DICOM file that is damaged or cut short");
            }
        }
    }

    void randomDamageGivesAWholeImageOrAnError() {
        int refused = 0;
        for (const fs::path& file : fs::directory_iterator(test::reference("dicom/made"))) {
            tryDamaged(file, refused);
        }
        QVERIFY(refused > 0);
    }

    /// For the codecs and tables that pydicom cannot write.
    void randomDamageToPublicFiles() {
        NEED_DATA("dicom");
        int refused = 0;
        for (const char* name : {"pydicom/JPGExtended.dcm", "pydicom/SC_rgb_jpeg_gdcm.dcm",
                                 "pydicom/JPEGLSNearLossless_16.dcm", "pydicom/GDCMJ2K_TextGBR.dcm",
                                 "pydicom-data/gdcm-US-ALOKA-16.dcm"}) {
            tryDamaged(test::data("dicom") / name, refused);
        }
        QVERIFY(refused > 0);
    }
};

const test::Suite<DicomDamagedTest> dicomDamagedTest;

} // namespace

#include "dicom_damaged_test.moc"
