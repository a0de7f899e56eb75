#include "core/tables/tally.h"

#include <format>

namespace cebag::tables {

void Tally::addRows(std::uintmax_t rows) {
    throwIfStopped(stop_);
    check(rows_ += rows, 2'000'000, "2 million rows");
}

void Tally::addCells(std::uintmax_t cells, std::uintmax_t bytes) {
    throwIfStopped(stop_);
    check(cells_ += cells, 20'000'000, "20 million cells");
    check(bytes_ += bytes, textLimit, "256 MB of text");
}

void Tally::checkColumns(std::uintmax_t columns) const {
    check(columns, 16'384, "16,384 columns"); // As many as a spreadsheet has.
}

void Tally::checkNesting(std::uintmax_t depth) const {
    check(depth, nestingLimit, "32 levels of nesting");
}

void Tally::check(std::uintmax_t count, std::uintmax_t limit, const char* limitInWords) const {
    if (count > limit) {
        throw Error(std::format("{} is over the limit of {}.", path_.string(), limitInWords),
                    "Check that it is the table you meant, or keep only the part that you need.");
    }
}

} // namespace cebag::tables
