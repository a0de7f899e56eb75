#pragma once

#include "core/files/file.h"

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

/// Rows of text from CSV, TSV, XLSX, JSON, JSON Lines and parquet, as people save them. No text
/// stands for a missing value: "NA" and "None" are answers.
namespace cebag {

/// Stands between the items of a cell that holds several, as it does for a list in JSON or parquet.
inline constexpr std::string_view itemSeparator = " | ";

/// The header that marks a table as written by this program, and the number in its cells.
inline constexpr std::string_view formatHeader = "cebag_format";
inline constexpr int tableFormat = 1;

/// An image that lies in the table itself. It is read only when it is wanted.
struct EmbeddedImage {
    std::size_t column = 0;
    Source source;
};

struct Row {
    /// From 1: as a spreadsheet counts, or the line of JSON Lines, or else the place in the list.
    std::size_t number = 0;
    std::vector<std::string> cells; ///< Untrimmed. Empty ones at the end may be left out.
    std::vector<EmbeddedImage> images;
    std::string fault; ///< Why its cells cannot be trusted, as a sentence; empty if they can.

    std::string_view operator[](std::size_t column) const {
        return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
    }
};

struct Table {
    std::string sheet;                           ///< Empty unless it is one of a workbook's.
    std::vector<std::string> headers;            ///< Trimmed, and never empty. Two may be the same.
    std::vector<Row> rows;                       ///< Without the empty ones.
    std::map<std::string, std::string> metadata; ///< Of a parquet file.
};

struct TableOptions {
    /// Whether the caller knows this header, which tells the header row from a title above it.
    std::function<bool(std::string_view)> knowsHeader;
    /// Reads only as far as it takes to find the headers, where the format allows.
    bool glance = false;
    std::stop_token stop;
    /// Gives a list in JSON or parquet as JSON, which keeps its gaps, spaces and bars.
    bool listsAsJson = false;
};

/// Whether readTables() takes files with this extension, in any letter case.
bool isNamedTable(const std::filesystem::path& path);

/// Whether the start of a text file, in any encoding, has the header that marks our tables. It
/// answers for a file that readTables() refuses.
bool looksLikeOurTable(const File& file);

/// The file's table, or one for each sheet that is visible and not empty. There is at least one, or
/// else an Error that names the file.
std::vector<Table> readTables(const File& file, const TableOptions& options = {});

/// A whole text file, in UTF-8. At a glance, it is only the start, and is not checked.
std::string readText(const File& file, bool glance = false);

/// The trimmed items of a cell. An empty one among others is kept, so that they stay in step with
/// those of another column.
std::vector<std::string> itemsOf(std::string_view cell);

} // namespace cebag
