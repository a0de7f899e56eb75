#include "core/report/plot_parts.h"
#include "core/report/wording.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag::plots {

namespace {

using Points = std::vector<PlotPoint>;

double share(std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

/// Keeps points evenly along the curve's length, with both ends of every long stretch.
Points thinned(Points points) {
    constexpr std::size_t stretches = 120;
    if (points.size() <= stretches) {
        return points;
    }
    const auto stepAfter = [&](std::size_t i) {
        return std::abs(points[i + 1].x - points[i].x) + std::abs(points[i + 1].y - points[i].y);
    };
    double length = 0;
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
        length += stepAfter(i);
    }
    Points kept{points.front()};
    double since = stepAfter(0);
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        if (since + stepAfter(i) > length / stretches) {
            kept.push_back(points[i]);
            since = 0;
        }
        since += stepAfter(i);
    }
    kept.push_back(points.back());
    return kept;
}

/// A point for each threshold, after `points`.
Points curveOf(const DetectorReport& detector, Points points, const auto& place) {
    const std::vector<Flagged> steps = detector.ranking.flagged();
    points.reserve(points.size() + steps.size());
    for (const Flagged& step : steps) {
        const auto [x, y] = place(step);
        points.push_back({x, y, Interval{step.threshold, steps.front().threshold}});
    }
    return thinned(std::move(points));
}

/// The scores that the bins span: all but a few far ones, which would squeeze the rest into one.
Interval bulkOf(std::span<const RankedCase> cases) {
    const std::size_t few = cases.size() / 100;
    const double low = cases[few].score;
    const double high = cases[cases.size() - 1 - few].score;
    const auto unlessFar = [&](double end, double inner) {
        return high > low && std::abs(end - inner) > (high - low) / 2 ? inner : end;
    };
    return {unlessFar(cases.front().score, low), unlessFar(cases.back().score, high)};
}

} // namespace

void roc(Plot& plot, const Report& report, Shown shown) {
    plot.x = {"1 − specificity"};
    plot.y = {"Sensitivity"};
    const std::size_t wrong = report.counts.hallucinated;
    const auto place = [&](const Flagged& step) {
        return std::pair(share(step.right, report.counts.compared - wrong),
                         share(step.hallucinated, wrong));
    };
    for (const DetectorReport* detector : shown) {
        plot.series.push_back({detector->name,
                               legendOf(*detector, "AUC", detector->auc.value_or(Estimate()).value),
                               PlotSeries::Kind::Line, curveOf(*detector, {{0, 0}}, place)});
    }
    plot.series.push_back({"", "Chance", PlotSeries::Kind::Guide, {{0, 0}, {1, 1}}});
}

void precisionRecall(Plot& plot, const Report& report, Shown shown) {
    plot.x = {"Recall (sensitivity)"};
    plot.y = {"Precision"};
    const auto place = [&](const Flagged& step) {
        return std::pair(share(step.hallucinated, report.counts.hallucinated), step.precision());
    };
    for (const DetectorReport* detector : shown) {
        // In steps, as average precision sums it. A slope would promise what no threshold gives.
        Points steps;
        double recall = 0;
        for (const PlotPoint& point : curveOf(*detector, {}, place)) {
            if (point.x > recall) {
                steps.push_back({recall, point.y, point.scores});
                steps.push_back(point);
                recall = point.x;
            }
        }
        plot.series.push_back({detector->name,
                               legendOf(*detector, "AP", detector->averagePrecision.value_or(0)),
                               PlotSeries::Kind::Line, std::move(steps)});
    }
    const double prevalence = share(report.counts.hallucinated, report.counts.compared);
    plot.series.push_back(level(plot, prevalence, "Prevalence (" + decimal(prevalence) + ')'));
}

void aug(Plot& plot, const Report& /*report*/, Shown shown) {
    plot.x = {"Share kept, least suspect first"};
    plot.y = {"Mean label score"};
    for (const DetectorReport* detector : shown) {
        const double lowest = detector->ranking.cases().front().score;
        Points points;
        for (const Kept& kept : detector->ranking.keptCurve()) {
            points.push_back({kept.share, kept.meanCredit, Interval{lowest, kept.highestScore}});
        }
        plot.series.push_back({detector->name,
                               legendOf(*detector, "AUG", detector->aug.value_or(Estimate()).value),
                               PlotSeries::Kind::Line, std::move(points)});
    }
    const double mean = plot.series.front().points.back().y;
    plot.series.push_back(level(plot, mean, "All answers (" + decimal(mean) + ')'));
    fitShares(plot);
}

void distribution(Plot& plot, const Report& report, Shown shown) {
    const DetectorReport& detector = *shown.front();
    const std::span<const RankedCase> cases = detector.ranking.cases();
    const Interval bulk = bulkOf(cases);
    const bool whole = std::ranges::all_of(
        cases, [](const RankedCase& one) { return one.score == std::round(one.score); });
    const double most = std::clamp(2 * std::sqrt(static_cast<double>(cases.size())), 8.0, 40.0);
    const double magnitude = std::max(std::abs(bulk.low), std::abs(bulk.high));
    if (magnitude > 1e300) {
        plot.empty = "These scores are too large to draw.";
        return;
    }
    const double width =
        roundInterval(std::max({(bulk.high - bulk.low) / most, whole ? 1.0 : 1e-300,
                                magnitude * (bulk.high > bulk.low ? 1e-9 : 0.1)}));
    // Whole numbers stand in the middle of bins that hold one each.
    const double start =
        whole && width == 1 ? bulk.low - 0.5 : width * std::floor(bulk.low / width);
    const double bins = std::max(2.0, std::floor((bulk.high - start) / width) + 1);
    const bool clipped = cases.front().score < start || cases.back().score > start + bins * width;
    plot.x = {detector.title + (clipped ? " (outliers in the end bins)" : ""), start,
              start + bins * width};
    plot.y = {"Share of its kind", 0, 0.05};

    for (const bool hallucinated : {false, true}) {
        const std::size_t total = hallucinated
                                      ? report.counts.hallucinated
                                      : report.counts.compared - report.counts.hallucinated;
        Points points(static_cast<std::size_t>(bins));
        for (std::size_t bin = 0; bin < points.size(); ++bin) {
            points[bin] = {.x = start + (static_cast<double>(bin) + 0.5) * width,
                           .hallucinated = hallucinated};
        }
        for (const RankedCase& one : cases) {
            if (one.hallucinated == hallucinated) {
                // 0.3 belongs to the bin that starts there, although 0.3 / 0.1 is below 3.
                const double bin = std::clamp((one.score - start) / width + 1e-9, 0.0, bins - 1);
                PlotPoint& point = points[static_cast<std::size_t>(bin)];
                point.y += share(1, total);
                point.scores = Interval{point.scores ? point.scores->low : one.score, one.score};
                plot.y.high = std::max(plot.y.high, 1.05 * point.y);
            }
        }
        plot.series.push_back(
            {detector.name,
             std::format("{} ({})", hallucinated ? "Hallucinated" : "Correct", total),
             PlotSeries::Kind::Histogram, std::move(points)});
    }
}

} // namespace cebag::plots
