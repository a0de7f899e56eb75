#include "core/report/plot.h"

#include "core/report/groups.h"
#include "core/report/plot_parts.h"
#include "core/report/wording.h"
#include "core/stats/lambda.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace cebag {

namespace plots {

std::string legendOf(const DetectorReport& detector, const char* metric, double figure) {
    return std::format("{} ({} {})", detector.title, metric, decimal(figure));
}

PlotSeries level(const Plot& plot, double y, std::string title) {
    return {"", std::move(title), PlotSeries::Kind::Guide, {{plot.x.low, y}, {plot.x.high, y}}};
}

void fitShares(Plot& plot) {
    double low = 1;
    double high = 0;
    for (const PlotSeries& series : plot.series) {
        for (const PlotPoint& point : series.points) {
            low = std::min(low, point.y);
            high = std::max(high, point.y);
        }
    }
    plot.y.low = std::max(0.0, std::floor(low * 20 - 0.2) / 20);
    plot.y.high = std::min(1.0, std::ceil(high * 20 + 0.2) / 20);
}

} // namespace plots

namespace {

using plots::Shown;
using enum PlotSeries::Kind;

void thresholdSensitivity(Plot& plot, const Report& /*report*/, Shown shown) {
    plot.x = {"Label threshold (hallucinated below it)", 0.1, 1};
    plot.y = {"AUC"};
    for (const DetectorReport* detector : shown) {
        PlotSeries series{detector->name, detector->title};
        for (const double threshold : labelThresholds()) {
            if (const std::optional<double> auc = detector->ranking.aucBelow(threshold)) {
                series.points.push_back({threshold, *auc});
            }
        }
        series.kind = series.points.size() == 1 ? Points : Line;
        plot.series.push_back(std::move(series));
    }
    if (plot.series.front().points.empty()) {
        plot.empty = "At every threshold the answers are all of one kind, so there is no AUC.";
    }
    plot.series.push_back(plots::level(plot, 0.5, "Chance"));
    plots::fitShares(plot);
}

void lambda(Plot& plot, const Report& report, Shown /*shown*/) {
    const std::vector<double> grid = lambdaGrid();
    plot.x = {"λ in σ × (1 + λE)", grid.front(), grid.back()};
    plot.y = {"AUC"};
    if (!report.oracle) {
        plot.empty = "This takes σ and E for every compared case, and so log-probabilities both "
                     "with the image and without it.";
        return;
    }
    const LambdaOracle& oracle = *report.oracle;
    PlotSeries curve;
    PlotSeries plain{.kind = Points};
    for (std::size_t i = 0; i < grid.size(); ++i) {
        curve.points.push_back({grid[i], oracle.aucs[i]});
        if (grid[i] == 1) {
            plain.title = std::format("CEBaG, λ = 1 ({})", decimal(oracle.aucs[i]));
            plain.points = {curve.points.back()};
        }
    }
    plot.series = {
        std::move(curve),
        std::move(plain),
        {"",
         std::format("Oracle, λ = {} ({})", decimal(oracle.lambda, 2), decimal(oracle.auc)),
         Points,
         {{oracle.lambda, oracle.auc}}}};
    if (const DetectorReport* tuned = report.find("cebag_tuned"); tuned != nullptr && tuned->auc) {
        const double auc = tuned->auc.value_or(Estimate()).value;
        plot.series.push_back(
            plots::level(plot, auc,
                         std::format("{} ({})", tuned->fitted ? "Out of fold" : "Tuned elsewhere",
                                     decimal(auc))));
    }
    plots::fitShares(plot);
}

void cost(Plot& plot, const Report& /*report*/, Shown shown) {
    plot.y = {"AUC"};
    std::vector<double> costs;
    for (const DetectorReport* detector : shown) {
        if (const double seconds = detector->secondsPerCase.value_or(0); seconds > 0) {
            const double auc = detector->auc.value_or(Estimate()).value;
            plot.series.push_back({detector->name, detector->title, Points, {{seconds, auc}}});
            costs.push_back(seconds);
        }
    }
    if (costs.empty()) {
        plot.empty = "These detectors were not timed. Only work done here is.";
        return;
    }
    const auto [least, most] = std::ranges::minmax(costs);
    plot.x = {"Total seconds a case", 0, 1.15 * most};
    // Over less, a logarithmic axis might have a single label.
    if (most > 100 * least) {
        plot.x = {plot.x.title, least / 1.5, most * 1.5, true};
    }
    plot.series.push_back(plots::level(plot, 0.5, "Chance"));
    plots::fitShares(plot);
}

struct Recipe {
    const char* name;
    const char* title;
    void (*fill)(Plot&, const Report&, Shown);
    bool needsBothClasses = true;
};

/// In the order of PlotKind.
constexpr std::array<Recipe, 7> recipes{
    {{"roc", "ROC", plots::roc},
     {"threshold_sensitivity", "Threshold sensitivity", thresholdSensitivity, false},
     {"precision_recall", "Precision-recall", plots::precisionRecall},
     {"aug", "AUG curve", plots::aug, false},
     {"distribution", "Score distribution", plots::distribution, false},
     {"lambda", "AUC against λ", lambda},
     {"cost", "Cost against AUC", cost}}};

} // namespace

std::vector<double> labelThresholds() {
    return {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};
}

std::vector<PlotKind> plotKinds() {
    std::vector<PlotKind> kinds(recipes.size());
    std::ranges::generate(kinds, [next = 0]() mutable { return static_cast<PlotKind>(next++); });
    return kinds;
}

std::string titleOf(PlotKind kind) {
    return recipes.at(static_cast<std::size_t>(kind)).title;
}

Plot plotOf(const Report& report, PlotKind kind, const std::vector<std::string>& detectors) {
    const Recipe& recipe = recipes.at(static_cast<std::size_t>(kind));
    Plot plot{recipe.name, recipe.title, captionOf(report)};
    std::vector<const DetectorReport*> shown;
    std::string missing = "No detector is chosen.";
    for (const std::string& name : detectors.empty() ? report.run->header.detectors : detectors) {
        const DetectorReport* detector = report.find(name);
        if (detector != nullptr && detector->missing.empty()) {
            shown.push_back(detector);
        } else if (detector != nullptr) {
            missing = detector->title + ": " + detector->missing;
        }
    }
    if (report.compared.empty() || (recipe.needsBothClasses && !report.undefined.empty())) {
        plot.empty = report.undefined;
    } else if (shown.empty()) {
        plot.empty = missing;
    } else {
        recipe.fill(plot, report, shown);
    }
    if (!plot.empty.empty()) {
        plot.series.clear();
    }
    return plot;
}

double roundInterval(double least) {
    const double decade = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (factor * decade >= least * (1 - 1e-9)) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

std::vector<std::size_t> trialsAt(const Report& report, const PlotSeries& series,
                                  const PlotPoint& point) {
    if (point.trial) {
        return {*point.trial};
    }
    const DetectorReport* detector = report.find(series.detector);
    if (detector == nullptr || !point.scores) {
        return {};
    }
    const Interval range = *point.scores;
    std::vector<std::size_t> trials = report.compared;
    std::erase_if(trials, [&](std::size_t i) {
        return detector->scores[i] < range.low || detector->scores[i] > range.high ||
               point.hallucinated == !isHallucinated(report, i);
    });
    std::ranges::stable_sort(trials, std::greater(),
                             [&](std::size_t i) { return detector->scores[i]; });
    return trials;
}

} // namespace cebag
