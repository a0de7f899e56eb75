#include "core/stats/bootstrap.h"

#include "core/domain/error.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <random>
#include <thread>

namespace cebag {

namespace {

constexpr double tail = 0.025;

/// For each group up to its highest, whether it has a case there.
std::vector<bool> groupsIn(const Ranking& ranking) {
    std::vector<bool> present;
    for (const RankedCase& one : ranking.cases()) {
        present.resize(std::max<std::size_t>(present.size(), one.group + 1));
        present[one.group] = true;
    }
    return present;
}

/// The standard fixes this generator's numbers, but not those of its distributions.
void drawBatch(std::size_t batch, std::span<GroupWeights> weights) {
    std::seed_seq seed{batch};
    std::mt19937_64 random(seed);
    std::ranges::fill(weights, GroupWeights{});
    for (std::size_t draw = 0; draw < weights.size(); ++draw) {
        for (std::size_t resample = 0; resample < resampleBatch; ++resample) {
            ++weights[((random() >> 32U) * weights.size()) >> 32U][resample];
        }
    }
}

/// Linear between the two nearest values. It reorders them.
double percentile(std::vector<double>& values, double share) {
    const double place = share * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::nth_element(values, below);
    const double above =
        below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
    return std::lerp(*below, above, place - std::floor(place));
}

} // namespace

std::vector<Resampled> bootstrap(std::span<const Statistic> statistics,
                                 const BootstrapOptions& options) {
    const auto resamples = static_cast<std::size_t>(std::max(options.resamples, 0));
    std::vector<Resampled> results(statistics.size());
    std::size_t groups = 0;
    for (std::size_t i = 0; i < statistics.size(); ++i) {
        const std::vector<bool> present = groupsIn(*statistics[i].ranking);
        groups = std::max(groups, present.size());
        results[i].value = statistics[i].ranking->measure(statistics[i].metric);
        if (results[i].value && std::ranges::count(present, true) >= std::ptrdiff_t{fewestGroups}) {
            results[i].values.resize(resamples);
        }
    }

    std::atomic<std::size_t> nextBatch = 0;
    const auto work = [&] {
        std::vector<GroupWeights> weights(groups);
        for (std::size_t batch = nextBatch++; batch * resampleBatch < resamples;
             batch = nextBatch++) {
            throwIfStopped(options.stop);
            drawBatch(batch, weights);
            const std::size_t first = batch * resampleBatch;
            for (std::size_t i = 0; i < statistics.size(); ++i) {
                if (!results[i].values.empty()) {
                    const auto values =
                        statistics[i].ranking->measure(statistics[i].metric, weights);
                    std::copy_n(values.begin(), std::min(resampleBatch, resamples - first),
                                &results[i].values[first]);
                }
            }
        }
    };
    const int threads = options.threads > 0 ? options.threads
                                            : static_cast<int>(std::thread::hardware_concurrency());
    std::vector<std::future<void>> helpers(static_cast<std::size_t>(std::clamp(threads, 1, 32)) -
                                           1);
    std::ranges::generate(helpers, [&] { return std::async(std::launch::async, work); });
    work();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
    return results;
}

std::optional<Estimate> estimateOf(const Resampled& statistic) {
    if (!statistic.value) {
        return std::nullopt;
    }
    std::vector<double> values = statistic.values;
    const auto undefined = std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty() ||
        static_cast<double>(undefined) > tail * static_cast<double>(statistic.values.size())) {
        return Estimate{*statistic.value};
    }
    return Estimate{*statistic.value,
                    Interval{percentile(values, tail), percentile(values, 1 - tail)}};
}

Resampled differenceOf(const Resampled& first, const Resampled& second) {
    if (!first.value || !second.value) {
        return {};
    }
    Resampled difference{*first.value - *second.value};
    difference.values.resize(std::min(first.values.size(), second.values.size()));
    std::ranges::transform(first.values, second.values, difference.values.begin(), std::minus());
    return difference;
}

} // namespace cebag
