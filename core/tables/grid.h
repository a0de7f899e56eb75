#pragma once

#include "core/tables/table.h"

#include <span>

/// Delimited text and sheets are grids, in which nothing marks the header.
namespace cebag::tables {

/// The header is among this many rows, not counting empty ones.
inline constexpr std::size_t headerSearchRows = 50;

bool isEmpty(const Row& row);

struct HeaderRow {
    std::size_t index = 0;
    std::size_t knownHeaders = 0;
};

/// The first row with the most known headers, or else the first that is about as full as any.
HeaderRow findHeader(std::span<const Row> rows, const TableOptions& options);

/// Drops what is above the header, and the columns that are empty. No row may be empty.
Table tableOfGrid(std::vector<Row> rows, const TableOptions& options);

} // namespace cebag::tables
