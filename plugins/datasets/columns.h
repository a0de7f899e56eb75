#pragma once

#include "core/extension/dataset_reader.h"
#include "core/tables/table.h"

#include <limits>

namespace cebag::datasets {

/// Which column of a user's table has which role.
struct Columns {
    /// Every row is empty there.
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    std::size_t image = none;
    std::size_t question = none;
    std::size_t reference = none;
    std::size_t id = none;
    std::size_t frame = none;
    std::size_t window = none;
    std::size_t split = none;
};

/// Options that know the usual headers and the chosen ones. They refer to `options`.
TableOptions tableOptions(const DatasetOptions& options);

bool hasQuestions(const Table& table, const DatasetOptions& options);

/// Throws UnclearColumns, which calls the table `name`, rather than guess between two.
Columns findColumns(const Table& table, const std::string& name, const DatasetOptions& options);

} // namespace cebag::datasets
