#pragma once

#include "core/report/plot.h"

#include <span>

/// Each of these fills in one kind of plot, or says why it is empty. Private to this folder.
namespace cebag::plots {

/// Never empty, and each has figures.
using Shown = std::span<const DetectorReport* const>;

void roc(Plot& plot, const Report& report, Shown shown);
void precisionRecall(Plot& plot, const Report& report, Shown shown);
void aug(Plot& plot, const Report& report, Shown shown);
void distribution(Plot& plot, const Report& report, Shown shown);

/// "CEBaG (AUC 0.679)".
std::string legendOf(const DetectorReport& detector, const char* metric, double figure);

/// Across the plot's x axis.
PlotSeries level(const Plot& plot, double y, std::string title);

/// Sets the y axis to hold every point, in steps of 0.05 and within 0 and 1.
void fitShares(Plot& plot);

} // namespace cebag::plots
