#pragma once

#include "core/exchange/sheet.h"
#include "core/tables/column_finder.h"

namespace cebag::exchange {

/// Our name for a detector that the authors or anyone else spell this way; else empty.
std::string builtInName(std::string_view header);

/// Gives the entries, one for each row, the scores in the columns that have no other role, and
/// those that follow from sigma and gain.
void addScores(Sheet& sheet, const Table& table, const Columns& columns,
               const ImportOptions& options, Notes& notes);

} // namespace cebag::exchange
