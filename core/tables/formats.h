#pragma once

#include "core/tables/table.h"

/// The reader of each format, and what they share. Private to this folder.
namespace cebag::tables {

Table readCsv(const File& file, const TableOptions& options);
Table readJson(const File& file, const TableOptions& options);
Table readJsonLines(const File& file, const TableOptions& options);
Table readParquet(const File& file, const TableOptions& options);
std::vector<Table> readXlsx(const File& file, const TableOptions& options);

/// The fewest digits that read back exactly, and no exponent for a whole number.
std::string numberText(double number);

} // namespace cebag::tables
