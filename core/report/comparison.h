#pragma once

#include "core/report/plot.h"
#include "core/report/text_table.h"

#include <vector>

namespace cebag {

/// Two runs on the cases that both have answered.
struct Comparison {
    struct Pair {
        std::size_t first = 0; ///< A trial of the first run.
        std::size_t second = 0;
    };

    std::vector<Pair> pairs; ///< In the first run's order.
    /// In sentences: how many cases are shared, answered alike, and right in one run or both.
    std::string summary;
    /// Each shared detector's AUC in both runs and their paired difference, and the same for the
    /// share of right answers.
    TextTable table;
};

/// Cases are paired by id, where their questions, references and images do not differ.
Comparison compare(const Report& first, const Report& second, const ReportOptions& options = {});

} // namespace cebag
