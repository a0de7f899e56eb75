#pragma once

#include "core/stats/ranking.h"

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

/// The percentile bootstrap over groups of cases.
namespace cebag {

struct Interval {
    double low = 0;
    double high = 0;

    bool operator==(const Interval&) const = default;
};

struct Estimate {
    double value = 0;
    std::optional<Interval> interval; ///< 95%, from a bootstrap over groups.

    bool operator==(const Estimate&) const = default;
};

/// With fewer groups than this, resampling says too little for an interval.
inline constexpr std::size_t fewestGroups = 10;

struct Statistic {
    const Ranking* ranking = nullptr;
    Metric metric = Metric::Auc;
};

struct Resampled {
    std::optional<double> value; ///< On the cases as they are.
    /// In each resample; not a number where it is undefined. Empty if there are too few groups.
    std::vector<double> values;
};

struct BootstrapOptions {
    int resamples = 0;
    int threads = 0; ///< 0 for one a core. It changes no result.
    std::stop_token stop;
};

/// Measures every statistic on the same resamples of the groups, which are numbered from 0 with no
/// gaps. The resamples depend only on how many groups there are.
std::vector<Resampled> bootstrap(std::span<const Statistic> statistics,
                                 const BootstrapOptions& options);

/// It has no interval if more resamples are undefined than lie in one of the interval's tails.
std::optional<Estimate> estimateOf(const Resampled& statistic);

/// The first less the second, resample by resample.
Resampled differenceOf(const Resampled& first, const Resampled& second);

} // namespace cebag
