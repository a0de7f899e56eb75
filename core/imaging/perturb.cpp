#include "core/imaging/perturb.h"

#include "core/imaging/matrix.h"
#include "core/imaging/perturbation.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace cebag {

namespace {

constexpr double gaussianDeviation = 0.07;
constexpr int photons = 70; ///< The Poisson mean of white.

/// SplitMix64. The standard library's distributions differ from one implementation to the next.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits() {
        std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
        mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
        return mixed ^ (mixed >> 31U);
    }

    double between(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(bits() >> 11U), -53);
    }

    int upTo(int most) { return static_cast<int>(bits() % static_cast<std::uint64_t>(most + 1)); }

private:
    std::uint64_t state_;
};

int rounded(double value) {
    return static_cast<int>(std::lround(value));
}

/// As torchvision: ten tries, and then the largest central crop whose shape is allowed.
void drawCrop(int width, int height, Random& random, Perturbation& drawn) {
    constexpr double widest = 4.0 / 3;
    for (int attempt = 0; attempt < 10; ++attempt) {
        const double area = random.between(0.9, 1) * width * height;
        const double aspect = std::pow(widest, random.between(-1, 1));
        drawn.width = rounded(std::sqrt(area * aspect));
        drawn.height = rounded(std::sqrt(area / aspect));
        if (drawn.width <= width && drawn.height <= height) {
            drawn.left = random.upTo(width - drawn.width);
            drawn.top = random.upTo(height - drawn.height);
            return;
        }
    }
    drawn.width = std::min(width, rounded(height * widest));
    drawn.height = std::min(height, rounded(width * widest));
    drawn.left = (width - drawn.width) / 2;
    drawn.top = (height - drawn.height) / 2;
}

/// Contrast draws each value towards the mean grey of the image, black corners included.
void jitter(cv::Mat& pixels, const Perturbation& change) {
    const auto brighten = [&] { pixels.convertTo(pixels, -1, change.brightness); };
    if (change.brightnessFirst) {
        brighten();
    }
    const cv::Scalar means = cv::mean(pixels);
    const double grey = pixels.channels() == 1 ? means[0] : means.dot({0.299, 0.587, 0.114});
    pixels.convertTo(pixels, -1, change.contrast, (1 - change.contrast) * grey);
    if (!change.brightnessFirst) {
        brighten();
    }
}

using Counts = std::array<double, photons + 1>;

/// The chance of each count after both noises; the last stands for all that are clamped to white.
Counts chancesOfCounts(double level) {
    constexpr int steps = 256;
    const auto below = [&](double value) {
        return std::erfc((level - value) / (gaussianDeviation * std::numbers::sqrt2)) / 2;
    };
    Counts chances{};
    for (int step = 0; step <= steps; ++step) {
        const double mean = static_cast<double>(photons) * step / steps;
        // The first and the last step also take the Gaussian's clamped tails.
        double left = (step == steps ? 1 : below((step + 0.5) / steps)) -
                      (step == 0 ? 0 : below((step - 0.5) / steps));
        double chance = left * std::exp(-mean);
        for (int count = 0; count < photons; ++count) {
            chances.at(count) += chance;
            left -= chance;
            chance *= mean / (count + 1);
        }
        chances.back() += left;
    }
    return chances;
}

/// For each byte, the quantiles of what both noises make of it, so that a sample costs one look-up.
/// Twelve bits resolve the tails to 3.7 deviations, and the megabyte stays in cache.
constexpr unsigned quantileBits = 12;
constexpr std::size_t quantiles = std::size_t{1} << quantileBits;

std::vector<std::uint8_t> noiseTable() {
    std::vector<std::uint8_t> table;
    table.reserve(256 * quantiles);
    for (int byte = 0; byte < 256; ++byte) {
        const Counts chances = chancesOfCounts(byte / 255.0);
        int count = 0;
        double reached = chances.front();
        for (std::size_t quantile = 0; quantile < quantiles; ++quantile) {
            while (count < photons && reached * quantiles < static_cast<double>(quantile) + 0.5) {
                reached += chances.at(++count);
            }
            table.push_back(static_cast<std::uint8_t>(rounded(255.0 * count / photons)));
        }
    }
    return table;
}

} // namespace

Perturbation drawPerturbation(int width, int height, std::uint64_t seed) {
    Random random(seed);
    Perturbation drawn;
    drawCrop(width, height, random, drawn);
    drawn.degrees = random.between(-10, 10);
    drawn.brightness = random.between(0.8, 1.2);
    drawn.contrast = random.between(0.8, 1.2);
    drawn.brightnessFirst = random.upTo(1) == 1;
    drawn.right = rounded(random.between(-0.1, 0.1) * width);
    drawn.down = rounded(random.between(-0.1, 0.1) * height);
    drawn.noiseSeed = random.bits();
    return drawn;
}

Bitmap distorted(const Bitmap& image, const Perturbation& change) {
    const cv::Rect whole(0, 0, image.width, image.height);
    cv::Mat cropped;
    cv::resize(matrixOver(image)({change.left, change.top, change.width, change.height}), cropped,
               whole.size(), 0, 0, cv::INTER_LINEAR_EXACT);

    const double cosine = std::cos(change.degrees * std::numbers::pi / 180);
    const double sine = std::sin(change.degrees * std::numbers::pi / 180);
    const double x = (image.width - 1) / 2.0;
    const double y = (image.height - 1) / 2.0;
    const cv::Matx23d turn(cosine, sine, x - cosine * x - sine * y, //
                           -sine, cosine, y + sine * x - cosine * y);
    cv::Mat turned;
    cv::warpAffine(cropped, turned, turn, whole.size(), cv::INTER_NEAREST);
    jitter(turned, change);

    Bitmap result = blankBitmap(image.width, image.height, image.channels);
    const cv::Point shift(change.right, change.down);
    const cv::Rect kept = whole & (whole + shift);
    turned(kept - shift).copyTo(matrixOver(result)(kept));
    return result;
}

Bitmap noisy(const Bitmap& image, std::uint64_t seed) {
    static const std::vector<std::uint8_t> table = noiseTable();
    Random random(seed);
    Bitmap result = blankBitmap(image.width, image.height, 3);
    // Plain pointers, since a store through a vector of bytes would make each of them be reloaded.
    const std::uint8_t* const outcomes = table.data();
    const std::uint8_t* source = image.pixels.data();
    std::uint8_t* target = result.pixels.data();
    const std::ptrdiff_t channels = image.channels;
    const std::ptrdiff_t stride = channels == 1 ? 0 : 1;
    for (const std::uint8_t* const end = source + image.pixels.size(); source != end;
         source += channels) {
        std::uint64_t bits = random.bits();
        for (int channel = 0; channel < 3; ++channel, bits >>= quantileBits) {
            *target++ = outcomes[source[channel * stride] * quantiles + bits % quantiles];
        }
    }
    return result;
}

Bitmap perturb(const Bitmap& image, std::uint64_t seed) {
    const Perturbation change = drawPerturbation(image.width, image.height, seed);
    return noisy(distorted(image, change), change.noiseSeed);
}

} // namespace cebag
