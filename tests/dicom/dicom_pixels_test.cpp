#include "core/files/file.h"
#include "tests/imaging/references.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <future>

using namespace cebag;
using nlohmann::json;

namespace {

Source madeSource(const std::string& name) {
    return imageFile(test::reference("dicom/made/" + name));
}

template <typename Value>
std::vector<int> valuesIn(const std::string& bytes) {
    std::vector<Value> values(bytes.size() / sizeof(Value));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
    return {values.begin(), values.end()};
}

struct Difference {
    double mean = 0;
    int largest = 0;
};

Difference differenceOf(const std::vector<int>& a, const std::vector<int>& b) {
    Difference difference;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const int error = std::abs(a[i] - b[i]);
        difference.mean += error;
        difference.largest = std::max(difference.largest, error);
    }
    difference.mean /= static_cast<double>(a.size());
    return difference;
}

std::string contentsAt(const json& path) {
    return readFile(path.get<std::string>(), imageFileLimit);
}

void compareStored(const Source& source, const json& expected) {
    std::string bytes;
    readStoredValues(*source, [&](std::string_view frame) { bytes += frame; });
    if (expected.contains("digest")) {
        QCOMPARE(test::digestOf(std::vector(bytes.begin(), bytes.end())),
                 expected.at("digest").get<std::string>());
        return;
    }
    const std::vector<int> theirs = valuesIn<std::int32_t>(contentsAt(expected.at("stored")));
    const auto wide = expected.at("signed") ? valuesIn<std::int16_t> : valuesIn<std::uint16_t>;
    const std::vector<int> ours =
        (bytes.size() == theirs.size() ? valuesIn<std::uint8_t> : wide)(bytes);
    QCOMPARE(ours.size(), theirs.size());
    const auto [low, high] = std::ranges::minmax(theirs);
    QCOMPARE_LT(differenceOf(ours, theirs).mean, 0.005 * (high - low));
}

void compareShown(const Source& source, const json& expected) {
    std::vector<int> ours;
    for (const int frame : expected.at("shownFrames")) {
        const Image image = readImage(*withFrame(source, frame));
        QCOMPARE(image.frames, expected.at("frames").get<int>());
        const Bitmap bitmap = render(image, image.window);
        ours.insert(ours.end(), bitmap.pixels.begin(), bitmap.pixels.end());
    }
    const std::vector<int> theirs = valuesIn<std::uint8_t>(contentsAt(expected.at("shown")));
    QCOMPARE(ours.size(), theirs.size());
    const Difference difference = differenceOf(ours, theirs);
    QCOMPARE_LE(expected.at("decodersDiffer") ? difference.mean : difference.largest, 1);
}

void addRows(const std::string& name) {
    QTest::addColumn<json>("expected");
    const json cases = test::referenceJson(name);
    QVERIFY(!cases.empty());
    for (const auto& [file, expected] : cases.items()) {
        QTest::newRow(file.c_str()) << expected;
    }
}

void compareWithPydicom() {
    QFETCH(const json, expected);
    const Source source = imageFile(expected.at("path").get<std::string>());
    QCOMPARE(test::errorOf([&] {
                 compareStored(source, expected);
                 compareShown(source, expected);
             }),
             "");
}

class DicomPixelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// It comes first, so that the threads also race to set DCMTK up.
    void threadsAgree() {
        const auto digests = [] {
            std::string all;
            for (const char* name :
                 {"jpeg-fragments", "jpeg-ls-frames", "j2k-frames", "rle-frames"}) {
                all += test::digestOf(readImage(*withFrame(madeSource(name), 1)));
            }
            return all;
        };
        std::vector<std::future<std::string>> threads(8);
        std::ranges::generate(threads, [&] { return std::async(std::launch::async, digests); });
        for (auto& thread : threads) {
            QCOMPARE(thread.get(), digests());
        }
    }

    void madeFiles_data() { addRows("dicom/made.json"); }
    void madeFiles() { compareWithPydicom(); }

    void publicFiles_data() {
        NEED_DATA("dicom");
        addRows("dicom/public.json");
    }
    void publicFiles() { compareWithPydicom(); }

    void rareEncodingsShowWhatPlainOnesDo_data() {
        QTest::addColumn<std::filesystem::path>("folder");
        for (const auto& entry :
             std::filesystem::directory_iterator(test::reference("dicom/twins"))) {
            QTest::newRow(entry.path().filename().string().c_str()) << entry.path();
        }
    }

    void rareEncodingsShowWhatPlainOnesDo() {
        QFETCH(const std::filesystem::path, folder);
        const int last = readImage(*imageFile(folder / "plain")).frames - 1;
        QCOMPARE(readImage(*withFrame(imageFile(folder / "rare"), last)).samples,
                 readImage(*withFrame(imageFile(folder / "plain"), last)).samples);
    }

    void edgesAspectAndUnit() {
        const auto facts = [](const std::string& name) {
            const Image image = readImage(*madeSource(name));
            const auto& [left, top, right, bottom] = image.edges;
            return std::format("{},{},{},{} {} {}", left, top, right, bottom, image.pixelAspect,
                               image.unit);
        };
        QCOMPARE(facts("sagittal"), "A,H,P,F 3 HU");
        QCOMPARE(facts("oblique"), "R,AH,L,PF 10 HU");
        QCOMPARE(facts("radiograph"), "R,HA,L,FP 0.5 ");
        QCOMPARE(facts("free-text"), ",,, 1 ");
    }

    void theSourceChoosesFrameAndWindow() {
        const Image image =
            readImage(*withWindow(madeSource("monochrome1"), WindowSetting{80, 35}));
        QCOMPARE(image.window, (Window{80, 35}));
        QVERIFY(image.inverted);
        VERIFY_CONTAINS(test::errorOf([] { readImage(*withFrame(madeSource("rle-frames"), 3)); }),
                        "rle-frames has 3 frames, so there is no frame 4. Choose one from 1 to 3.");
    }

    void aPlainFileIsNotReadWhole() {
        ImageSource source = *madeSource("rle-frames");
        source.read = []() -> std::string { throw Error("It was read whole.", "Do not."); };
        QCOMPARE(test::errorOf([&] { readImage(source); }), "");
    }

    /// The zip is spoilt, past the header, after the first frame. Inflating it again would fail.
    void framesInAZipAreInflatedOnce() {
        const test::Scratch folder;
        std::string zip = readFile(test::reference("dicom/enhanced.zip"), imageFileLimit);
        test::writeFile(folder / "a.zip", zip);
        const Source source = fileAt(folder / "a.zip/inner/cine").image();
        readImage(*source);
        test::writeFile(folder / "a.zip", zip.replace(zip.size() - 2000, 9, "123456789"));
        QCOMPARE(readImage(*withFrame(source, 2)).samples,
                 readImage(*withFrame(imageFile(test::reference("dicom/enhanced")), 2)).samples);
        VERIFY_CONTAINS(
            test::errorOf([&] { readImage(*fileAt(folder / "a.zip/inner/cine").image()); }),
            "damaged");
    }
};

const test::Suite<DicomPixelsTest> dicomPixelsTest;

} // namespace

#include "dicom_pixels_test.moc"
