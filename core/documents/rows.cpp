#include "core/documents/formats.h"
#include "core/tables/column_finder.h"
#include "core/text/unicode.h"

#include <format>

namespace cebag::documents {

namespace {

ColumnFinder textColumns() {
    return {{{"text",
              {{"text"},
               {"content", "contents", "pagecontent", "body", "passage", "document"},
               {"abstract"},
               {"evidence", "context"},
               {"answer"}}},
             {"title", {{"title"}, {"heading"}, {"topic"}, {"name"}}},
             {"id", {{"id"}}},
             {"pmid", {{"pmid"}}},
             {"doi", {{"doi"}}},
             {"url", {{"url"}}}},
            {}};
}

Section sectionOf(const Row& row, const Columns& columns, const std::string& sheet) {
    Section section{trimmed(row[columns["title"]]),
                    std::format("{}row {}", sheet.empty() ? "" : sheet + ", ", row.number)};
    for (const char* key : {"id", "pmid", "doi", "url"}) {
        if (const std::string value = trimmed(row[columns[key]]); !value.empty()) {
            section.place += std::format(", {} {}", key, value);
        }
    }
    for (const std::string& item : itemsOf(row[columns["text"]])) {
        section.text += item + '\n';
    }
    return section;
}

} // namespace

Document readRows(const File& file, const std::stop_token& stop) {
    const ColumnFinder finder = textColumns();
    const std::string name = file.path().string();
    Document document;
    std::size_t faulty = 0;
    for (const Table& table : readTables(
             file, {.knowsHeader = std::bind_front(&ColumnFinder::knows, &finder), .stop = stop})) {
        const Columns columns = finder.find(table, name);
        if (!columns.has("text")) {
            throw Error(std::format("{} has no column that is clearly its text.", name),
                        "Call that column 'text'.");
        }
        for (const Row& row : table.rows) {
            if (row.fault.empty()) {
                document.sections.push_back(sectionOf(row, columns, table.sheet));
            } else if (faulty++ == 0) {
                document.omission = std::format("Row {} is left out: {}", row.number, row.fault);
            }
        }
    }
    if (faulty > 1) {
        document.omission += std::format(" So are {} more.", faulty - 1);
    }
    return document;
}

} // namespace cebag::documents
