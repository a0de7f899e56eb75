#pragma once

#include "plugins/datasets/draft.h"

namespace cebag::datasets {

/// The rows of a user's table, from its one sheet of questions if it is a workbook.
std::vector<Draft> readOwnRows(const Entry& file, const DatasetOptions& options);

} // namespace cebag::datasets
