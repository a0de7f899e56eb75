#pragma once

#include "core/report/report.h"

#include <span>
#include <string>
#include <vector>

/// A report's tables as people read them, which the window, the terminal and LaTeX all show.
namespace cebag {

struct TextCell {
    std::string text; ///< Plain, whoever wrote it.
    bool best = false;
    std::string note; ///< For a tooltip; may be empty.
};

struct TextTable {
    std::string caption; ///< It names the labeller.
    std::vector<std::string> headers;
    std::size_t textColumns = 1; ///< The first so many hold words, and the rest numbers.
    std::vector<std::vector<TextCell>> rows;
    std::vector<std::string> notes; ///< Sentences to show below it, such as why a row is empty.
};

/// A row for each of the report's detectors, in their order.
TextTable detectorTable(const Report& report);

/// A row for each of its strata, in their order, and a column for each detector with figures.
TextTable stratumTable(const Report& report);

/// The paper's table: a row for each report, in their order, then the means and the wins. It has a
/// column of labellers only if they differ.
TextTable settingsTable(std::span<const std::shared_ptr<const Report>> reports, Metric metric);

} // namespace cebag
