#include "core/imaging/image_cache.h"
#include "tests/imaging/references.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <future>

using namespace cebag;
using nlohmann::json;

namespace {

class RasterTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void decodesAsPillowDoes_data() {
        QTest::addColumn<json>("expected");
        for (const json& expected : test::referenceJson("imaging/decode.json")) {
            QTest::newRow(expected.at("file").get<std::string>().c_str()) << expected;
        }
    }

    void decodesAsPillowDoes() {
        QFETCH(const json, expected);
        const std::string name = expected.at("file");
        const Image image = test::decoded(test::imageBytes("decode/" + name));
        QCOMPARE(image.width, expected.at("width").get<int>());
        QCOMPARE(image.height, expected.at("height").get<int>());
        QCOMPARE(image.channels, expected.at("channels").get<int>());
        QCOMPARE(test::digestOf(image), expected.at("digest").get<std::string>());
        QCOMPARE(image.morePages, name == "pages.tif");

        Window window = Window::between(expected.at("range").at(0), expected.at("range").at(1));
        if (std::holds_alternative<std::vector<std::uint8_t>>(image.samples)) {
            window = {};
        } else if (image.channels == 3) {
            window = Window::between(0, 4095); // These use twelve of their bits.
        }
        QCOMPARE(image.window, window);
    }

    void namesDoNotMatter() {
        const test::Scratch folder;
        const std::string bytes = test::imageBytes("decode/grey.png");
        for (const char* name : {"A.PNG", "really-a-png.jpg", "IM0001", "Röntgen 胸片/µ “1”.png"}) {
            test::writeFile(folder / name, bytes);
            QCOMPARE(readImage(*imageFile(folder / name)).samples, test::decoded(bytes).samples);
        }
    }

    void aWindowIsLinearAndClips() {
        const Image image{5, 1, 1, std::vector<std::uint16_t>{0, 1000, 1200, 2000, 65535}};
        QCOMPARE(render(image, Window::between(1000, 2000)),
                 (Bitmap{5, 1, 1, {0, 0, 51, 255, 255}}));
        QCOMPARE(render(image, Window::between(1000, 1000)),
                 (Bitmap{5, 1, 1, {0, 0, 255, 255, 255}}));
    }

    void aPictureTakesItsSourcesWindowAndHasOneFrame() {
        const Source source = imageFile(test::reference("imaging/decode/16-bit.png"));
        QCOMPARE(readImage(*withWindow(source, WindowSetting{80, 40})).window, (Window{80, 40}));
        VERIFY_CONTAINS(test::errorOf([&] { readImage(*withFrame(source, 1)); }),
                        "has 1 frame, so there is no frame 2");
    }

    void shrinkingAveragesAndNeverEnlarges() {
        const Image image{4, 1, 1, std::vector<float>{1, 3, 10, 20}, {1, 20}};
        const Image small = shrunk(image, 2);
        QCOMPARE(std::get<std::vector<float>>(small.samples), (std::vector<float>{2, 15}));
        QCOMPARE(small.window, image.window);
        QCOMPARE(shrunk(image, 100).samples, image.samples);
    }

    void theCacheDecodesOnceAndForgetsFailures() {
        std::atomic<int> reads = 0;
        const auto source = std::make_shared<const ImageSource>("scan", [&] {
            return ++reads == 1 ? std::string() : test::imageBytes("decode/grey.png");
        });
        ImageCache cache;
        VERIFY_CONTAINS(test::errorOf([&] { cache.get(source); }), "empty");
        auto elsewhere = std::async(std::launch::async, [&] { return cache.get(source); });
        const auto here = cache.get(source);
        QCOMPARE(elsewhere.get(), here);
        QCOMPARE(reads.load(), 2);
    }
};

const test::Suite<RasterTest> rasterTest;

} // namespace

#include "raster_test.moc"
