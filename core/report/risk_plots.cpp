#include "core/report/risk_figures.h"
#include "core/report/wording.h"

#include <format>

namespace cebag {

namespace {

constexpr const char* noLabels = "No scored case has a label, so there is nothing to compare with.";

PlotSeries reliabilityLine(std::string title, Forecasts risks) {
    PlotSeries line{.title = std::move(title)};
    for (const ReliabilityBin& bin : reliabilityOf(risks)) {
        line.points.push_back({bin.meanRisk, bin.shareWrong(), Interval{bin.lowest, bin.highest}});
    }
    return line;
}

} // namespace

std::string captionOf(const Assessment& assessment) {
    const RiskModel& model = *assessment.model;
    const std::string cases = counted(assessment.risks().size(), "labelled case");
    const std::string unit = unitOf(assessment.run->header.groupedBy);
    if (!assessment.fitted) {
        return std::format("{} Applied as it was frozen to {} of {}.", describe(model), cases,
                           fullTitleOf(assessment.run->header));
    }
    return model.stack.experts
               ? std::format(
                     "{} Measured on {}, out of fold by {}; each fold chose its calibrator.",
                     describe(model), cases, unit)
               : std::format("{} Measured on {}, held out by {}.", describe(model), cases, unit);
}

Plot reliabilityPlot(const Assessment& assessment) {
    Plot plot{"reliability",
              "Reliability",
              captionOf(assessment),
              {"Predicted risk"},
              {"Share that were wrong"}};
    const std::vector<Forecast> risks = assessment.risks();
    if (risks.empty()) {
        plot.empty = noLabels;
        return plot;
    }
    plot.series.push_back({.kind = PlotSeries::Kind::Guide, .points = {{0, 0}, {1, 1}}});
    plot.series.push_back(reliabilityLine(assessment.fitted ? "as chosen" : "", risks));
    PlotSeries bins = plot.series.back();
    for (std::size_t kind = 0; assessment.fitted && kind < Calibrator::kinds.size(); ++kind) {
        PlotSeries& line = plot.series.emplace_back(reliabilityLine(
            std::string(nameOf(Calibrator::kinds.at(kind))),
            assessment.forecasts([&](const AssessedCase& each) { return each.risks.at(kind); })));
        for (PlotPoint& point : line.points) {
            point.scores.reset();
        }
    }
    bins.title.clear();
    bins.kind = PlotSeries::Kind::Points;
    plot.series.push_back(std::move(bins));
    return plot;
}

Plot coveragePlot(const Assessment& assessment) {
    constexpr std::size_t mostPoints = 300;
    Plot plot{"coverage",
              "Accuracy and risk against coverage",
              captionOf(assessment),
              {"Share of cases answered"},
              {"Share of those answered"}};
    const std::vector<Answering> curve = coverageCurve(assessment.risks());
    if (curve.empty()) {
        plot.empty = noLabels;
        return plot;
    }
    plot.series = {{.title = "Correct"}, {.title = "Wrong"}, {.title = "Predicted wrong"}};
    double expected = 0;
    std::size_t before = 0;
    for (std::size_t i = 0; i < curve.size(); ++i) {
        const Answering& point = curve[i];
        expected += point.threshold * static_cast<double>(point.cases - before);
        before = point.cases;
        if ((curve.size() - 1 - i) % (curve.size() / mostPoints + 1) == 0) {
            const auto cases = static_cast<double>(point.cases);
            const double share = cases / static_cast<double>(curve.back().cases);
            const Interval answered{0, point.threshold};
            plot.series[0].points.push_back({share, point.accuracy(), answered, false});
            plot.series[1].points.push_back({share, 1 - point.accuracy(), answered, true});
            plot.series[2].points.push_back({share, expected / cases});
        }
    }
    return plot;
}

} // namespace cebag
