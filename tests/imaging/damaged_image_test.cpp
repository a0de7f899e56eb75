#include "tests/imaging/references.h"
#include "tests/imaging/stderr_listener.h"

#include <random>

using namespace cebag;
namespace fs = std::filesystem;

namespace {

QString refusalOf(const std::string& bytes) {
    return test::errorOf([&] { test::decoded(bytes); });
}

/// Every test also checks that no library wrote to stderr.
class DamagedImageTest : public QObject {
    Q_OBJECT

    test::StderrListener listener_;

private Q_SLOTS:
    void init() { QVERIFY(listener_.start()); }
    void cleanup() { QCOMPARE(listener_.stop(), ""); }

    void refusals_data() {
        QTest::addColumn<QString>("cause");
        for (const char* name : {"huge.png", "huge.jpg", "huge.tif"}) {
            QTest::newRow(name) << "has 60000 x 50000 pixels, over the limit";
        }
        QTest::newRow("vast.tif") << "over 1.0 GB";
        QTest::newRow("12-bit.jpg") << "12-bit samples";
        QTest::newRow("nan.tif") << "not finite";
        QTest::newRow("other.bmp") << "not a DICOM, PNG, JPEG or TIFF";
        QTest::newRow("five-channels.tif") << "5 channels";
        QTest::newRow("codec.tif") << "compression 34712";
    }

    void refusals() {
        QFETCH(const QString, cause);
        const QString refusal =
            refusalOf(test::imageBytes(std::string("refused/") + QTest::currentDataTag()));
        VERIFY_CONTAINS(refusal, "scan 7");
        VERIFY_CONTAINS(refusal, cause);
    }

    void anEmptyFile() { VERIFY_CONTAINS(refusalOf(""), "scan 7 is empty"); }

    void harmlessFlawsPassInSilence() {
        for (const std::string name : {"bad-profile.png", "padded.jpg", "stray-bytes.jpg"}) {
            QCOMPARE(refusalOf(test::imageBytes("decode/" + name)), "");
        }
    }

    void everyCutIsRefused_data() {
        QTest::addColumn<QString>("format");
        for (const char* name : {"grey.jpg", "progressive.jpg", "cmyk.jpg"}) {
            QTest::newRow(name) << "JPEG";
        }
        for (const char* name : {"16-bit.png", "interlaced.png"}) {
            QTest::newRow(name) << "PNG";
        }
        for (const char* name : {"plain.tif", "16-bit.tif", "min-is-white-bilevel.tif"}) {
            QTest::newRow(name) << "TIFF";
        }
    }

    void everyCutIsRefused() {
        QFETCH(const QString, format);
        const std::string bytes =
            test::imageBytes(std::string("decode/") + QTest::currentDataTag());
        for (std::size_t size = 8; size + 8 < bytes.size(); size += 7) {
            VERIFY_CONTAINS(refusalOf(bytes.substr(0, size)),
                            "scan 7 is a " + format + " file that is damaged or cut short");
        }
    }

    /// Left to themselves, decoders fill in what is missing with grey or black.
    void aHoleInTheMiddleIsRefused() {
        std::string jpeg = test::imageBytes("decode/grey.jpg");
        VERIFY_CONTAINS(refusalOf(jpeg.erase(jpeg.size() - 400, 398)), "damaged");
        for (const std::string name : {"colour.tif", "palette.tif", "jpeg.tif", "colour.png"}) {
            std::string bytes = test::imageBytes("decode/" + name);
            bytes.replace(200, 6, "\xFF\xD9\xFF\xFF\xFF\xFF");
            QVERIFY2(refusalOf(bytes).contains("damaged"), name.c_str());
        }
    }

    void randomDamageGivesAWholeImageOrAnError() {
        int refused = 0;
        for (const fs::path& file : fs::directory_iterator(test::reference("imaging/decode"))) {
            std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
            const std::string whole = test::imageBytes("decode/" + file.filename().string());
            for (int trial = 0; trial < 60; ++trial) {
                std::string bytes = whole;
                // Headers are at one end or the other.
                const std::size_t offset = random() % std::min<std::size_t>(bytes.size(), 250);
                bytes[trial % 2 == 0 ? offset : bytes.size() - 1 - offset] =
                    static_cast<char>(random());
                bytes[random() % bytes.size()] = static_cast<char>(random());
                const Result<Image> image = attempt([&] { return test::decoded(bytes); });
                if (image.ok()) {
                    const Bitmap shown = render(image.value(), image.value().window);
                    QCOMPARE(std::visit([](const auto& samples) { return samples.size(); },
                                        image.value().samples),
                             shown.pixels.size());
                } else {
                    ++refused;
                    QVERIFY2(image.error().cause().starts_with("scan 7 "), image.error().what());
                }
            }
        }
        QVERIFY(refused > 0);
    }
};

const test::Suite<DamagedImageTest> damagedImageTest;

} // namespace

#include "damaged_image_test.moc"
