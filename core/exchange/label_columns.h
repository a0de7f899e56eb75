#pragma once

#include "core/exchange/sheet.h"
#include "core/tables/column_finder.h"

namespace cebag::exchange {

/// Gives the entries, one for each row, the table's labels and reviews. Throws if it is unclear how
/// a column is coded.
void addLabels(Sheet& sheet, const Table& table, const Columns& columns, Notes& notes);

/// 1, 0, true or false.
std::optional<bool> flagIn(std::string_view cell);

} // namespace cebag::exchange
