#pragma once

#include "core/report/report.h"

#include <optional>
#include <string>
#include <vector>

/// A report's plots as data, which the window and the exports both draw.
namespace cebag {

struct PlotPoint {
    double x = 0;
    double y = 0;
    /// If set, the point stands for the compared trials whose score by its series' detector lies in
    /// this closed range: on a ROC curve, those flagged.
    std::optional<Interval> scores;
    /// If set, it stands only for trials with this label.
    std::optional<bool> hallucinated;
    /// If set, it stands for this one trial.
    std::optional<std::size_t> trial;
};

struct PlotSeries {
    enum class Kind { Line, Guide, Points, Histogram };

    /// Decides its colour, except that a histogram has that of its points' label. Empty if it
    /// belongs to none.
    std::string detector;
    std::string title; ///< Empty to leave it out of the legend.
    Kind kind = Kind::Line;
    std::vector<PlotPoint> points; ///< A curve has a few hundred at most.
};

struct PlotAxis {
    std::string title;
    double low = 0;
    double high = 1;
    bool logarithmic = false;
};

struct Plot {
    std::string name; ///< Of its file: "roc".
    std::string title;
    std::string caption; ///< The dataset, the model, the number of cases and the labeller.
    PlotAxis x;
    PlotAxis y;
    std::vector<PlotSeries> series;
    std::string empty; ///< Why there is nothing to draw; else empty.
};

enum class PlotKind { Roc, ThresholdSensitivity, PrecisionRecall, Aug, Distribution, Lambda, Cost };

/// The label thresholds of the threshold sensitivity: 0.1, 0.2 and so on to 1.
std::vector<double> labelThresholds();

std::vector<PlotKind> plotKinds();
std::string titleOf(PlotKind kind);

/// With the named detectors, or all if there are none. The distribution is that of the first.
Plot plotOf(const Report& report, PlotKind kind, const std::vector<std::string>& detectors = {});

/// A round distance between ticks or bins, such as 0.02, 0.5 or 100, that is not below `least`.
double roundInterval(double least);

/// The trials that a point stands for, the highest score first; there may be none.
std::vector<std::size_t> trialsAt(const Report& report, const PlotSeries& series,
                                  const PlotPoint& point);

} // namespace cebag
