#include "core/runs/csv.h"

#include <cmath>
#include <format>
#include <utility>

namespace cebag {

void CsvWriter::startCell() {
    if (std::exchange(inRow_, true)) {
        bytes_ += ',';
    }
}

CsvWriter& CsvWriter::text(std::string_view cell) {
    startCell();
    // Spaces count too: a token's leading one is part of it, and some readers trim bare cells.
    const bool quoted = cell.find_first_of("\",;\t\r\n ") != std::string_view::npos;
    if (quoted) {
        bytes_ += '"';
    }
    if (needsGuard(cell)) {
        bytes_ += '\'';
    }
    for (const char character : cell) {
        bytes_.append(character == '"' ? 2 : 1, character);
    }
    if (quoted) {
        bytes_ += '"';
    }
    return *this;
}

CsvWriter& CsvWriter::number(double cell) {
    startCell();
    if (std::isfinite(cell)) {
        // The shortest form of 100000 is 1e+05, which turns a column of ids into floats.
        const bool whole = cell == std::trunc(cell) && std::abs(cell) < 1e16;
        bytes_ += whole ? std::format("{:.0f}", cell) : std::format("{}", cell);
    }
    return *this;
}

void CsvWriter::endRow() {
    bytes_ += "\r\n";
    inRow_ = false;
}

} // namespace cebag
