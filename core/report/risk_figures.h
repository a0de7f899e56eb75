#pragma once

#include "core/report/csv_tables.h"
#include "core/report/plot.h"
#include "core/report/text_table.h"
#include "core/risk/assessment.h"

/// An assessment's plots and tables, which the window, the terminal and the exports all show.
namespace cebag {

/// Which model, on which cases, in sentences.
std::string captionOf(const Assessment& assessment);

/// After a fit it has a line for each calibrator. A point of the model's own stands for the cases
/// whose risks lie in its range.
Plot reliabilityPlot(const Assessment& assessment);
/// Accuracy and risk against coverage.
Plot coveragePlot(const Assessment& assessment);

/// With the assessment's notes.
TextTable metricsTable(const Assessment& assessment, double threshold);
/// It has rows only after a fit.
TextTable calibratorTable(const Assessment& assessment);
/// Each signal alone, and its weight.
TextTable signalTable(const Assessment& assessment);
/// How each signal parts wrong from right where the model was fitted, and here. It has no rows
/// after a fit.
TextTable transferTable(const Assessment& assessment);

struct SignalFigures {
    learn::Signal fitted;
    double weight = 0;           ///< For each standard deviation.
    std::optional<double> auroc; ///< These two are on the assessed cases.
    std::optional<double> gap;
};

std::vector<SignalFigures> signalFiguresOf(const Assessment& assessment);

/// The cases, the metrics, the calibrators, the signals and both plots' points, as CSV.
std::vector<LazyFile> riskCsvFiles(const std::shared_ptr<const Assessment>& assessment,
                                   double threshold, const OwnIds& ownIds);

/// Each metric under its name in JSON and CSV.
std::vector<std::pair<const char*, std::optional<double>>> namedMetrics(const RiskMetrics& metrics);

} // namespace cebag
