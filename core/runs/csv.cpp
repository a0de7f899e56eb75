#include "core/runs/csv.h"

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
    if (cell.find_first_of("=+-@\t\r'") == 0) {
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
    bytes_ += std::format("{}", cell);
    return *this;
}

void CsvWriter::endRow() {
    bytes_ += "\r\n";
    inRow_ = false;
}

} // namespace cebag
