#pragma once

#include "core/files/file.h"

#include <cstdint>
#include <stop_token>

namespace cebag::tables {

/// Of a text file, of each part of a workbook, and of all the text in a table.
inline constexpr std::uintmax_t textLimit = 256'000'000;
inline constexpr std::size_t nestingLimit = 32;

/// Counts a table as it grows, since a small file can expand to fill any memory. Its functions
/// throw an Error at a limit, and Cancelled on request.
class Tally {
public:
    Tally(const File& file, std::stop_token stop) : path_(file.path()), stop_(std::move(stop)) {}

    void addRows(std::uintmax_t rows);
    void addCells(std::uintmax_t cells, std::uintmax_t bytes = 0);
    void checkColumns(std::uintmax_t columns) const;
    void checkNesting(std::uintmax_t depth) const;

private:
    void check(std::uintmax_t count, std::uintmax_t limit, const char* limitInWords) const;

    std::filesystem::path path_;
    std::stop_token stop_;
    std::uintmax_t rows_ = 0;
    std::uintmax_t cells_ = 0;
    std::uintmax_t bytes_ = 0;
};

} // namespace cebag::tables
