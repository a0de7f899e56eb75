#include "core/tables/grid.h"

#include "core/text/unicode.h"

#include <algorithm>
#include <format>

namespace cebag::tables {

namespace {

bool isFilled(std::string_view cell) {
    return cell.find_first_not_of(" \t\r\n") != std::string_view::npos;
}

std::size_t filledCells(const Row& row) {
    return static_cast<std::size_t>(std::ranges::count_if(row.cells, isFilled));
}

std::vector<bool> columnsInUse(const std::vector<Row>& rows) {
    std::vector<bool> used;
    for (const Row& row : rows) {
        used.resize(std::max(used.size(), row.cells.size()));
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            used[column] = used[column] || isFilled(row.cells[column]);
        }
    }
    return used;
}

} // namespace

bool isEmpty(const Row& row) {
    return std::ranges::none_of(row.cells, isFilled);
}

HeaderRow findHeader(std::span<const Row> rows, const TableOptions& options) {
    rows = rows.first(std::min(rows.size(), headerSearchRows));
    std::size_t fullest = 0;
    for (const Row& row : rows) {
        fullest = std::max(fullest, filledCells(row));
    }
    HeaderRow best;
    for (std::size_t index = 0; options.knowsHeader && index < rows.size(); ++index) {
        const auto known =
            static_cast<std::size_t>(std::ranges::count_if(rows[index].cells, options.knowsHeader));
        // A title may well be "Questions".
        const bool isTitle = filledCells(rows[index]) == 1 && fullest > 1;
        if (known > best.knownHeaders && !isTitle) {
            best = {index, known};
        }
    }
    if (best.knownHeaders == 0) {
        const auto first = std::ranges::find_if(
            rows, [&](const Row& row) { return 2 * filledCells(row) > fullest; });
        best.index = static_cast<std::size_t>(first - rows.begin());
    }
    return best;
}

Table tableOfGrid(std::vector<Row> rows, const TableOptions& options) {
    if (rows.empty()) {
        return {};
    }
    rows.erase(rows.begin(),
               rows.begin() + static_cast<std::ptrdiff_t>(findHeader(rows, options).index));
    const std::vector<bool> used = columnsInUse(rows);
    Table table;
    for (std::size_t column = 0; column < used.size(); ++column) {
        if (used[column]) {
            const std::string header = trimmed(rows.front()[column]);
            table.headers.push_back(header.empty() ? std::format("column {}", column + 1) : header);
        }
    }
    rows.erase(rows.begin());
    for (Row& row : rows) {
        std::size_t kept = 0;
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            if (used[column]) {
                row.cells[kept++].swap(row.cells[column]);
            }
        }
        row.cells.resize(kept);
    }
    table.rows = std::move(rows);
    return table;
}

} // namespace cebag::tables
