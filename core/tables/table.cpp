#include "core/tables/table.h"

#include "core/tables/formats.h"
#include "core/text/unicode.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <map>

namespace cebag {

namespace {

using Format = std::vector<Table> (*)(const File&, const TableOptions&);

template <auto Read>
std::vector<Table> oneTable(const File& file, const TableOptions& options) {
    std::vector<Table> tables;
    tables.push_back(Read(file, options));
    return tables;
}

/// Null for an unknown extension.
Format formatOf(const std::filesystem::path& path) {
    using namespace tables;
    // Excel gives its tab-separated text the extension .txt.
    static const std::map<std::string, Format> formats{{".csv", oneTable<readCsv>},
                                                       {".tsv", oneTable<readCsv>},
                                                       {".txt", oneTable<readCsv>},
                                                       {".json", oneTable<tables::readJson>},
                                                       {".jsonl", oneTable<readJsonLines>},
                                                       {".ndjson", oneTable<readJsonLines>},
                                                       {".parquet", oneTable<readParquet>},
                                                       {".xlsx", readXlsx},
                                                       {".xlsm", readXlsx}};
    const auto found = formats.find(caseFolded(path.extension().string()));
    return found == formats.end() ? nullptr : found->second;
}

/// Undoes CsvWriter's guard against formulas. Rows that the user has added have no mark.
void removeGuards(Table& table, const File& file) {
    const auto header = std::ranges::find(table.headers, formatHeader);
    if (header == table.headers.end()) {
        return;
    }
    const auto column = static_cast<std::size_t>(header - table.headers.begin());
    for (Row& row : table.rows) {
        const long format = std::strtol(std::string(row[column]).c_str(), nullptr, 10);
        if (format > tableFormat && row.fault.empty()) {
            throw Error(std::format("{} was written by a newer version of this program: its {} is "
                                    "{} in row {}, and this version reads {}.",
                                    file.path().string(), formatHeader, format, row.number,
                                    tableFormat),
                        "Update the program.");
        }
        for (std::string& cell : row.cells) {
            if (format == tableFormat && cell.starts_with('\'')) {
                cell.erase(0, 1);
            }
        }
    }
}

} // namespace

bool isNamedTable(const std::filesystem::path& path) {
    return formatOf(path) != nullptr;
}

bool looksLikeOurTable(const File& file) {
    const Result<std::string> start = attempt([&] { return readText(file, true); });
    return start.ok() && start.value().find(formatHeader) != std::string::npos;
}

std::vector<Table> readTables(const File& file, const TableOptions& options) {
    const Format format = formatOf(file.path());
    if (format == nullptr) {
        throw Error(
            std::format("{} is not a kind of table that can be read.", file.path().string()),
            "Save it as CSV, TSV, XLSX, JSON, JSONL or parquet, with that extension.");
    }
    std::vector<Table> tables = format(file, options);
    std::erase_if(tables, [](const Table& table) { return table.headers.empty(); });
    if (tables.empty()) {
        throw Error(std::format("{} is empty.", file.path().string()),
                    "Check that it is the file you meant, and that it has been saved.");
    }
    for (Table& table : tables) {
        if (!options.glance) {
            removeGuards(table, file);
        }
    }
    return tables;
}

std::vector<std::string> itemsOf(std::string_view cell) {
    std::vector<std::string> items;
    std::size_t start = 0;
    for (std::size_t bar = cell.find('|'); bar != std::string_view::npos;
         bar = cell.find('|', bar + 1)) {
        // A spreadsheet or an editor may have trimmed the cell.
        if ((bar == 0 || cell[bar - 1] == ' ') &&
            (bar + 1 == cell.size() || cell[bar + 1] == ' ')) {
            items.push_back(trimmed(cell.substr(start, bar - start)));
            start = bar + 1;
        }
    }
    if (std::string last = trimmed(cell.substr(start)); !last.empty() || !items.empty()) {
        items.push_back(std::move(last));
    }
    return items;
}

} // namespace cebag
