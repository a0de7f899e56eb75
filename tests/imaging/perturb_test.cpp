#include "core/imaging/perturb.h"
#include "core/imaging/perturbation.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace cebag;
using nlohmann::json;

namespace {

Bitmap plain(int width, int height, int channels, int level) {
    return {width, height, channels,
            std::vector(static_cast<std::size_t>(width) * height * channels,
                        static_cast<std::uint8_t>(level))};
}

/// Kolmogorov's distance between what 4,000 seeds draw and a uniform distribution.
double distanceFromUniform(double low, double high,
                           const std::function<double(const Perturbation&)>& of) {
    constexpr int count = 4000;
    std::vector<double> shares(count);
    for (int seed = 0; seed < count; ++seed) {
        shares[seed] = (of(drawPerturbation(2000, 1800, seed)) - low) / (high - low);
    }
    std::ranges::sort(shares);
    double distance = shares.front() < 0 || shares.back() > 1 ? 1 : 0;
    for (int rank = 0; rank < count; ++rank) {
        distance = std::max(distance, std::abs(shares[rank] - (rank + 0.5) / count));
    }
    return distance;
}

class PerturbTest : public QObject {
    Q_OBJECT

    json cases_ = test::referenceJson("perturb/cases.json");

private Q_SLOTS:
    /// Pillow truncates where we round, and a pixel on a boundary may take the other neighbour.
    void theDistortionsArePillows() {
        QVERIFY(!cases_.at("distortions").empty());
        for (const json& each : cases_.at("distortions")) {
            const json& size = each.at("size");
            const json& c = each.at("change");
            const Bitmap made = distorted({size[0], size[1], size[2], each.at("source")},
                                          {c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7],
                                           each.at("shift")[0], each.at("shift")[1]});
            const std::vector<int> expected = each.at("result");
            QCOMPARE(made.pixels.size(), expected.size());
            const int apart =
                std::inner_product(expected.begin(), expected.end(), made.pixels.begin(), 0,
                                   std::plus(), [](int a, int b) { return std::abs(a - b) > 3; });
            QCOMPARE_LT(apart, std::ssize(expected) / 200);
        }
    }

    void theNoiseHasNumpysDistribution() {
        QVERIFY(!cases_.at("noise").empty());
        for (const auto& [level, shares] : cases_.at("noise").items()) {
            const Bitmap made = noisy(plain(400, 300, 1, std::stoi(level)), 1);
            std::vector<double> counts(256);
            for (const std::uint8_t value : made.pixels) {
                counts[value] += 1.0 / static_cast<double>(made.pixels.size());
            }
            std::partial_sum(counts.begin(), counts.end(), counts.begin());
            for (std::size_t value = 0; value < counts.size(); ++value) {
                QCOMPARE_LT(std::abs(counts[value] - shares[value].get<double>()), 0.005);
            }
        }
    }

    void channelsAndNeighboursGetIndependentNoise() {
        const Bitmap made = noisy(plain(200, 200, 1, 128), 2);
        const auto moment = [&](std::size_t lag) {
            double sum = 0;
            for (std::size_t i = lag; i < made.pixels.size(); ++i) {
                sum += (made.pixels[i] - 128) * (made.pixels[i - lag] - 128);
            }
            return sum;
        };
        for (const std::size_t lag : {1, 2, 3, 600}) {
            QCOMPARE_LT(std::abs(moment(lag) / moment(0)), 0.012);
        }
        QCOMPARE(noisy(plain(200, 200, 3, 128), 2), made);

        const Bitmap coloured = noisy({1, 1, 3, {255, 0, 255}}, 3);
        QCOMPARE_GT(std::min(coloured.pixels[0], coloured.pixels[2]), coloured.pixels[1] + 64);
    }

    void theChoicesAreUniformOverTheirRanges() {
        constexpr double chance = 0.031; // Passed once in a thousand times.
        QCOMPARE_LT(distanceFromUniform(-10, 10, &Perturbation::degrees), chance);
        QCOMPARE_LT(distanceFromUniform(0.8, 1.2, &Perturbation::brightness), chance);
        QCOMPARE_LT(distanceFromUniform(0.8, 1.2, &Perturbation::contrast), chance);
        QCOMPARE_LT(distanceFromUniform(-200, 200, &Perturbation::right), chance);
        QCOMPARE_LT(distanceFromUniform(-180, 180, &Perturbation::down), chance);
        QCOMPARE_LT(distanceFromUniform(0, 1, &Perturbation::brightnessFirst), 0.5 + chance);
    }

    void aCropFitsAndHasTheAllowedAreaAndShape() {
        double offset = 0;
        double room = 0;
        for (int seed = 0; seed < 2000; ++seed) {
            const Perturbation crop = drawPerturbation(1000, 800, seed);
            QVERIFY(crop.left >= 0 && crop.left + crop.width <= 1000);
            QVERIFY(crop.top >= 0 && crop.top + crop.height <= 800);
            QCOMPARE_GT(crop.width * crop.height, 0.899 * 1000 * 800);
            QCOMPARE_LT(crop.width, crop.height * 1.335);
            offset += crop.left + crop.top;
            room += 1800 - crop.width - crop.height;
        }
        QCOMPARE_GT(room, 2000 * 30);
        QCOMPARE_LT(std::abs(offset / room - 0.5), 0.03);

        // No such crop fits a long image, which then loses its ends, as it does in torchvision.
        const Perturbation wide = drawPerturbation(900, 300, 1);
        QCOMPARE((std::array{wide.left, wide.top, wide.width, wide.height}),
                 (std::array{250, 0, 400, 300}));
        const Perturbation tall = drawPerturbation(300, 900, 1);
        QCOMPARE((std::array{tall.left, tall.top, tall.width, tall.height}),
                 (std::array{0, 250, 300, 400}));
    }

    void anySizeGivesThreeChannelsThatDependOnTheSeed() {
        for (const int width : {1, 2, 9, 40'000}) {
            for (const int height : {1, 7}) {
                const Bitmap image = plain(width, height, height == 1 ? 3 : 1, 99);
                const Bitmap made = perturb(image, 5);
                QVERIFY(made.width == width && made.height == height && made.channels == 3);
                QCOMPARE(made.pixels.size(), std::size_t{3} * width * height);
                QVERIFY(made != perturb(image, 6));
                QVERIFY(made == perturb(image, 5));
            }
        }
    }
};

const test::Suite<PerturbTest> perturbTest;

} // namespace

#include "perturb_test.moc"
