#pragma once

#include "core/extension/dataset_reader.h"
#include "core/tables/column_finder.h"

namespace cebag::datasets {

/// Options that know the usual headers and the chosen ones.
TableOptions tableOptions(const DatasetOptions& options);

bool hasQuestions(const Table& table, const DatasetOptions& options);

/// Which column of a user's table has which role. Throws UnclearColumns, which calls the table
/// `name`, rather than guess between two.
Columns findColumns(const Table& table, const std::string& name, const DatasetOptions& options);

} // namespace cebag::datasets
